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
func fromTestbed(site fs.FS, packages string) (names []string) {
	records, _ := fs.Glob(site, packages+"/*.dist-info/direct_url.json")
	for _, record := range records {
		var origin struct {
			URL string
			// Folder is absent for a third-party wheel that the tree holds.
			Folder *struct{} `json:"dir_info"`
		}
		text, _ := language.NewManifests(site).Read(record)
		if json.Unmarshal([]byte(text), &origin) == nil && origin.Folder != nil && strings.HasPrefix(origin.URL+"/", "file://"+language.TestbedDir+"/") {
			name, _, _ := distribution(path.Base(path.Dir(record)))
			names = append(names, name)
		}
	}
	return names
}

// Copies finds the environments that have the project installed.
func (p *plan) Copies(deps fs.FS) (folders []string) {
	for _, name := range []string{p.place.InDeps(venvName), p.place.InDeps(builderName)} {
		if p.base.metadata != nil && distributions(deps, p.python.sitePackages(name))[p.base.metadata.name] != "" {
			folders = append(folders, name)
		}
	}
	return folders
}

// vendored lists the directories, as a sandbox sees them, in which pip, setuptools
// and their like carry a copy of the named package.
func (i interpreter) vendored(site fs.FS, name string, onHost bool) (folders []string) {
	module := strings.ReplaceAll(name, "-", "_")
	vendors, _ := fs.Glob(site, i.sitePackages(language.SiteDeps+"/*")+"/*/_vendor")
	placed, _ := fs.Glob(site, i.sitePackages(language.SiteDeps+"/projects/*/*")+"/*/_vendor")
	for _, vendor := range append(vendors, placed...) {
		inside := language.DepsDir + strings.TrimPrefix(vendor, language.SiteDeps)
		if language.HasAny(site, vendor+"/"+module+".py") {
			folders = append(folders, inside) // Only a folder can be hidden.
		} else if language.HasAny(site, vendor+"/"+module) {
			folders = append(folders, inside+"/"+module)
		}
	}
	if !onHost {
		return folders
	}
	// Python itself comes with a wheel of pip.
	for _, pattern := range []string{filepath.Join(i.Prefix, "lib*/python*/ensurepip/_bundled/*.whl"), "/usr/share/python-wheels/*.whl"} {
		wheels, _ := filepath.Glob(pattern)
		for _, wheel := range wheels {
			if wheelCarries(wheel, module) {
				folders = append(folders, filepath.Dir(wheel))
			}
		}
	}
	return folders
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
