package python

import (
	"archive/zip"
	"encoding/json"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/language"
)

// fromTestbed names the packages that a config's commands installed from the
// tree. Each is the repository's own code, and may be the fixed one.
func fromTestbed(site fs.FS, packages string) []string {
	var names []string
	records, _ := fs.Glob(site, packages+"/*.dist-info/direct_url.json")
	for _, record := range records {
		var origin struct {
			URL string
			// Dir is absent for a third-party wheel that the tree holds.
			Dir *struct{} `json:"dir_info"`
		}
		err := json.Unmarshal([]byte(language.Text(site, record)), &origin)
		if err == nil && origin.Dir != nil && strings.HasPrefix(origin.URL+"/", "file://"+language.TestbedDir+"/") {
			name, _, _ := distribution(path.Base(path.Dir(record)))
			names = append(names, name)
		}
	}
	return names
}

// Copies finds the environments that have the project installed.
func (p *plan) Copies(deps fs.FS) []string {
	var dirs []string
	for _, name := range []string{p.project.Place.InDeps(venvName), p.project.Place.InDeps(builderName)} {
		if p.base.metadata != nil && distributions(deps, p.python.sitePackages(name))[p.base.metadata.name] != "" {
			dirs = append(dirs, name)
		}
	}
	return dirs
}

// vendored lists the directories, as a sandbox sees them, in which pip, setuptools
// and their like carry a copy of the named package.
func (i interpreter) vendored(site fs.FS, name string, onHost bool) []string {
	var dirs []string
	module := strings.ReplaceAll(name, "-", "_")
	vendors, _ := fs.Glob(site, i.sitePackages(language.SiteDeps+"/*")+"/*/_vendor")
	placed, _ := fs.Glob(site, i.sitePackages(language.SiteDeps+"/projects/*/*")+"/*/_vendor")
	for _, vendor := range append(vendors, placed...) {
		inside := language.DepsDir + strings.TrimPrefix(vendor, language.SiteDeps)
		if language.HasAny(site, vendor+"/"+module+".py") {
			dirs = append(dirs, inside) // Only a directory can be hidden.
		} else if language.HasAny(site, vendor+"/"+module) {
			dirs = append(dirs, inside+"/"+module)
		}
	}
	if !onHost {
		return dirs
	}
	// Python itself comes with a wheel of pip.
	bundled, _ := filepath.Glob(filepath.Join(i.Prefix, "lib*/python*/ensurepip/_bundled/*.whl"))
	debian, _ := filepath.Glob("/usr/share/python-wheels/*.whl")
	for _, wheel := range append(bundled, debian...) {
		if wheelCarries(wheel, module) {
			dirs = append(dirs, filepath.Dir(wheel))
		}
	}
	return dirs
}

func wheelCarries(wheel, module string) bool {
	archive, err := zip.OpenReader(wheel)
	if err != nil {
		return false
	}
	defer archive.Close()
	return slices.ContainsFunc(archive.File, func(file *zip.File) bool {
		return strings.HasPrefix(file.Name, module+"/") ||
			strings.Contains(file.Name, "/_vendor/"+module+"/") || strings.HasSuffix(file.Name, "/_vendor/"+module+".py")
	})
}
