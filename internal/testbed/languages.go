package testbed

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/toolchain"
	"github.com/fixmine/fixmine/internal/toolchain/golang"
	"github.com/fixmine/fixmine/internal/toolchain/python"
)

// Toolchains lists the languages. Of two that a tree has, the earlier is its own.
func Toolchains() []toolchain.Toolchain {
	return []toolchain.Toolchain{golang.Toolchain{}, python.Toolchain{}}
}

// Language finds a toolchain by name.
func Language(name string) (toolchain.Toolchain, error) {
	var names []string
	for _, candidate := range Toolchains() {
		if candidate.Language() == name {
			return candidate, nil
		}
		names = append(names, candidate.Language())
	}
	return nil, fmt.Errorf("there is no toolchain for %q; the languages are %s", name, strings.Join(names, " and "))
}

// detect takes the language of the first file that is code, else the tree's.
// A language with a manifest at the root goes first, and fixtures do not count.
func detect(tree fs.FS, files []string) (toolchain.Toolchain, error) {
	all := Toolchains()
	marked := slices.DeleteFunc(slices.Clone(all), func(t toolchain.Toolchain) bool { return !t.Marks(tree) })
	for _, candidates := range [][]toolchain.Toolchain{marked, all} {
		for _, file := range files {
			i := slices.IndexFunc(candidates, func(t toolchain.Toolchain) bool { return t.Claims(file) })
			if i >= 0 && !strings.Contains("/"+file, "/testdata/") {
				return candidates[i], nil
			}
		}
	}
	if len(marked) > 0 {
		return marked[0], nil
	}
	return nil, errors.New("found neither a Go module nor a Python project; if it is one, set `language` in the config")
}
