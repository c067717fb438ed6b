package miner

import (
	"path"
	"slices"

	"github.com/fixmine/fixmine/internal/language/layout"
	"github.com/fixmine/fixmine/miner/internal/diff"
)

// split gives each file its role, and with that its patch.
//
// Where a file becomes a directory or the reverse, one cannot be made until the
// other is gone. Since each patch must apply alone, such files share one: the
// fix if any of them is source, which must not reach the base with the tests.
func split(l layout.Layout, files []diff.File) []layout.Role {
	paths := make([]string, len(files))
	position := make(map[string]int, len(files))
	for i, f := range files {
		paths[i] = f.Path
		position[f.Path] = i
	}
	roles := l.Roles(paths)

	below := map[int][]int{}
	for i, name := range paths {
		for folder := path.Dir(name); folder != "." && folder != "/"; folder = path.Dir(folder) {
			if file, ok := position[folder]; ok {
				below[file] = append(below[file], i)
			}
		}
	}
	for file, group := range below {
		group = append(group, file)
		has := func(role layout.Role) bool {
			return slices.ContainsFunc(group, func(i int) bool { return roles[i] == role })
		}
		from := layout.Other
		to := layout.Test
		if !has(layout.Test) {
			continue
		} else if has(layout.Source) {
			from = layout.Test
			to = layout.Other
		}
		for _, i := range group {
			if roles[i] == from {
				roles[i] = to
			}
		}
	}
	return roles
}
