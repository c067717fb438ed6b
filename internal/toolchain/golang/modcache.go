package golang

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"

	gomodule "golang.org/x/mod/module"

	"github.com/fixmine/fixmine/internal/toolchain"
)

const (
	sharedCache = toolchain.SiteCache + "/mod"
	ownCache    = toolchain.SiteDeps + "/mod"
	downloads   = "cache/download"
)

// linkModules makes a module cache that holds the code of versions alone.
func linkModules(root *os.Root, versions []gomodule.Version) error {
	if err := root.MkdirAll(path.Join(ownCache, downloads), 0o755); err != nil {
		return err
	}
	// The go command reads the go.mod of versions that it does not build, too.
	if err := linkTree(root, downloads, func(name string) bool { return path.Ext(name) == ".mod" }); err != nil {
		return err
	}
	lists := map[string]string{}
	for _, version := range versions {
		escapedPath, pathErr := gomodule.EscapePath(version.Path)
		escapedVersion, versionErr := gomodule.EscapeVersion(version.Version)
		if err := errors.Join(pathErr, versionErr); err != nil {
			return err
		}
		if err := linkTree(root, escapedPath+"@"+escapedVersion, func(string) bool { return true }); err != nil {
			return err
		}
		folder := path.Join(downloads, escapedPath, "@v")
		for _, extension := range []string{".info", ".zip", ".ziphash"} {
			if err := link(root, path.Join(folder, escapedVersion+extension)); err != nil {
				return err
			}
		}
		lists[folder] += version.Version + "\n"
	}
	for folder, list := range lists {
		if err := root.WriteFile(path.Join(ownCache, folder, "list"), []byte(list), 0o644); err != nil {
			return err
		}
	}
	return nil
}

func linkTree(root *os.Root, dir string, wanted func(name string) bool) error {
	return fs.WalkDir(root.FS(), path.Join(sharedCache, dir), func(name string, entry fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrNotExist) && dir == downloads {
			return nil // The project has no dependency.
		} else if err != nil || !entry.Type().IsRegular() || !wanted(name) {
			return err
		}
		return link(root, strings.TrimPrefix(name, sharedCache+"/"))
	})
}

func link(root *os.Root, name string) error {
	from, to := path.Join(sharedCache, name), path.Join(ownCache, name)
	err := root.Link(from, to)
	if errors.Is(err, fs.ErrNotExist) {
		if err = root.MkdirAll(path.Dir(to), 0o755); err == nil {
			err = root.Link(from, to)
		}
	}
	return err
}
