package custom

import (
	"errors"
	"os"

	"github.com/fixmine/fixmine/internal/language"
)

// The config's own runner has no conventions. Grading restores the files that its test command names, and applies
// the hooks of all other languages.

func (Language) Conventions() language.Conventions { return language.Conventions{} }
func (Language) Hooks() language.Hooks             { return language.Hooks{} }
func (Language) Audit() language.Audit             { return language.Audit{} }
func (Language) Network() language.Network         { return language.Network{} }
func (Language) Export() language.Export           { return language.Export{} }

// Plant always fails, since nothing is known of how the project's tests are written.
func (*plan) Plant(*os.Root, string, language.Sentinels) (language.Sentinels, error) {
	return language.Sentinels{}, errors.New("its toolchain has no sentinels")
}
