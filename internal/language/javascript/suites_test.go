package javascript

import (
	"encoding/json"
	"strings"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"

	"github.com/fixmine/fixmine/internal/testutil"
)

func commands(scripts map[string]string) string {
	text, _ := json.Marshal(map[string]any{"scripts": scripts})
	tree := fstest.MapFS{"package.json": {Data: text}}
	s, err := readSide(tree)
	if err != nil {
		return err.Error()
	}
	suites, builds := s.findSuites(tree, "", nil)
	var all []string
	for _, build := range builds {
		all = append(all, build.text)
	}
	for _, suite := range suites {
		all = append(all, suite.text())
	}
	return strings.Join(all, "; ")
}

func TestWhatTheTestScriptLeadsTo(t *testing.T) {
	for want, scripts := range map[string]map[string]string{
		"borp": {
			"test": "npm run lint && npm run unit && npm run test:types", "lint": "eslint", "unit": "borp", "test:types": "jest",
		},
		"TZ=UTC mocha 'test/**/*.js'": {"test": "cross-env TZ=UTC nyc --reporter=text _mocha 'test/**/*.js' --bail"},
		"npm run build; jest":         {"pretest": "yarn build && tsc --noEmit", "build": "tsc", "test": "jest --coverage --watch"},
		"tsc -p .; node --test out":   {"test": "tsc -p . && c8 node --test out"},
		"mocha a; vitest run": {
			"test": "run-s test:*", "test:a": "mocha a", "test:b": "npm run test:a", "test:browser": "vitest", "test:c": "vitest run",
		},
		"CI=1 ava":  {"test": "CI=1 pnpm unit", "unit": "xo && ava"},
		"jest unit": {"test": "grunt", "test:unit": "jest unit"},
		"":          {"test": `echo "no jest here" && exit 1`},
		"NODE_OPTIONS=--experimental-vm-modules jest": {"test": "node --experimental-vm-modules node_modules/jest/bin/jest.js"},
	} {
		if got := commands(scripts); got != want {
			t.Errorf("%v: got %q, want %q", scripts, got, want)
		}
	}
}

func TestNoScriptLeadsToALinterOrALoop(t *testing.T) {
	words := rapid.SliceOfN(rapid.SampledFrom([]string{
		"npm run test", "npm run a", "run-p *", "eslint .", "jest", "A=1 mocha", "(", "'", "$(npm test)",
	}), 0, 5)
	testutil.CheckProperty(t, 500, func(t *rapid.T) {
		scripts := map[string]string{"test": strings.Join(words.Draw(t, "test"), " && "), "a": strings.Join(words.Draw(t, "a"), "; ")}
		if got := commands(scripts); strings.Contains(got, "eslint") {
			t.Fatalf("%v gives %q", scripts, got)
		}
	})
}
