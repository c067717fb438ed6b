package java

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/language/manifests"
)

func (Language) Hooks() language.Hooks {
	return language.Hooks{
		Settings: `junit-platform\.properties|\.mvn/.*`,
		Manifests: map[string]language.Manifest{
			"pom.xml":         pomSettings{},
			"*.gradle":        gradleSettings{},
			"*.gradle.kts":    gradleSettings{},
			"*.versions.toml": manifests.Keys{Catalogs: "versions libraries bundles", TOML: true},
		},
		MissingPackage: `(?:offline mode and the artifact|No cached version of) [\w.-]+:([\w.-]+):|` +
			`(?:error: |\] )package ([\w.]+) does not exist`,
		OwnsPackage: func(tree fs.FS, name string) bool {
			return language.HasAny(tree, "src/main/java/"+path.Dir(strings.ReplaceAll(name, ".", "/")))
		},
	}
}

// gradleSettings is a build script, whose part is the test task and the dependencies.
type gradleSettings struct{}

var (
	gradleRunner = regexp.MustCompile(`(?m)(?:^|\{)[ \t]*((?:tasks\.)?test\b|testing\b|` +
		`(?:tasks\.)?(?:withType|named|getByName)[(<]["']?[tT]est\b|[\w.]*(?:ignoreFailures|useJUnit|useTestNG))`)
	gradleTestDependency = regexp.MustCompile(`(?m)(?:^|\{)[ \t]*` +
		`(test\w*(?:Implementation|Compile|CompileOnly|Runtime|RuntimeOnly|Api))\b`)
	gradleDependency     = regexp.MustCompile(`(?m)(?:^|\{)[ \t]*(implementation|api|compileOnly|runtimeOnly)\b`)
	versionedCoordinates = regexp.MustCompile(`(["'][^"':]+:[^"':]+):[^"']*`)
)

// dependencyNames returns the statements that name the main code's dependencies, without versions.
func dependencyNames(script string) []string {
	var names []string
	for _, statement := range manifests.Statements(script, gradleDependency) {
		names = append(names, manifests.Squeeze(versionedCoordinates.ReplaceAllString(statement.Text, "$1")))
	}
	return names
}

func (gradleSettings) Part(text string) language.Part {
	runner := manifests.Texts(manifests.Statements(text, gradleRunner))
	needs := manifests.Texts(manifests.Statements(text, gradleTestDependency))
	needs = append(needs, dependencyNames(text)...)
	return language.Part{Runner: manifests.Squeeze(runner...), Needs: manifests.Squeeze(needs...)}
}

func (gradleSettings) Merge(text, version string) (string, bool) {
	merged, settings := manifests.Swap(text, version, gradleRunner)
	for _, setting := range settings {
		if setting.Start > 0 && version[setting.Start-1] != '\n' { // It belongs inside a block.
			return "", false
		}
		merged += "\n" + setting.Text + "\n"
	}
	merged, needs := manifests.Swap(merged, version, gradleTestDependency)
	own := dependencyNames(text)
	dependencies := manifests.Statements(version, gradleDependency)
	for i, name := range dependencyNames(version) {
		if !slices.Contains(own, name) {
			needs = append(needs, dependencies[i])
		}
	}
	if len(needs) > 0 {
		merged += "\ndependencies {\n" + strings.Join(manifests.Texts(needs), "\n") + "\n}\n"
	}
	return merged, text != ""
}

func (Language) Audit() language.Audit {
	return language.Audit{
		TestFile:    `java`,
		Defining:    `@Test`,
		Asserting:   `\bassert`,
		Skipping:    `@Disabled|@Ignore`,
		Steering:    `skipTests|testFailureIgnore|ignoreFailures|<exclude`,
		Forging:     `surefire-reports`,
		Toolchain:   `lib/jvm`,
		PackageDirs: `repository`,
		Installers:  map[string][]string{"mvn": {"dependency:get", "dependency:copy", "dependency:unpack"}},
		Registries:  `maven`,
		PackagePath: `\.jar$`,
		RepoAffix:   `-java$`,
	}
}
