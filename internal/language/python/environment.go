package python

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/language"
)

// pathFile lets the environment, which is shared and read-only, find the
// project of whichever tree it is used with, and the reporting plug-in.
func (p *plan) pathFile() string {
	text := "import site"
	for _, place := range append([]language.Place{p.place}, p.used...) {
		text += "; site.addsitedir('" + place.Build(siteName) + "')"
	}
	return text + "\n" + language.ExchangeDir + "\n"
}

// finish takes the project's own packages out of the environment, where a
// dependency has brought a release of them, and records what is left.
func (p *plan) finish(ctx context.Context, site language.Site, own []string, installed *language.Installed) error {
	tree := site.Root.FS()
	packages := p.python.sitePackages(p.place.InSite(venvName))
	own = slices.DeleteFunc(append(own, fromTestbed(tree, packages)...), func(name string) bool { return name == "" })
	for _, name := range own {
		if _, found := distributions(tree, packages)[name]; found {
			if err := site.Sides[0].Run(ctx, p.installer.pip(p.venvDir(), "uninstall", name)); err != nil {
				return err
			}
			if err := removeStrayBytecode(site.Root, packages); err != nil {
				return err
			}
		}
	}
	versions := distributions(tree, packages)
	builder := distributions(tree, p.python.sitePackages(p.place.InSite(builderName)))
	for _, name := range own {
		if _, found := versions[name]; found {
			return fmt.Errorf("a copy of %s stays among its own dependencies; do not install the project in the config's install commands", name)
		}
		if _, found := builder[name]; found {
			installed.Private = append(installed.Private, p.builderDir())
		}
		installed.Private = append(installed.Private, p.python.vendored(tree, name, p.machine.Image == "")...)
	}
	delete(versions, "pip") // It comes with venv, and not with uv.
	for _, name := range slices.Sorted(maps.Keys(versions)) {
		installed.Dependencies = append(installed.Dependencies, name+"=="+versions[name])
	}
	return site.Root.WriteFile(path.Join(packages, "fixmine.pth"), []byte(p.pathFile()), 0o644)
}

// removeStrayBytecode finishes an uninstall, which can leave a module's compiled form.
func removeStrayBytecode(root *os.Root, packages string) error {
	return fs.WalkDir(root.FS(), packages, func(name string, _ fs.DirEntry, err error) error {
		folder, file, isBytecode := strings.Cut(name, "/__pycache__/")
		if module, _, _ := strings.Cut(file, "."); err == nil && isBytecode && !language.HasAny(root.FS(), folder+"/"+module+".py") {
			return root.Remove(name)
		}
		return err
	})
}

// distributions maps the packages in a site-packages directory to their versions.
func distributions(tree fs.FS, folder string) map[string]string {
	versions := map[string]string{}
	entries, _ := fs.ReadDir(tree, folder) // A project that is no package has no builder.
	for _, entry := range entries {
		if name, version, ok := distribution(entry.Name()); ok {
			versions[name] = version
		}
	}
	return versions
}

var (
	distributionName = regexp.MustCompile(`^(.+)-([^-]+)\.(?:dist-info|egg-info|egg)$`)
	pythonTag        = regexp.MustCompile(`-py\d+\.\d+[\w-]*(\.egg)`)
)

// distribution reads the name of the directory that describes an installed package.
func distribution(folder string) (name, version string, ok bool) {
	match := distributionName.FindStringSubmatch(pythonTag.ReplaceAllString(folder, "$1"))
	if match == nil {
		return "", "", false
	}
	return normalize(match[1]), match[2], true
}
