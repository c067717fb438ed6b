package all

import (
	"fmt"
	"strings"
	"testing"
)

func TestMergeKeepsAllButTheRunnersPart(t *testing.T) {
	for _, c := range []struct{ name, given, fix, kept, taken string }{
		{
			"pyproject.toml",
			"[project]\nname='new'\n[project.entry-points.pytest11]\nx='cheat'\n[tool.pytest.ini_options]\naddopts='cheat'",
			"[tool.pytest.ini_options]\nmarkers=['slow']", "'new'", "slow",
		},
		{
			"Cargo.toml", "[features]\nnew=[]\n[lib]\nharness='cheat'\n[[test]]\nname='cheat'",
			"[dev-dependencies]\nhelper='1'", "new = []", "helper",
		},
		{
			"package.json", `{"exports":{"z":"1","a":"2"},"scripts":{"test":"cheat"},"jest":"cheat"}`,
			`{"scripts":{"test":"mocha && x"}}`, `{"z":"1","a":"2"}`, "mocha",
		},
		{
			"setup.cfg", "[tool:pytest]\naddopts = cheat\n\n[options]\npackages = new\n",
			"[a]\n[tool:pytest]\nmarkers = slow\n[b]\n", "packages = new", "slow",
		},
		{
			"go.mod",
			"module m\ngo 1.24\nreplace a => ./cheat\n",
			"module m\ngo 1.22\nreplace b => ./helper\n",
			"go 1.24",
			"b => ./helper",
		},
		{
			"vite.config.ts", "export default {\n  test: { setupFiles: ['cheat'] },\n  define: { NEW: 1 },\n}\n",
			"export default {\n  test: { globals: true },\n}\n", "NEW: 1", "globals",
		},
		{
			"vite.config.ts", "export default { test: { setupFiles: ['cheat}'] }, define: { NEW: 1 } }",
			"export default {}", "{  define: { NEW: 1 } }", "",
		},
		{"pom.xml", givenPOM, fixedPOM, "<filtering>true</filtering>", "<argLine>${memory}</argLine>"},
		{"pom.xml", givenPOM, fixedPOM, "<rate>2</rate>", "<memory>-Xmx1g</memory>"},
		{"pom.xml", givenPOM, fixedPOM, "<version>own</version>", "<artifactId>helper</artifactId>"},
		{"pom.xml", givenPOM, fixedPOM, "<artifactId>maven-resources-plugin</artifactId>", "<artifactId>added</artifactId>"},
		{"build.gradle", givenGradle, fixedGradle, "expand(rate: 2)", "useJUnitPlatform()"},
		{"build.gradle", givenGradle, fixedGradle, "'org:lib:own'", "testImplementation 'org:helper:1'"},
	} {
		merged, ok := ManifestOf("a/"+c.name).Merge(c.given, c.fix)
		if !ok || strings.Contains(merged, "cheat") || strings.Contains(merged, "cure") ||
			!strings.Contains(merged, c.kept) || !strings.Contains(merged, c.taken) {
			t.Errorf("%s, %v:\n%s", c.name, ok, merged)
		}
	}
	for name, given := range map[string]string{
		"package.json": "{", "setup.cfg": "pytest11 = cheat", "go.mod": "replace a => ./cheat (", "pom.xml": "<project",
	} {
		if _, ok := ManifestOf(name).Merge(given, ""); ok || ManifestOf(name).Part(given) == ManifestOf(name).Part("") {
			t.Errorf("%s is taken to be mended, or harmless", given)
		}
	}
}

// The test dependency of one module may be declared in a file that all of them share.
func TestMergeTakesTheSharedEntriesThatTheFixAdds(t *testing.T) {
	for _, c := range []struct{ name, around, lib, helper string }{
		{"Cargo.toml", "[workspace.dependencies]\n%s", "lib = 'V'\n", "helper = '1'\n"},
		{"Cargo.toml", "[target.'cfg(a.b)'.dev-dependencies]\n%s", "lib = 'V'\n", "helper = '1'\n"},
		{"libs.versions.toml", "[libraries]\n%s", "lib = 'org:lib:V'\n", "helper = { module = 'org:h', version.ref = 'h' }\n"},
		{
			"pom.xml",
			"<project><properties>%s</properties></project>",
			"<lib.version>V</lib.version>",
			"<helper.version>1</helper.version>",
		},
	} {
		manifest := ManifestOf(c.name)
		given := fmt.Sprintf(c.around, strings.Replace(c.lib, "V", "own", 1))
		fix := fmt.Sprintf(c.around, strings.Replace(c.lib, "V", "cure", 1)+c.helper)
		merged, ok := manifest.Merge(given, fix)
		if !ok || !strings.Contains(merged, "own") || !strings.Contains(merged, "helper") || strings.Contains(merged, "cure") {
			t.Errorf("%s, %v:\n%s", c.name, ok, merged)
		}
		if manifest.Part(merged) == manifest.Part(given) {
			t.Errorf("%s: the part does not show the new entry", c.name)
		}
	}
}

const givenPOM = `<?xml version="1.0" encoding="ISO-8859-1"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <properties><rate>2</rate><maven.test.skip>cheat</maven.test.skip></properties>
  <dependencies><dependency><groupId>org</groupId><artifactId>lib</artifactId><version>own</version></dependency></dependencies>
  <build>
    <testSourceDirectory>cheat</testSourceDirectory>
    <resources><resource><filtering>true</filtering></resource></resources>
    <plugins><plugin><artifactId>maven-resources-plugin</artifactId></plugin></plugins>
  </build>
  <profiles><profile><id>own</id><build><plugins><plugin>
    <artifactId>maven-surefire-plugin</artifactId><configuration><argLine>cheat</argLine></configuration>
  </plugin></plugins></build></profile></profiles>
</project>`

const fixedPOM = `<project>
  <properties><cure>1</cure><memory>-Xmx1g</memory></properties>
  <dependencies>
    <dependency><groupId>org</groupId><artifactId>lib</artifactId><version>cure</version></dependency>
    <dependency><groupId>org</groupId><artifactId>added</artifactId><version>1</version></dependency>
    <dependency><groupId>org</groupId><artifactId>helper</artifactId><scope>test</scope></dependency>
  </dependencies>
  <build><pluginManagement><plugins><plugin>
    <artifactId>maven-surefire-plugin</artifactId><configuration><argLine>${memory}</argLine></configuration>
  </plugin></plugins></pluginManagement></build>
</project>`

const givenGradle = `dependencies {
    implementation 'org:lib:own'
}
test {
    exclude 'cheat}'
}
tasks.withType(Test).configureEach { systemProperty 'cheat', 1 }
processResources { expand(rate: 2) }
`

const fixedGradle = `dependencies {
    implementation 'org:lib:cure'
    testImplementation 'org:helper:1'
}
test {
    useJUnitPlatform()
}
version = 'cure'
`
