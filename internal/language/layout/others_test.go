package layout

import "testing"

func TestRolesInOtherLanguages(t *testing.T) {
	for want, names := range map[Role][]string{
		Test: {
			"src/a.test.ts", "test/a.js", "pkg/src/__tests__/a.tsx", "test.js", "types/a.test-d.ts", "tests/a.rs", "src/a/tests.rs",
			"core/src/test/java/A.java", "core/src/test/resources/a.json", "src/testFixtures/kotlin/A.kt", "tests/Unit/ATest.php", "spec/a_spec.rb", "src/a_test.cc",
		},
		Source: {"src/latest.js", "src/contest.ts", "src/attest.rs", "src/main/java/org/test/Test.java", "src/Testing/TestCase.php", "lib/a.rb"},
		Other:  {"package.json", "tsconfig.build.json", "vitest.config.ts", ".eslintrc.js", "Cargo.toml", "Cargo.lock", "core/pom.xml", "build.gradle.kts", "composer.json"},
	} {
		for _, name := range names {
			if got := (Layout{}).Role(name); got != want {
				t.Errorf("%s is %v, want %v", name, got, want)
			}
		}
	}
}
