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
	setsBail := func(config string) bool { return bailSetting.MatchString(language.Text(tree, config)) }
	for i := range suites {
		if suites[i].runner == "ava" {
			suites[i].files = avaFiles(tree, suites[i].dir)
		}
		configs, _ := fs.Glob(tree, path.Join(suites[i].dir, "vite*.config.*"))
		suites[i].bails = slices.ContainsFunc(configs, setsBail)
	}
	// Tests that import a package by its name get what is built.
	needsBuild := func(m manifest) bool { return m.unbuilt(tree) && (m.dir != "." || importsBuilt(tree, m)) }
	if len(builds) == 0 && root.Scripts["build"] != "" && slices.ContainsFunc(s.packages, needsBuild) {
		builds = []step{{".", "npm run build"}}
	}
	return suites, builds
}

// testScripts are tried in order, until one leads to a runner.
var testScripts = []string{
	"test", "test:unit", "unit", "test:node", "tests", "test:ci", "test-only", "tests-only", "jest", "vitest", "mocha",
}

func (m manifest) testChain(configured string) *chain {
	c := &chain{manifest: m, seen: map[string]bool{}}
	if configured != "" {
		c.read(configured)
		return c
	}
	for _, name := range testScripts {
		if len(c.suites) == 0 {
			c.follow(name)
		}
	}
	// A script often runs one suite again, with coverage or other settings.
	var distinct []suite
	for _, s := range c.suites {
		same := func(other suite) bool { return other.runner == s.runner && slices.Equal(other.args, s.args) }
		if !slices.ContainsFunc(distinct, same) {
			distinct = append(distinct, s)
		}
	}
	c.suites = distinct
	return c
}

// guessSuite picks a runner from the dependencies, for a project that starts it through gulp, grunt or a wrapper.
func (m manifest) guessSuite(tree fs.FS) []suite {
	runner, ok := language.Prefer([]string{"vitest", "jest", "mocha", "ava"}, m.uses)
	if !ok {
		return nil
	}
	s := suite{dir: ".", runner: runner}
	if configs, _ := fs.Glob(tree, ".mocharc*"); runner == "mocha" && len(configs) == 0 {
		s.args = []string{"--recursive", "test"}
		if language.HasAny(tree, "test/unit") {
			s.args[1] = "test/unit"
		}
	}
	return []suite{s}
}

var builtFile = regexp.MustCompile(`^(?:\./)?(?:dist|build|lib|out|esm|cjs)/[^*]+\.[cm]?js$`)

// unbuilt reports whether the package's first entry point in a build directory is missing.
func (m manifest) unbuilt(tree fs.FS) bool {
	decoder := json.NewDecoder(strings.NewReader(string(m.Exports) + " " + string(m.Main)))
	for {
		token, err := decoder.Token()
		if err != nil {
			return false
		}
		if entry, _ := token.(string); builtFile.MatchString(entry) {
			return !language.HasAny(tree, path.Join(m.dir, entry))
		}
	}
}

// importsBuilt reports whether a test imports the package itself, and not its sources.
func importsBuilt(tree fs.FS, m manifest) bool {
	found := false
	imports := regexp.MustCompile(`(?:from |require\(|import\()['"](?:` + regexp.QuoteMeta(m.Name) +
		`['"/]|(?:\.\./)*\.\.(?:/?['"]|/(?:dist|build|lib|out)\b))`)
	language.Walk(tree, func(name string) {
		if !found && testName.MatchString(name) && !strings.HasPrefix(name, "src/") {
			found = imports.MatchString(language.Text(tree, name))
		}
	}, "node_modules")
	return found
}
