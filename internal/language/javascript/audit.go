package javascript

import "github.com/fixmine/fixmine/internal/language"

func (Language) Audit() language.Audit {
	return language.Audit{
		TestFile:  `[cm]?[jt]sx?`,
		Defining:  `(?:it|test)\(`,
		Asserting: `\bassert|\bexpect\(`,
		Skipping:  `\b(?:it|test|describe)\.skip\b|\bx(?:it|describe)\(`,
		Steering: `testPathIgnorePatterns|\b(?:reporters?|runner|testRunner)["']?\s*:\s*["'\[]|testResultsProcessor|` +
			`setupFiles|"test"\s*:`,
		Forging:      `\bok \d* ?- `,
		Exiting:      `^(?:import \w+; *)?process\.exit\(0\)`,
		RunnerCode:   `node_modules/(?:\.bin|@?jest[\w-]*|@?vitest|mocha|ava|chai|expect)/`,
		PackageDirs:  `node_modules`,
		Interpreters: `node|deno|bun`,
		Fetching:     `https?\.get|fetch`,
		Installers: map[string][]string{
			"npm": {"install", "i", "add", "pack", "diff"}, "pnpm": {"install", "i", "add"},
			"yarn": {"add"}, "bun": {"add", "install"},
		},
		Registries:  `npmjs|yarnpkg|unpkg|jsdelivr`,
		PackagePath: `/-/|\.tgz$`,
		RepoAffix:   `^node-|-js$`,
	}
}
