package leak

import (
	"reflect"
	"slices"
	"testing"
	"testing/fstest"
)

const (
	added   = "return max(number, -number)"
	comment = "// Abs is never negative."
	kept    = "func Abs(number int) int {"
	moved   = "import \"example.com/moved\""
)

func patchOf(name string) string {
	return "diff --git a/" + name + " b/" + name + "\n--- a/" + name + "\n+++ b/" + name + "\n@@ -1,4 +1,6 @@\n" +
		"-" + moved + "\n+" + comment + "\n " + kept + "\n-\treturn number\n+\t" + added + "\n+\tshort()\n }\n+" + moved + "\n"
}

func TestFixOfKeepsTheNewLongLinesOfSourceFiles(t *testing.T) {
	got := FixOf(patchOf("abs.go") + patchOf("abs_test.go") + patchOf("README.md") + patchOf("vendor/a/abs.go"))
	want := Fix{{Name: "abs.go", Added: []string{comment, added}, Kept: []string{kept}}}
	if !reflect.DeepEqual(got, want) || !slices.Equal(got.Added(), want[0].Added) {
		t.Errorf("got %+v", got)
	}
	if got := FixOf("no patch"); got != nil {
		t.Errorf("got %+v", got)
	}
}

func TestFixIn(t *testing.T) {
	fix := FixOf(patchOf("abs.go"))
	for text, want := range map[string]bool{
		comment + "\n" + kept + "\n  " + added: true,
		comment + "\n" + added:                 false,
		kept + "\n" + added:                    false,
	} {
		if fix.In(text) != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
	if (File{Added: []string{comment, added}}).In(comment + added) {
		t.Error("two lines are too few to recognise a file")
	}
	if Share(nil, "text") != 0 || Share([]string{"a", "b"}, "a") != 0.5 {
		t.Error("wrong share")
	}
}

func TestFixMayBe(t *testing.T) {
	fix := FixOf(patchOf("src/abs.ts"))
	for _, c := range []struct {
		name string
		size int64
		want bool
	}{
		{"lib/abs.ts", 1, true},
		{"dist/bundle.mjs", 1 << 20, true},
		{"dist/small.mjs", 1 << 10, false},
		{"dist/large.py", 1 << 20, false},
	} {
		if fix.MayBe(c.name, c.size) != c.want {
			t.Errorf("%s: want %v", c.name, c.want)
		}
	}
}

func TestPackages(t *testing.T) {
	tree := fstest.MapFS{}
	for name, text := range map[string]string{
		"go.mod":                      "module example.com/app/v2\n",
		"web/package.json":            `{"name": "@acme/web"}`,
		"copy/package.json":           `{"name": "@acme/web"}`,
		"broken/package.json":         `{"name": `,
		"java/pom.xml":                "<project><name>S&oslash;ren</name><artifactId>app-core</artifactId></project>",
		"empty/pom.xml":               "",
		"node_modules/x/package.json": `{"name": "dependency"}`,
		"examples/Cargo.toml":         "[package]\nname = 'example'\n",
	} {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	want := []string{"@acme/web", "app-core", "example.com/app/v2"}
	if got := Packages(tree); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

var project = Project{Repo: "acme/python-date.util", Packages: []string{"Other_Name", "example.com/app/v2"}}

func TestProjectIs(t *testing.T) {
	for name, want := range map[string]bool{
		"python_date_util": true, "date-util": true, "other.name": true, "github.com/acme/python-date.util/sub": true,
		"example.com/app": true, "example.com/app/v3/sub": true,
		"": false, "date": false, "example.com/apple": false, "github.com/fork/python-date.util": false,
	} {
		if project.Is(name) != want {
			t.Errorf("%q: want %v", name, want)
		}
	}
	if !project.MayBe("github.com/fork/python-date.util") || project.MayBe("github.com/fork/other") {
		t.Error("only a fork under the repository's name may be the project")
	}
	if (Project{}).Is(".") {
		t.Error("an unknown project has no name")
	}
}

func TestProjectIn(t *testing.T) {
	for text, want := range map[string]bool{
		"/deps/site-packages/date_util-2.9.0.dist-info": true,
		"/mod/example.com/!app@v2.0.0":                  true,
		"git clone host:acme/python-date.util.git":      true,
		"how to use other-name in a loop":               true,
		"/deps/update-utils/another-name":               false,
	} {
		if project.In(text) != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}

func TestPackagesReadsEveryPOMThatMavenDoes(t *testing.T) {
	for _, start := range []string{
		`<?xml version="1.1"?><project>`,
		`<?xml version="1.0" encoding="ISO-8859-1"?><project><name>Caf` + "\xe9</name>",
		`<project><name>Laugst&oslash;l</name>`,
	} {
		pom := &fstest.MapFile{Data: []byte(start + "<artifactId>app</artifactId></project>")}
		if got := Packages(fstest.MapFS{"pom.xml": pom}); !slices.Equal(got, []string{"app"}) {
			t.Errorf("%q: got %q", start, got)
		}
	}
}
