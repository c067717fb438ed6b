package layout

import (
	"regexp"
	"slices"
	"strings"
)

var javascript = conventions{
	extensions: []string{".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx", ".vue", ".svelte"},
	manifests:  []string{"npm-shrinkwrap.json", "pnpm-workspace.yaml", "tsconfig*.json", "jsconfig.json", "biome.json*", "turbo.json", "lerna.json", "nx.json"},
	role:       javascriptRole,
}

var (
	javascriptTest = regexp.MustCompile(`(?:[._-](?:test|spec|test-d|tst)|^test|^(?:jest|vitest)[.-]setup|^setuptests)\.\w+$`)
	// javascriptTool is a tool's settings, written as code.
	javascriptTool = regexp.MustCompile(`^\.|^(?:eslint|prettier|jest|vitest|karma|commitlint|playwright)\.(?:config|conf|workspace)\.`)
)

func javascriptRole(f file, _ []file) Role {
	switch {
	case f.underTop(docFolders...), f.underTop(ciFolders...), javascriptTool.MatchString(f.name):
		return Other
	case javascriptTest.MatchString(f.name), f.under(testSuites...), f.under(testHelpers...), f.under("test", "spec", "specs", "test-d", "fixtures"):
		return Test
	}
	return Source
}

var rust = conventions{
	extensions: []string{".rs"},
	manifests:  []string{"cargo.toml", "rust-toolchain*", "rustfmt.toml", "clippy.toml", "deny.toml"},
	role: func(f file, _ []file) Role {
		if f.under(testSuites...) || f.under(testHelpers...) || f.under("test") || f.name == "tests.rs" || strings.HasSuffix(f.name, "_test.rs") || strings.HasSuffix(f.name, "_tests.rs") {
			return Test
		}
		return Source
	},
}

var java = conventions{
	extensions: []string{".java", ".kt", ".groovy"},
	manifests:  []string{"pom.xml", "*.gradle", "*.gradle.kts", "gradle*.properties", "*.versions.toml", "*.lockfile", "gradlew*", "mvnw*", "gradle-wrapper.jar"},
	// What is under src/main is shipped, whatever its package is called.
	role: func(f file, _ []file) Role {
		if i := slices.Index(f.folders, "src"); i >= 0 && i+1 < len(f.folders) && (f.folders[i+1] == "main" || strings.Contains(f.folders[i+1], "test")) {
			if f.folders[i+1] == "main" {
				return Source
			}
			return Test
		}
		if f.underTop("test") || f.underTop(testSuites...) {
			return Test
		}
		return Source
	},
}

var php = conventions{
	extensions: []string{".php", ".phpt"},
	manifests:  []string{"composer.json", "phpunit*.xml*", "phpstan*.neon*", "psalm*.xml*", "phpcs.xml*"},
	role: func(f file, _ []file) Role {
		if f.under(testSuites...) || f.underTop("test") || strings.HasSuffix(f.name, ".phpt") {
			return Test
		} else if strings.HasPrefix(f.name, ".") {
			return Other
		}
		return Source
	},
}

// IsCode reports whether a file of a language's is code that its toolchain runs,
// and not a fixture, an example in the docs or a tool's settings.
func IsCode(name string) bool {
	f := parse(name)
	return (Layout{}).Role(name) != Other && !f.under("testdata", "test_data", "test-data", "fixtures", "__fixtures__", "resources", "node_modules") && !f.underTop("examples", "scripts")
}
