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
	step
	runner string
	// env and args are the words before and after the runner's name, as they were written.
	env, args []string
	// files are its test files, for a runner that is given one at a time.
	files []string
	// bails says that Vitest's settings may stop a run at a failure. An old Vitest has neither that setting nor its flag.
	bails bool
}

// chain is what a script leads to. Linters and all else are left out.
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
	noise = regexp.MustCompile(`^--(?:watch\w*|bail|coverage[\w.-]*|collect-?[cC]overage|check-coverage|ui|experimental-test-coverage|passWithNoTests|typecheck)(?:=.*)?$`)
)

// follow takes in a script with the one that npm runs before it.
func (c *chain) follow(name string) {
	if c.seen[name] || otherScript.MatchString(name) && !buildScript.MatchString(name) {
		return
	}
	if c.seen[name] = true; buildScript.MatchString(name) && c.Scripts[name] != "" {
		c.builds = append(c.builds, step{c.dir, "npm run " + name})
		return
	}
	c.read(c.Scripts["pre"+name], nil)
	c.read(c.Scripts[name], nil)
}

func (c *chain) read(script string, env []string) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return
	}
	for node := range syntax.Preorder(file) {
		if call, ok := node.(*syntax.CallExpr); ok {
			words := slices.Clone(env)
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

// command looks through wrappers such as cross-env, c8 and npx for what is run.
func (c *chain) command(words []string) {
	var env []string
	for i, word := range words {
		name := strings.TrimSuffix(strings.TrimPrefix(path.Base(word), "_"), ".js")
		rest := words[i+1:]
		switch {
		case assignment.MatchString(word):
			env = append(env, word)
		case name == "npm" || name == "yarn" || name == "pnpm" || name == "run-s" || name == "run-p" || name == "npm-run-all" || name == "concurrently" || name == "node" && slices.Contains(rest, "--run"):
			if c.followAll(rest, env) {
				return
			}
		case name == "jest" || name == "vitest" || name == "mocha" || name == "ava" || name == "borp" || (name == "node" || name == "tsx") && slices.Contains(rest, "--test"):
			if slices.ContainsFunc(words[:i], func(word string) bool { return word == "--experimental-vm-modules" }) {
				env = append(env, "NODE_OPTIONS=--experimental-vm-modules")
			}
			args := withoutNoise(rest)
			c.suites = append(c.suites, suite{step: step{c.dir, strings.Join(slices.Concat(env, []string{name}, args), " ")}, runner: name, env: env, args: args})
			return
		case name == "tsc" && !slices.Contains(rest, "--noEmit"), name == "rollup", name == "tsup", name == "babel", name == "unbuild", name == "tsdown":
			if len(c.suites) == 0 {
				c.builds = append(c.builds, step{c.dir, strings.Join(words, " ")})
			}
			return
		case name == "eslint" || name == "echo" || name == "karma":
			return
		}
	}
}

// withoutNoise also drops the count that may follow --bail, which would pass for a file.
func withoutNoise(args []string) (kept []string) {
	for i, arg := range args {
		isCount := i > 0 && args[i-1] == "--bail" && strings.Trim(arg, "0123456789") == ""
		if !isCount && !noise.MatchString(arg) {
			kept = append(kept, arg)
		}
	}
	return kept
}

// followAll follows the scripts that the words name, and reports whether there were any.
func (c *chain) followAll(words, env []string) (found bool) {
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
	for i := range c.suites[first:] {
		s := &c.suites[first+i]
		s.env, s.text = slices.Concat(env, s.env), strings.Join(append(slices.Clone(env), s.text), " ")
	}
	return found
}
