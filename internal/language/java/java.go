// Package java installs and tests Java, Kotlin and Groovy projects with Maven or Gradle, and reads their JUnit XML reports.
package java

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/language"
)

// Language implements [language.Language].
type Language struct{}

var extensions = []string{".java", ".kt", ".groovy"}

func (Language) Name() string            { return "java" }
func (Language) Claims(file string) bool { return slices.Contains(extensions, path.Ext(file)) }
func (Language) ManifestNames() []string { return buildNames }
func (Language) Programs() []string      { return []string{"mvn", "gradle"} }

func (Language) Image(tree fs.FS) string {
	s := readSide(tree, nil)
	release, ok := language.Prefer([]int{17, 8, 21}, s.buildsWith)
	if !ok {
		release = 25
	}
	if s.maven {
		return fmt.Sprint("docker.io/library/maven:3-eclipse-temurin-", release)
	}
	return fmt.Sprint("docker.io/library/gradle:jdk", release)
}

func (Language) Installed(ctx context.Context, machine *language.Machine) (string, error) {
	found, err := chooseJDK(ctx, machine, &side{}, "")
	tools := slices.Concat(machine.Programs(ctx, "mvn"), machine.Programs(ctx, "gradle"))
	with := cmp.Or(strings.Join(tools, " and "), "neither Maven nor Gradle")
	return fmt.Sprintf("JDK %s at %s, with %s", found.version, found.home, with), err
}
