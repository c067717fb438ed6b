package testbed

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/layout"
	"github.com/fixmine/fixmine/internal/toolchain"
	"github.com/fixmine/fixmine/internal/toolchain/command"
	"github.com/fixmine/fixmine/internal/toolchain/golang"
	"github.com/fixmine/fixmine/internal/toolchain/java"
	"github.com/fixmine/fixmine/internal/toolchain/javascript"
	"github.com/fixmine/fixmine/internal/toolchain/php"
	"github.com/fixmine/fixmine/internal/toolchain/python"
	"github.com/fixmine/fixmine/internal/toolchain/rust"
)

// Toolchains lists the languages. Of two that a tree has, the earlier is its own:
// the later ones are often there only for tools.
func Toolchains() []toolchain.Toolchain {
	return []toolchain.Toolchain{golang.Toolchain{}, rust.Toolchain{}, java.Toolchain{}, php.Toolchain{}, python.Toolchain{}, javascript.Toolchain{}}
}

// Language finds a toolchain by name.
func Language(name string) (toolchain.Toolchain, error) {
	var names []string
	for _, candidate := range append(Toolchains(), command.Toolchain{}) {
		if candidate.Language() == name {
			return candidate, nil
		}
		names = append(names, candidate.Language())
	}
	return nil, fmt.Errorf("there is no toolchain for %q; the languages are %s", name, strings.Join(names, ", "))
}

// project is a toolchain and the folder that it works in.
type project struct {
	toolchain.Toolchain
	dir string
}

// projects returns those that the subject records, or else those that its files touch.
func (s Subject) projects(tree fs.FS) (found []project, err error) {
	if s.Frozen.Language != "" {
		for name := range strings.SplitSeq(s.Frozen.Language, "+") {
			chosen, err := Language(name)
			if dir := cmp.Or(s.Frozen.Folders[name], "."); err != nil || !fs.ValidPath(dir) {
				return nil, cmp.Or(err, fmt.Errorf("%q is no folder of the repository", dir))
			}
			found = append(found, project{chosen, cmp.Or(s.Frozen.Folders[name], ".")})
		}
		return found, nil
	}
	if s.Recipe.Report != "" {
		return []project{{command.Toolchain{}, "."}}, nil
	}
	candidates := Toolchains()
	if s.Recipe.Language != "" {
		named, err := Language(s.Recipe.Language)
		if candidates = []toolchain.Toolchain{named}; err != nil {
			return nil, err
		}
	}
	files := slices.DeleteFunc(slices.Clone(s.Files), func(file string) bool { return !toolchain.Paths(s.Recipe.Paths).Hold(file) })
	if found = touched(tree, files, candidates); len(found) == 0 {
		found = nearest(tree, slices.Concat(folders(files), s.Recipe.Paths, []string{"."}), candidates)
	}
	switch {
	case len(found) > 1 && (s.Recipe.Test != "" || len(s.Recipe.Install) > 0):
		return found[:1], nil // The config's commands are for one.
	case len(found) > 0:
		return found, nil
	case s.Recipe.Language != "":
		return []project{{candidates[0], "."}}, nil
	}
	// A script or two can be tested without any manifest.
	if slices.ContainsFunc(files, python.Toolchain{}.Claims) {
		return []project{{python.Toolchain{}, "."}}, nil
	}
	return nil, errors.New("found no project in a known language; set `language`, or `test` and `report`, in the config")
}

func folders(files []string) (dirs []string) {
	for _, file := range files {
		dirs = append(dirs, path.Dir(file))
	}
	return dirs
}

// touched takes each language's project from the first file that is its code. Fixtures and docs do not count.
func touched(tree fs.FS, files []string, candidates []toolchain.Toolchain) (found []project) {
	byLanguage := map[string]project{}
	for _, file := range files {
		for _, candidate := range candidates {
			if _, has := byLanguage[candidate.Language()]; has || !candidate.Claims(file) || !layout.IsCode(file) {
				continue
			}
			if dir, ok := candidate.Root(tree, path.Dir(file)); ok {
				byLanguage[candidate.Language()] = project{candidate, dir}
				found = append(found, project{candidate, dir})
			}
		}
	}
	return found
}

// nearest takes the project that lies closest around the first folder that is in one.
func nearest(tree fs.FS, dirs []string, candidates []toolchain.Toolchain) []project {
	for _, dir := range dirs {
		for dir != "." && !layout.IsCode(dir+"/x") {
			dir = path.Dir(dir)
		}
		var around []project
		for _, candidate := range candidates {
			if root, ok := candidate.Root(tree, dir); ok {
				around = append(around, project{candidate, root})
			}
		}
		if len(around) > 0 {
			return []project{slices.MaxFunc(around, func(a, b project) int { return len(a.dir) - len(b.dir) })}
		}
	}
	return nil
}
