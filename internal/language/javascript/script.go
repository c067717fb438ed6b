package javascript

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// step is a command of a package's scripts, as shell text.
type step struct{ dir, text string }

// suite is a test runner's command.
type suite struct {
	dir, runner string
	// env and args are the words before and after the runner's name, as they were written.
	env, args []string
	// files are its test files, for a runner that is given one at a time.
	files []string
	// bails says that Vitest's settings may stop a run at a failure. Only then is --bail passed, which an old Vitest refuses.
	bails bool
}

// text is the suite's command as shell text.
func (s suite) text() string { return s.textWith(s.runner) }

// textWith puts another program in the runner's place.
func (s suite) textWith(program string) string {
	return strings.Join(slices.Concat(s.env, []string{program}, s.args), " ")
}

// chain collects the test runners and build steps that a package's script leads to. Linters and all else are left out.
type chain struct {
	manifest
	suites []suite
	builds []step
	seen   map[string]bool
}

var (
	buildScript = regexp.MustCompile(`^(?:build|compile|bundle|generate|codegen|transpile)\b`)
	// otherScript needs a browser, or is no test of behaviour.
	otherScript = regexp.MustCompile(`(?i)lint|format|prettier|type|dts|tsd|browser|karma|e2e|bench|watch|size|deno|bun\b`)
	assignment  = regexp.MustCompile(`^\w+=`)
	// noise holds the runners' flags that would hide, retry or stop tests, or wait for changes.
	noise = regexp.MustCompile(`^--(?:watch\w*|bail|coverage[\w.-]*|collect-?[cC]overage|` +
		`check-coverage|ui|experimental-test-coverage|passWithNoTests|typecheck)(?:=.*)?$`)
)

// follow reads the named script, after its "pre" script, as npm runs them.
func (c *chain) follow(name string) {
	if c.seen[name] || otherScript.MatchString(name) && !buildScript.MatchString(name) {
		return
	}
	c.seen[name] = true
	if buildScript.MatchString(name) && c.Scripts[name] != "" {
		c.builds = append(c.builds, step{c.dir, "npm run " + name})
		return
	}
	c.read(c.Scripts["pre"+name])
	c.read(c.Scripts[name])
}

func (c *chain) read(script string) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return
	}
	for node := range syntax.Preorder(file) {
		if call, ok := node.(*syntax.CallExpr); ok {
			var words []string
			for _, assign := range call.Assigns {
				words = append(words, script[assign.Pos().Offset():assign.End().Offset()])
			}
			for _, arg := range call.Args {
				words = append(words, script[arg.Pos().Offset():arg.End().Offset()])
			}
			c.command(words)
		}
	}
}

var (
	// scriptRunners run other scripts of the package.
	scriptRunners = []string{"npm", "yarn", "pnpm", "run-s", "run-p", "npm-run-all", "concurrently"}
	testRunners   = []string{"jest", "vitest", "mocha", "ava", "borp"}
	bundlers      = []string{"rollup", "tsup", "babel", "unbuild", "tsdown"}
)

// command looks through wrappers such as cross-env, c8 and npx for what is run.
func (c *chain) command(words []string) {
	var env []string
	for i, word := range words {
		name := strings.TrimSuffix(strings.TrimPrefix(path.Base(word), "_"), ".js")
		rest := words[i+1:]
		switch {
		case assignment.MatchString(word):
			env = append(env, word)
		case slices.Contains(scriptRunners, name), name == "node" && slices.Contains(rest, "--run"):
			if c.followAll(rest, env) {
				return
			}
		case slices.Contains(testRunners, name), (name == "node" || name == "tsx") && slices.Contains(rest, "--test"):
			if slices.Contains(words[:i], "--experimental-vm-modules") {
				env = append(env, "NODE_OPTIONS=--experimental-vm-modules")
			}
			c.suites = append(c.suites, suite{dir: c.dir, env: env, runner: name, args: withoutNoise(rest)})
			return
		case slices.Contains(bundlers, name), name == "tsc" && !slices.Contains(rest, "--noEmit"):
			if len(c.suites) == 0 {
				c.builds = append(c.builds, step{c.dir, strings.Join(words, " ")})
			}
			return
		case name == "eslint", name == "echo", name == "karma":
			return
		}
	}
}

// withoutNoise drops the flags that noise matches, and the count that may follow --bail, which would be taken for a file.
func withoutNoise(args []string) []string {
	var kept []string
	for i, arg := range args {
		isCount := i > 0 && args[i-1] == "--bail" && strings.Trim(arg, "0123456789") == ""
		if !isCount && !noise.MatchString(arg) {
			kept = append(kept, arg)
		}
	}
	return kept
}

// followAll follows the scripts that the words name, and reports whether there were any.
func (c *chain) followAll(words, env []string) bool {
	found := false
	first := len(c.suites)
	for _, word := range words {
		if word == "--" {
			break
		}
		for pattern := range strings.FieldsSeq(strings.TrimPrefix(strings.Trim(word, `"'\`), "npm:")) {
			for _, name := range slices.Sorted(maps.Keys(c.Scripts)) {
				if matched, _ := path.Match(pattern, name); matched {
					found = true
					c.follow(name)
				}
			}
		}
	}
	for i := first; i < len(c.suites); i++ {
		c.suites[i].env = slices.Concat(env, c.suites[i].env)
	}
	return found
}
