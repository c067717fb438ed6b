package java

import "github.com/fixmine/fixmine/internal/language"

func (Language) Audit() language.Audit {
	return language.Audit{
		TestFile:    `java`,
		Defining:    `@Test`,
		Asserting:   `\bassert`,
		Skipping:    `@Disabled|@Ignore`,
		Steering:    `skipTests|testFailureIgnore|ignoreFailures|<exclude`,
		Forging:     `surefire-reports`,
		Toolchain:   `lib/jvm`,
		PackageDirs: `repository`,
		Installers:  map[string][]string{"mvn": {"dependency:get", "dependency:copy", "dependency:unpack"}},
		Registries:  `maven`,
		PackagePath: `\.jar$`,
		RepoAffix:   `-java$`,
	}
}
