// Package hooks knows the files that steer a test runner without being tests: its
// plug-ins, its settings, and the parts of a manifest that are its.
package hooks

import "regexp"

var (
	// injected is code that a runner loads by its name alone, or that takes a runner's place.
	injected = regexp.MustCompile(`(?:^|/)(?:(?:site|user)customize(?:\.\w+|/.*)|[^/]+\.pth|fixmine_\w+(?:\.\w+|/.*)|[^/]+\.(?:dist|egg)-info/entry_points\.txt|` +
		`node_modules/.*|[^/]+\.pyc)$|^(?:src/)?(?:pytest|_pytest|pluggy|unittest)(?:\.py$|/)`)
	settings = regexp.MustCompile(`(?:^|/)(?:conftest\.py|\.?pytest\.(?:ini|toml)|(?:jest|vitest|ava)\.(?:config|workspace|setup)\.[\w.]+|\.mocharc(?:\.\w+)?|mocha\.opts|` +
		`\.taprc|\.borp\.ya?ml|phpunit[\w.-]*\.xml[\w.]*|\.cargo/config(?:\.toml)?|go\.work|junit-platform\.properties|\.mvn/.*|\.gitattributes)$`)
)

// Injected reports whether a new file of that name would be loaded by a runner, or in its place.
func Injected(name string) bool { return injected.MatchString(name) }

// Settings reports whether the whole of a file belongs to a runner.
func Settings(name string) bool { return settings.MatchString(name) }
