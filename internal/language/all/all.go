// Package all holds the one list of languages, and the rules that ask every language. Such a rule applies to
// every file whatever the task's language, because a repository can mix them.
package all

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

// Languages lists the languages that are detected in a tree. Where a tree has two, the earlier is its main
// language: the later ones are often there only for tools.
func Languages() []language.Language {
	return []language.Language{
		golang.Language{},
		rust.Language{},
		java.Language{},
		php.Language{},
		python.Language{},
		javascript.Language{},
	}
}

// Named finds a language by its name. That includes the custom language, which is never detected.
func Named(name string) (language.Language, error) {
	var names []string
	for _, candidate := range append(Languages(), custom.Language{}) {
		if candidate.Name() == name {
			return candidate, nil
		}
		names = append(names, candidate.Name())
	}
	return nil, fmt.Errorf("there is no toolchain for %q; the languages are %s", name, strings.Join(names, ", "))
}
