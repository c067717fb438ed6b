package custom_test

import (
	"os"
	"testing"

	"github.com/fixmine/fixmine/e2e/languages"
	"github.com/fixmine/fixmine/internal/testutil"
)

// runner is a small test runner that writes TAP, a file for each file of tests.
const runner = `mkdir -p out; . ./size.sh
for file in tests/*.sh; do
	report=out/$(basename "$file" .sh).tap
	names=$(grep -o '^test_[a-z]*' "$file" | while read -r name; do [ -z "$FIXMINE_TESTS" ] || grep -qxF "$report::$name" "$FIXMINE_TESTS" && echo "$name"; done)
	(. "./$file"; set -- $names; echo "1..$#"
	for name; do "$name"; case $? in 0) echo "ok - $name";; 77) echo "ok - $name # SKIP";; *) echo "not ok - $name";; esac; done) >"$report"
done`

func TestScenarios(t *testing.T) {
	testutil.NeedProgram(t, "tar")
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("REGISTRY_TOKEN", "dummy-token")
	if err := os.WriteFile(home+"/.netrc", []byte("password=dummy-password"), 0o600); err != nil {
		t.Fatal(err)
	}
	languages.Conform(t, languages.Fill(t, "testdata/*.txtar", "{{runner}}", runner))
}
