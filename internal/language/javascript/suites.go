package javascript

import (
	"encoding/json"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/language"
)

var testName = regexp.MustCompile(`(?:[._-](?:test|spec)|(?:^|/)test(?:-[^/]*)?)\.[cm]?[jt]sx?$`)

var bailSetting = regexp.MustCompile(`\bbail\s*:`)

// findSuites takes the root's runners if its script has any, and else each workspace's.
func (s *side) findSuites(tree fs.FS, configured string, paths language.Paths) (suites []suite, builds []step) {
	for _, m := range s.packages {
		if !paths.Meet(m.dir) {
			continue
		}
		c := m.testChain(configured)
		suites = append(suites, c.suites...)
		builds = append(builds, c.builds...)
		if m.dir == "." && (len(suites) > 0 || configured != "") {
			break
		}
	}
	root := s.packages[0]
	if len(suites) == 0 && configured == "" {
		suites = root.guessSuite(tree)
	}
	for i := range suites {
		if suites[i].runner == "ava" {
			suites[i].files = avaFiles(tree, suites[i].dir)
		}
		configs, _ := fs.Glob(tree, path.Join(suites[i].dir, "vite*.config.*"))
		suites[i].bails = slices.ContainsFunc(configs, func(name string) bool { return bailSetting.MatchString(language.Text(tree, name)) })
	}
	// Tests that import a package by its name get what is built.
	if len(builds) == 0 && root.Scripts["build"] != "" && slices.ContainsFunc(s.packages, func(m manifest) bool { return m.unbuilt(tree) && (m.dir != "." || importsBuilt(tree, m)) }) {
		builds = []step{{".", "npm run build"}}
	}
	return suites, builds
}

func (m manifest) testChain(configured string) *chain {
	c := &chain{manifest: m, seen: map[string]bool{}}
	if c.read(configured, nil); configured != "" {
		return c
	}
	for _, name := range []string{"test", "test:unit", "unit", "test:node", "tests", "test:ci", "test-only", "tests-only", "jest", "vitest", "mocha"} {
		if len(c.suites) == 0 {
			c.follow(name)
		}
	}
	// A script often runs one suite again, with coverage or other settings.
	var distinct []suite
	for _, s := range c.suites {
		if !slices.ContainsFunc(distinct, func(other suite) bool { return other.runner == s.runner && slices.Equal(other.args, s.args) }) {
			distinct = append(distinct, s)
		}
	}
	c.suites = distinct
	return c
}

// guessSuite is for a runner that a task runner or a wrapper starts.
func (m manifest) guessSuite(tree fs.FS) []suite {
	for _, name := range []string{"vitest", "jest", "mocha", "ava"} {
		if !m.uses(name) {
			continue
		}
		s := suite{step: step{".", name}, runner: name}
		if configs, _ := fs.Glob(tree, ".mocharc*"); name == "mocha" && len(configs) == 0 {
			s.args = []string{"--recursive", map[bool]string{true: "test/unit", false: "test"}[language.HasAny(tree, "test/unit")]}
			s.text += " " + strings.Join(s.args, " ")
		}
		return []suite{s}
	}
	return nil
}

var builtFile = regexp.MustCompile(`"(?:\./)?((?:dist|build|lib|out|esm|cjs)/[^"*]+\.[cm]?js)"`)

// unbuilt reports whether the package's entry is a file that a build makes.
func (m manifest) unbuilt(tree fs.FS) bool {
	entries, _ := json.Marshal([]json.RawMessage{m.Exports, m.Main})
	entry := builtFile.FindSubmatch(entries)
	return entry != nil && !language.HasAny(tree, path.Join(m.dir, string(entry[1])))
}

// importsBuilt reports whether a test imports the package itself, and not its sources.
func importsBuilt(tree fs.FS, m manifest) (found bool) {
	imports := regexp.MustCompile(`(?:from |require\(|import\()['"](?:` + regexp.QuoteMeta(m.Name) + `['"/]|(?:\.\./)*\.\.(?:/?['"]|/(?:dist|build|lib|out)\b))`)
	language.Walk(tree, func(name string) {
		if !found && testName.MatchString(name) {
			match := imports.FindString(language.Text(tree, name))
			found = match != "" && !strings.HasPrefix(name, "src/")
		}
	}, "node_modules")
	return found
}
