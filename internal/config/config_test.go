package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/fixmine/fixmine/internal/testutil"
	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/task"
)

var version1 = task.Settings{
	Repo: "acme/app", Since: "2026-02", Until: "2026-06-30", Ref: "main", Branches: []string{"maintenance/*"},
	AllowEarly: true, Kind: "fix", TestGlobs: []string{"qa/**"}, SourceGlobs: []string{"testing/**"},
	Limit: 20, Repeats: 2, TimeoutSeconds: 90, InstallTimeoutSeconds: 3600,
	Limits: task.Limits{MemoryBytes: 5 << 29, Processes: 500},
	Recipe: task.Recipe{
		Language: "python", Install: []string{"pip install -r ci.txt"}, Build: []string{"make generated"},
		Test: `python -m pytest -m "not slow"`, Env: map[string]string{"PYTHON_VERSION": "3.10", "GREETING": "café"},
	},
}

func loadText(t *testing.T, text string) (task.Settings, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "fixmine.yaml")
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	loaded, err := Load(path)
	return loaded.Settings, err
}

func TestVersion1ReadsHoweverItWasSaved(t *testing.T) {
	sample, err := os.ReadFile("testdata/version1.yaml")
	if err != nil {
		t.Fatal(err)
	}
	clean := string(sample)
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(clean)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for name, text := range map[string]string{
		"clean": clean, "bom": "\ufeff" + clean, "crlf": strings.ReplaceAll(clean, "\n", "\r\n"), "utf-16": string(wide),
		"no final newline": strings.TrimSpace(clean), "document marks": "---\n" + clean + "...\n",
	} {
		got, err := loadText(t, text)
		if diff := cmp.Diff(version1, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestErrorsNameTheLineAndTheRemedy(t *testing.T) {
	for text, want := range map[string]string{
		"name: a/b\n\ninstal: make\n":      "line 3: instal: unknown key; the keys are",
		"limit: 1\nlimit: 2\n":             "line 2: limit: line 1 has this key already",
		"since: 01/02/2026\n":              "line 1: since: \"01/02/2026\" is ambiguous",
		"timeout: 90\n":                    "line 1: timeout: \"90\" is not a time limit",
		"limits:\n  memory: 512\n":         "line 2: memory: \"512\" is not a size",
		"limits:\n  ram: 1GB\n":            "line 2: ram: unknown key; the keys are disk, ",
		"limit: -1\n":                      "line 1: limit: expected a whole number",
		"test: go\u00a0test\n":             "no-break space",
		"report: out.xml\n":                "`report` needs `test`",
		"services:\n  db:\n    start: x\n": "line 2: db: a service needs `start` and `ready`",
		"packages: ['a; b']\n":             "is not a package",
		"dockerfile: missing\n":            "line 1: dockerfile: open",
		"kind: bug\n":                      "the kinds are fix, feature, other",
		"language: cobol\n":                "there is no toolchain for \"cobol\"",
		"test: [a, b]\n":                   "line 1: test: expected one value",
		"install:\n  - make\n  - 'a \"'\n": "install: item 2: not a shell command",
		"env:\n  A: 1\n  B-C: 2\n":         "line 3: B-C: a variable's name",
		"test_globs: ['[a']\n":             "is not a glob",
		"test_globs:\n  - **/qa\n":         "quotes around a value that starts with *",
		"newer: 1\nversion: 2\n":           "line 2: version: this fixmine reads configs up to version 1",
		"- a\n":                            "line 1: expected lines of the form",
		"limit: 1\n---\nlimit: 2\n":        "a second YAML document",
		strings.Repeat("# x\n", 1<<19):     "larger than 1 MiB",
	} {
		if _, err := loadText(t, text); !usage.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

func TestExamplesLoad(t *testing.T) {
	paths, _ := filepath.Glob("../../configs/*.yaml")
	if len(paths) == 0 {
		t.Fatal("found no example")
	}
	for _, path := range paths {
		if _, err := Load(path); err != nil {
			t.Error(err)
		}
	}
}

// A manifest is the repository's text, so it must not be able to set a key.
func TestStarterChangesNothing(t *testing.T) {
	testutil.CheckProperty(t, 200, func(t *rapid.T) {
		text := rapid.OneOf(rapid.String(), rapid.Just("x\ntest: evil\u2028limit: 1")).Draw(t, "text")
		starter, err := Starter(Detected{Name: "acme/app", Toolchain: "go1.26", Recipe: task.Recipe{Install: []string{text}, Test: text}})
		if err != nil {
			t.Fatal(err)
		}
		got, err := parse([]byte(starter), "")
		if diff := cmp.Diff(task.Settings{Repo: "acme/app"}, got.Settings); err != nil || diff != "" {
			t.Fatalf("%v\n%s", err, diff)
		}
	})
}

func TestAnyTextGivesSettingsOrAnErrorOfOneLine(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"env:", "install:", "limit:", "test:", " ", "  ", "\n", "- ",
		"&a ", "*a", "<<: ", "[", "]", "{", "}", "!x ", "1", "|", "---", "\t", "~"})
	testutil.CheckProperty(t, 2000, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(pieces, 0, 12).Draw(t, "pieces"), "")
		if _, err := parse([]byte(text), ""); err != nil && strings.Contains(err.Error(), "\n") {
			t.Fatalf("%q: %v", text, err)
		}
	})
}
