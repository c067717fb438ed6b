package setup

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/fixmine/fixmine/task"
)

func TestEveryTouchedProjectIsFound(t *testing.T) {
	const script = `{"scripts": {"test": "node --test"}}`
	for name, c := range map[string]struct {
		manifests map[string]string
		files     string
		recipe    task.Recipe
		want      string
	}{
		"a Maven module is its root's": {
			manifests: map[string]string{"pom.xml": "<project><modules><module>a</module></modules></project>", "a/pom.xml": "<project/>"},
			files:     "a/src/test/java/ATest.java src/main/java/B.java",
			want:      "java:.",
		},
		"a Maven build that the root does not list": {
			manifests: map[string]string{"pom.xml": "<project/>", "a/pom.xml": "<project/>"},
			files:     "src/test/java/ATest.java a/src/test/java/ATest.java",
			want:      "java:. java:a",
		},
		"a Gradle build with settings of its own": {
			manifests: map[string]string{"settings.gradle": "", "a/build.gradle": "", "b/settings.gradle": ""},
			files:     "a/src/test/java/ATest.java b/src/test/java/ATest.java",
			want:      "java:. java:b",
		},
		"a crate that the workspace excludes": {
			manifests: map[string]string{"Cargo.toml": "[workspace]\nexclude = ['b']", "a/Cargo.toml": "", "b/Cargo.toml": ""},
			files:     "a/tests/a.rs b/tests/b.rs",
			want:      "rust:. rust:b",
		},
		"a crate that is a fixture": {
			manifests: map[string]string{"Cargo.toml": "", "tests/ui/Cargo.toml": ""},
			files:     "tests/a.rs tests/ui/src/lib.rs",
			want:      "rust:.",
		},
		"a package without tests": {
			manifests: map[string]string{"a/package.json": script, "b/package.json": script},
			files:     "a/a.test.js b/b.js",
			want:      "javascript:a",
		},
		"commands are for the language that they name": {
			manifests: map[string]string{"a/package.json": script, "b/setup.py": "", "c/setup.py": ""},
			files:     "a/a.test.js b/tests/test_b.py c/tests/test_c.py",
			recipe:    task.Recipe{Test: "python -m pytest -x"},
			want:      "javascript:a(detected) python:b python:c",
		},
	} {
		tree := fstest.MapFS{}
		for file, text := range c.manifests {
			tree[file] = &fstest.MapFile{Data: []byte(text)}
		}
		for file := range strings.FieldsSeq(c.files) {
			tree[file] = &fstest.MapFile{}
		}
		projects, err := Change{Fix: tree, Files: strings.Fields(c.files), Recipe: c.recipe}.Projects()
		if got := spellProjects(projects); err != nil || got != c.want {
			t.Errorf("%s: got %q, %v, want %q", name, got, err, c.want)
		}
	}
}

func TestARecordOfOneProjectForEachLanguageIsRead(t *testing.T) {
	recorded := task.Environment{
		Language: "rust+javascript", ToolchainVersion: "1.80.0+20.1.0", Folders: map[string]string{"javascript": "web"},
	}
	projects, err := Change{Recorded: recorded}.Projects()
	if got := spellProjects(projects); err != nil || got != "rust:. javascript:web" || projects[1].version != "20.1.0" {
		t.Errorf("got %+v, %v", projects, err)
	}
}

func spellProjects(projects []Project) string {
	var words []string
	for _, p := range projects {
		word := p.Name() + ":" + p.Dir
		if p.detected {
			word += "(detected)"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func TestAChangeThatTouchesNoProjectFallsBack(t *testing.T) {
	tree := fstest.MapFS{
		"go.mod":           {Data: []byte("module a\n")},
		"web/package.json": {Data: []byte(`{"scripts": {"test": "node --test"}}`)},
	}
	for name, c := range map[string]struct {
		change Change
		want   string
	}{
		"the project around a fixture": {Change{Fix: tree, Files: []string{"web/test/data.json"}}, "javascript:web"},
		"the project at the root":      {Change{Fix: tree}, "go:."},
		"the config's own runner":      {Change{Fix: tree, Recipe: task.Recipe{Report: "stdout"}}, "other:."},
		"the config's language":        {Change{Fix: tree, Recipe: task.Recipe{Language: "php"}}, "php:."},
		"a script without a manifest":  {Change{Fix: fstest.MapFS{}, Files: []string{"test_a.py"}}, "python:."},
		"nothing known":                {Change{Fix: fstest.MapFS{}, Files: []string{"a.zig"}}, ""},
		"an unknown language":          {Change{Fix: tree, Recipe: task.Recipe{Language: "zig"}}, ""},
		"a record that leaves the tree": {
			Change{Recorded: task.Environment{Language: "go", Folders: map[string]string{"go": "../up"}}}, "",
		},
	} {
		projects, err := c.change.Projects()
		if got := spellProjects(projects); got != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%s: got %q, %v, want %q", name, got, err, c.want)
		}
	}
}
