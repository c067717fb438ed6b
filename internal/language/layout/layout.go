// Package layout tells tests from source: by path alone, but for Rust, whose tests
// can be in any file. It matches whole path segments and each
// language's conventions, never a substring: latest.go is source.
package layout

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/fixmine/fixmine/internal/usage"
)

// Role is what a file is for.
type Role int

const (
	// Source is what a fix changes. It is the role of whatever has no other.
	Source Role = iota
	// Test is a test, or a helper or data that only tests use.
	Test
	// Other is documentation, a changelog, CI config, a manifest or a lock file.
	Other
)

func (r Role) String() string {
	return [...]string{Source: "source", Test: "test", Other: "other"}[r]
}

// conventions holds one language's conventions.
type conventions struct {
	// extensions mark its code, whose role it alone decides.
	extensions []string
	// manifests are lower-case globs for the names of its manifests, lock
	// files and tool settings.
	manifests []string
	// role judges a file of its code, which came with the files in change.
	role func(f file, change []file) Role
}

var languages = []conventions{golang, python, javascript, rust, java, php}

// Layout decides roles. The zero value follows the conventions alone.
type Layout struct {
	tests, sources []string
}

// New returns a layout in which doublestar globs, matched against whole paths,
// override the conventions. A source glob wins over a test glob.
func New(testGlobs, sourceGlobs []string) (Layout, error) {
	for _, glob := range slices.Concat(testGlobs, sourceGlobs) {
		if glob == "" || !doublestar.ValidatePattern(glob) {
			return Layout{}, usage.Errorf("cannot read the glob %q; write it like `spec/**` or `**/*_check.py`", glob)
		}
	}
	return Layout{tests: testGlobs, sources: sourceGlobs}, nil
}

// Role returns the role of a slash-separated path from the repository's root.
func (l Layout) Role(name string) Role {
	return l.Roles([]string{name})[0]
}

// Roles is [Layout.Role] for paths that changed together, which settles a few
// cases that one path leaves open.
func (l Layout) Roles(names []string) []Role {
	change := make([]file, len(names))
	for i, name := range names {
		change[i] = parse(name)
	}
	roles := make([]Role, len(names))
	for i, name := range names {
		switch {
		case matches(l.sources, name):
			roles[i] = Source
		case matches(l.tests, name):
			roles[i] = Test
		default:
			roles[i] = conventional(change[i], change)
		}
	}
	return roles
}

// NamesAsSource reports whether one of the user's source globs matches the path.
func (l Layout) NamesAsSource(name string) bool { return matches(l.sources, name) }

func conventional(f file, change []file) Role {
	if f.under(testData...) {
		return Test
	}
	for _, language := range languages {
		if slices.Contains(language.extensions, path.Ext(f.name)) {
			return language.role(f, change)
		}
	}
	return common(f)
}

func matches(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) })
}

// file is a path in lower case.
type file struct {
	folders []string
	name    string
}

func parse(name string) file {
	segments := strings.Split(strings.ToLower(name), "/")
	last := len(segments) - 1
	return file{folders: segments[:last], name: segments[last]}
}

// under reports whether a directory above the file has one of the names.
func (f file) under(names ...string) bool {
	return slices.ContainsFunc(f.folders, func(folder string) bool { return slices.Contains(names, folder) })
}

// underTop is under for the outermost directory.
func (f file) underTop(names ...string) bool {
	return len(f.folders) > 0 && slices.Contains(names, f.folders[0])
}
