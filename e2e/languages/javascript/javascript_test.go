package javascript_test

import (
	"fmt"
	"testing"

	"github.com/fixmine/fixmine/e2e/languages"
	"github.com/fixmine/fixmine/internal/testutil"
)

func TestRunners(t *testing.T) {
	testutil.NeedProgram(t, "npm")
	for _, runner := range []struct{ name, command, dependency, head string }{
		{"node", "node --test", "", "const { describe, it } = require('node:test')"},
		{"mocha", "mocha --bail", `"mocha": "10.8.2"`, ""},
		{"jest", "jest --coverage --bail=1", `"jest": "29.7.0"`, ""},
		{"vitest", "vitest run --globals", `"vitest": "3.2.4", "vite": "6.3.5"`, ""},
	} {
		t.Run(runner.name, func(t *testing.T) {
			manifest := fmt.Sprintf(`{"scripts": {"test": "eslint . && npm run unit", "unit": %q}, "devDependencies": {%s}}`, runner.command, runner.dependency)
			marks := []string{"{{package}}", manifest, "{{head}}", "const { equal } = require('node:assert')\n" + runner.head}
			var more []string
			if runner.name == "jest" || runner.name == "vitest" {
				more = append(more, languages.Fill(t, "testdata/projects/*.txtar", marks...)+"/*")
			}
			languages.Conform(t, languages.Fill(t, "testdata/*.txtar", marks...), more...)
		})
	}
}

func TestManagers(t *testing.T) {
	testutil.NeedProgram(t, "npm")
	for _, manager := range []struct{ name, field, own, file, text string }{
		{"npm", "", "*", "README.md", ""},
		{"pnpm", "pnpm@9.15.9", "workspace:*", "pnpm-workspace.yaml", "packages: [packages/*]"},
		{"yarn", "", "1.0.0", "yarn.lock", "# yarn lockfile v1"},
		{"yarn", "yarn@4.5.0", "workspace:*", "README.md", ""},
	} {
		t.Run(manager.name, func(t *testing.T) {
			field := ""
			if manager.field != "" {
				field = fmt.Sprintf(`"packageManager": %q,`, manager.field)
			}
			languages.Run(t, languages.Fill(t, "testdata/once/*.txtar", "{{manager}}", field, "{{own}}", manager.own,
				"{{extra}}", manager.file, "{{extra text}}", manager.text, "{{install}}", manager.name+" install")+"/*")
		})
	}
}

func TestOtherScenarios(t *testing.T) {
	testutil.NeedProgram(t, "npm")
	languages.Run(t, "testdata/more/*.txtar")
}
