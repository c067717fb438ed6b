package testbed

import (
	"fmt"
	"strings"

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
