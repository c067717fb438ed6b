package testbed

import (
	"fmt"
	"strings"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/language/custom"
	"github.com/fixmine/fixmine/internal/language/golang"
	"github.com/fixmine/fixmine/internal/language/java"
	"github.com/fixmine/fixmine/internal/language/javascript"
	"github.com/fixmine/fixmine/internal/language/php"
	"github.com/fixmine/fixmine/internal/language/python"
	"github.com/fixmine/fixmine/internal/language/rust"
)

// Languages lists the languages. Of two that a tree has, the earlier is its own:
// the later ones are often there only for tools.
func Languages() []language.Language {
	return []language.Language{golang.Language{}, rust.Language{}, java.Language{}, php.Language{}, python.Language{}, javascript.Language{}}
}

// Language finds a toolchain by name.
func Language(name string) (language.Language, error) {
	var names []string
	for _, candidate := range append(Languages(), custom.Language{}) {
		if candidate.Name() == name {
			return candidate, nil
		}
		names = append(names, candidate.Name())
	}
	return nil, fmt.Errorf("there is no toolchain for %q; the languages are %s", name, strings.Join(names, ", "))
}
