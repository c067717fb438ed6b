package formats

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/sandbox"
	"github.com/fixmine/fixmine/task"
)

const (
	library = "docker.io/library/"
	// plain has compilers, git and the usual headers.
	plain = library + "buildpack-deps:bookworm"
)

// debianPackages give a language to an image that lacks it.
var debianPackages = map[string][]string{
	"go":         {"golang-go"},
	"python":     {"python3", "python3-dev", "python3-venv"},
	"javascript": {"nodejs", "npm"},
	"rust":       {"cargo"},
	"java":       {"default-jdk-headless", "maven"},
	"php":        {"php-cli", "php-xml", "php-mbstring", "php-curl", "composer", "phpunit", "unzip"},
}

var release = regexp.MustCompile(`\d+(\.\d+){0,2}`)

// baseOf is the image that the user names, that the task was validated in, or that
// has its toolchain's release. Further languages come from the distribution.
func baseOf(env task.Environment, named string) sandbox.Image {
	recipe := env.Overrides
	base := sandbox.Image{Name: cmp.Or(named, recipe.Image, env.Image), Packages: slices.Clone(recipe.Packages)}
	if named == "" && recipe.Dockerfile != "" {
		base.Name = ""
		base.Dockerfile = recipe.Dockerfile
	}
	if base.Name+base.Dockerfile != "" {
		return base
	}
	versions := strings.Split(env.ToolchainVersion, "+")
	for i, language := range strings.Split(env.Language, "+") {
		if base.Name == "" && i < len(versions) {
			if base.Name = official(language, release.FindString(versions[i]), env.Test); base.Name != "" {
				continue
			}
		}
		base.Packages = append(base.Packages, debianPackages[language]...)
	}
	base.Name = cmp.Or(base.Name, plain)
	return base
}

// official is empty for a language without an image that has its package manager and a C library like Debian's.
func official(language, version, test string) string {
	feature, _, _ := strings.Cut(strings.TrimPrefix(version, "1."), ".")
	switch name := map[string]string{"go": "golang", "python": "python", "javascript": "node", "rust": "rust"}[language]; {
	case version == "":
	case name != "":
		return fmt.Sprintf("%s%s:%s", library, name, version)
	case language == "java" && strings.Contains(test, "gradle"):
		return library + "gradle:jdk" + feature
	case language == "java":
		return library + "maven:3-eclipse-temurin-" + feature
	}
	return ""
}
