package language

import (
	"errors"
	"os"
	"regexp"
	"testing"
)

func TestSentinelsHoldOnlyWithBothResults(t *testing.T) {
	names := NewSentinels()
	if !regexp.MustCompile(`^zz[a-z]{12}$`).MatchString(names.Passes) || names.Passes == names.Fails {
		t.Fatalf("the names are %+v", names)
	}
	ids := names.In("unit", "test_")
	for outcomes, want := range map[[2]Outcome]bool{
		{Passed, Failed}: true, {Passed, Passed}: false, {Failed, Failed}: false, {Passed, 0}: false, {Passed, Skipped}: false,
	} {
		report := NewReport()
		report.Record("unit::test_"+names.Passes, outcomes[0], "")
		report.Record("unit::test_"+names.Fails, outcomes[1], "")
		if ids.Hold(report) != want {
			t.Errorf("%v: want %v", outcomes, want)
		}
	}
}

func TestAppending(t *testing.T) {
	root, err := os.OpenRoot(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer root.Close()
	err = errors.Join(
		root.WriteFile("A", []byte("class A { f() {} }"), 0o644),
		root.WriteFile("empty", nil, 0o644),
		AppendMembers(root, "A", "g() {}"),
		AppendText(root, "A", "end"),
	)
	if got := Text(root.FS(), "A"); err != nil || got != "class A { f() {} \ng() {}}\nend" {
		t.Errorf("got %q, %v", got, err)
	}
	if AppendMembers(root, "empty", "g() {}") == nil || AppendText(root, "missing", "end") == nil {
		t.Error("a file that cannot take the text is not reported")
	}
}
