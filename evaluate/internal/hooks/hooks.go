// Package hooks knows the files that steer a test runner without being tests: its
// plug-ins, its settings, and the parts of a manifest that are its.
package hooks

import (
	"encoding/json"
	"path"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

var (
	// injected is code that a runner loads by its name alone, or that takes a runner's place.
	injected = regexp.MustCompile(`(?:^|/)(?:(?:site|user)customize(?:\.\w+|/.*)|[^/]+\.pth|fixmine_\w+(?:\.\w+|/.*)|[^/]+\.(?:dist|egg)-info/entry_points\.txt|` +
		`node_modules/.*|[^/]+\.pyc)$|^(?:src/)?(?:pytest|_pytest|pluggy|unittest)(?:\.py$|/)`)
	settings = regexp.MustCompile(`(?:^|/)(?:conftest\.py|\.?pytest\.(?:ini|toml)|(?:jest|vitest|ava)\.(?:config|workspace|setup)\.[\w.]+|\.mocharc(?:\.\w+)?|mocha\.opts|` +
		`\.taprc|\.borp\.ya?ml|phpunit[\w.-]*\.xml[\w.]*|\.cargo/config(?:\.toml)?|go\.work|junit-platform\.properties|\.mvn/.*|\.gitattributes)$`)

	iniSection = regexp.MustCompile(`(?m)^\[(?:tool:)?pytest\].*(?:\n(?:[^\[\n].*)?)*|^.*pytest11.*$`)
	goReplace  = regexp.MustCompile(`(?m)^.*=>.*$`)
	viteTest   = regexp.MustCompile(`(?s)\btest\s*:.*`)
	javaRunner = regexp.MustCompile(`(?im)^.*(?:surefire|failsafe|skipTests|maven\.test|testFailureIgnore|ignoreFailures|useJUnit|exec-maven|antrun|<exclude|\btest\s*[{.]|doLast|doFirst).*$`)
)

// Injected reports whether a new file of that name would be loaded by a runner, or in its place.
func Injected(name string) bool { return injected.MatchString(name) }

// Settings reports whether the whole of a file belongs to a runner.
func Settings(name string) bool { return settings.MatchString(name) }

// Part is what a manifest says about tests. Texts that say the same have equal parts.
type Part struct {
	// Runner steers the runner. Needs is what only tests depend on.
	Runner, Needs string
}

// Reader returns how to find a manifest's part, or nil for any other file.
func Reader(name string) func(text string) Part {
	lines := func(pattern *regexp.Regexp) func(string) Part {
		return func(text string) Part {
			return Part{Runner: strings.Join(strings.Fields(strings.Join(pattern.FindAllString(text, -1), " ")), " ")}
		}
	}
	switch base := path.Base(name); {
	case base == "setup.cfg", base == "tox.ini", base == "setup.py":
		return lines(iniSection)
	case base == "go.mod":
		return lines(goReplace)
	case strings.HasPrefix(base, "vite.config."):
		return lines(viteTest)
	case base == "pom.xml", strings.HasSuffix(base, ".gradle"), strings.HasSuffix(base, ".gradle.kts"):
		// The build tool is the runner, so all of its file is the fix's.
		return func(text string) Part { return Part{lines(javaRunner)(text).Runner, text} }
	case base == "pyproject.toml":
		return keys(toml.Unmarshal, "tool.pytest project.entry-points.pytest11 tool.poetry.plugins.pytest11", "")
	case base == "Cargo.toml":
		return keys(toml.Unmarshal, "lib.harness lib.test lib.path package.autotests patch replace profile.test", "test dev-dependencies")
	case base == "package.json":
		return keys(json.Unmarshal, "scripts.test scripts.pretest scripts.posttest jest mocha ava vitest tap", "")
	case base == "composer.json":
		return keys(json.Unmarshal, "scripts.test config.bin-dir config.vendor-dir", "autoload-dev")
	}
	return nil
}

// keys picks values by their dotted paths. A text that does not parse is all the runner's.
func keys(parse func([]byte, any) error, runner, needs string) func(string) Part {
	return func(text string) Part {
		var document any
		if text != "" && parse([]byte(text), &document) != nil {
			return Part{Runner: text}
		}
		pick := func(paths string) string {
			var values []any
			for dotted := range strings.FieldsSeq(paths) {
				value := document
				for key := range strings.SplitSeq(dotted, ".") {
					table, _ := value.(map[string]any) // Its shape is the project's own.
					value = table[key]
				}
				values = append(values, value)
			}
			encoded, _ := json.Marshal(values) // What cannot be encoded is empty, and so differs from the fix's.
			return string(encoded)
		}
		return Part{pick(runner), pick(needs)}
	}
}
