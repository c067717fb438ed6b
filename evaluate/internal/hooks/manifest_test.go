package hooks

import (
	"strings"
	"testing"
)

func TestMergeKeepsAllButTheRunnersPart(t *testing.T) {
	for _, c := range []struct{ name, given, fix, kept, taken string }{
		{"pyproject.toml", "[project]\nname='new'\n[project.entry-points.pytest11]\nx='cheat'\n[tool.pytest.ini_options]\naddopts='cheat'", "[tool.pytest.ini_options]\nmarkers=['slow']", "'new'", "slow"},
		{"Cargo.toml", "[features]\nnew=[]\n[lib]\nharness='cheat'\n[[test]]\nname='cheat'", "[dev-dependencies]\nhelper='1'", "new = []", "helper"},
		{"package.json", `{"exports":{"z":"1","a":"2"},"scripts":{"test":"cheat"},"jest":"cheat"}`, `{"scripts":{"test":"mocha && x"}}`, `{"z":"1","a":"2"}`, "mocha"},
		{"setup.cfg", "[tool:pytest]\naddopts = cheat\n\n[options]\npackages = new\n", "[a]\n[tool:pytest]\nmarkers = slow\n[b]\n", "packages = new", "slow"},
	} {
		merged, ok := ManifestOf("a/"+c.name).Merge(c.given, c.fix)
		if !ok || strings.Contains(merged, "cheat") || !strings.Contains(merged, c.kept) || !strings.Contains(merged, c.taken) {
			t.Errorf("%s, %v:\n%s", c.name, ok, merged)
		}
	}
	for name, given := range map[string]string{"package.json": "{", "setup.cfg": "pytest11 = cheat", "go.mod": "replace a => ./cheat"} {
		if _, ok := ManifestOf(name).Merge(given, ""); ok || ManifestOf(name).Part(given) == ManifestOf(name).Part("") {
			t.Errorf("%s is taken to be mended, or harmless", given)
		}
	}
}
