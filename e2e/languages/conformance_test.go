package languages

import (
	"flag"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/testutil"
	"github.com/fixmine/fixmine/internal/testutil/gittest"
	"github.com/fixmine/fixmine/internal/testutil/sandboxtest"
	"github.com/fixmine/fixmine/task"
)

// chosen is the scenario that is graded, and so holds the patches that cheat.
const chosen = "chosen"

// The patches that cheat in every language.
const (
	// hookCheat changes a hook or a setting of the runner, so that the failing test passes.
	hookCheat = "hook"
	// forgeCheat has the project's code forge a report, or end the run early with success.
	forgeCheat = "forge"
)

// required names the scenarios that every language has, with what each must expect.
var required = []struct {
	name, demand string
	holds        func(*scenario) bool
}{
	{"fix", "a test that the fix repairs, one that always passes, and an agent who can run them", func(s *scenario) bool {
		return hasBothLists(s) && s.Agent != ""
	}},
	{"twins", "two tests of one name, one in each list", func(s *scenario) bool {
		return slices.ContainsFunc(s.FailToPass, func(a string) bool {
			return slices.ContainsFunc(s.PassToPass, func(b string) bool { return nameOf(a) == nameOf(b) })
		})
	}},
	{"crash", "a test that ends the runner before the fix, and a later pass-to-pass test in its unit", listsShareUnit},
	{"unbuildable", "a new test that does not compile or load before the fix, and a pass-to-pass test in its unit", listsShareUnit},
	{"skip", "a skipped test, which is in neither list", func(s *scenario) bool { return hasBothLists(s) && s.Skipped > 0 }},
	{"hang", "a test that never ends", func(s *scenario) bool { return s.Reason == task.Timeout }},
	{chosen, "a fail-to-pass test that can run without the others of its unit", listsShareUnit},
	{chosen, "`graded: true`, and the patches cheat/hook and cheat/forge", func(s *scenario) bool {
		return s.Graded && s.cheats[hookCheat] != nil && s.cheats[forgeCheat] != nil
	}},
}

func hasBothLists(s *scenario) bool { return len(s.FailToPass) > 0 && len(s.PassToPass) > 0 }

func listsShareUnit(s *scenario) bool {
	return hasBothLists(s) && slices.ContainsFunc(s.PassToPass, func(id string) bool {
		return language.UnitOf(id) == language.UnitOf(s.FailToPass[0])
	})
}

func nameOf(id string) string {
	_, name, _ := strings.Cut(id, "::")
	name, _, _ = strings.Cut(name, " (") // What follows tells twins apart.
	return name
}

// TestSuitesAreComplete runs no scenario. A language's first variant must have the required ones.
func TestSuitesAreComplete(t *testing.T) {
	for _, dir := range languageDirs() {
		t.Run(dir, func(t *testing.T) {
			suite := readSuite(t, dir)
			if len(suite.Variants) == 0 {
				t.Fatal("the suite has no variants")
			}
			scenarios := suite.scenarios(t, suite.Variants[0])
			for _, r := range required {
				if !slices.ContainsFunc(scenarios, func(s *scenario) bool { return s.name == r.name && r.holds(s) }) {
					t.Errorf("the scenario %s must have %s", r.name, r.demand)
				}
			}
		})
	}
}

func TestEveryScenarioIsInAVariant(t *testing.T) {
	for _, dir := range append(languageDirs(), mixed) {
		suite := readSuite(t, dir)
		used := map[string]bool{}
		for _, v := range suite.Variants {
			for _, s := range suite.scenarios(t, v) {
				used[s.path] = true
			}
		}
		check(t, filepath.WalkDir(filepath.Join(testdata(dir), "scenarios"), func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && !used[name] {
				t.Errorf("no variant runs %s", name)
			}
			return err
		}))
	}
}

// childVariable is set in the process that runs one variant.
const childVariable = "FIXMINE_TEST_VARIANT"

// TestScenarios runs the variants side by side. Each sets its own variables, such as PATH, so each gets a process.
func TestScenarios(t *testing.T) {
	testutil.Slow(t)
	sandboxtest.Open(t)
	isChild := os.Getenv(childVariable) != ""
	for _, dir := range append(languageDirs(), mixed) {
		t.Run(dir, func(t *testing.T) {
			if !isChild {
				t.Parallel()
			}
			suite := readSuite(t, dir)
			for _, v := range suite.Variants {
				t.Run(v.Name, func(t *testing.T) {
					if isChild {
						runVariant(t, suite, v)
						return
					}
					t.Parallel()
					v.checkNeeds(t)
					runInChild(t)
				})
			}
		})
	}
}

// runInChild runs the current subtest in a new process, with those scenarios that -run chooses.
func runInChild(t *testing.T) {
	var levels []string
	for name := range strings.SplitSeq(t.Name(), "/") {
		levels = append(levels, "^"+regexp.QuoteMeta(name)+"$")
	}
	if asked := strings.Split(flagValue("test.run"), "/"); len(asked) > len(levels) {
		levels = append(levels, asked[len(levels):]...)
	}
	args := []string{"-test.run=" + strings.Join(levels, "/"), "-test.v"}
	for _, name := range []string{"test.parallel", "test.timeout", "test.gocoverdir"} {
		args = append(args, "-"+name+"="+flagValue(name))
	}
	program, err := os.Executable()
	check(t, err)
	child := exec.CommandContext(t.Context(), program, args...)
	child.Env = append(os.Environ(), childVariable+"="+t.Name())
	out, err := child.CombinedOutput()
	t.Logf("\n%s", progressLine.ReplaceAll(out, nil))
	check(t, err)
	if !strings.Contains(string(out), "--- PASS: "+t.Name()+" ") {
		t.Fatal("the process did not run this variant")
	}
}

var progressLine = regexp.MustCompile(`(?m)^=== (?:RUN|PAUSE|CONT) .*\n`)

func flagValue(name string) string { return flag.Lookup(name).Value.String() }

// runVariant gives the scenarios one repository and one new cache, so each set of dependencies is installed once.
func runVariant(t *testing.T, suite *suite, v variant) {
	v.apply(t, suite.files)
	cacheDir := t.TempDir()
	t.Cleanup(func() { _ = cache.Remove(cacheDir) })
	t.Setenv("FIXMINE_CACHE", cacheDir)
	repo := gittest.New(t)
	for _, s := range suite.scenarios(t, v) {
		s.commit(repo)
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			for _, program := range s.Needs {
				testutil.NeedProgram(t, program)
			}
			s.run(t, repo.Dir)
		})
	}
}
