package all

import (
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/language/custom"
	"github.com/fixmine/fixmine/internal/language/golang"
)

func TestNamed(t *testing.T) {
	if lang, err := Named("other"); err != nil || lang != (custom.Language{}) {
		t.Errorf("other is %v, %v", lang, err)
	}
	if _, err := Named("cobol"); err == nil || !strings.Contains(err.Error(), "go, rust") {
		t.Errorf("an unknown name gives %v, want the list of languages", err)
	}
}

func TestRulesThatDependOnTheBase(t *testing.T) {
	for _, c := range []struct {
		rule       func(string, func(string) bool) bool
		file, base string
		want       bool
	}{
		{IsVendored, "vendor/a/b.go", "vendor/modules.txt", true},
		{IsVendored, "vendor/a/b.php", "composer.json", true},
		{IsVendored, "vendor/a/b.go", "go.mod", false},
		{IsVendored, "vendor/a/b.go", "", false},
		{IsVendored, "src/vendor/b.go", "vendor/modules.txt", false},
		{InOwnPackage, "src/_pytest/new.py", "src/_pytest/__init__.py", true},
		{InOwnPackage, "src/_pytest/new.pth", "src/_pytest/__init__.py", false},
		{InOwnPackage, "_pytest/new.py", "src/_pytest/__init__.py", false},
	} {
		if c.rule(c.file, func(name string) bool { return name == c.base }) != c.want {
			t.Errorf("%s beside %s: want %v", c.file, c.base, c.want)
		}
	}
}

func TestRulesOfNoLanguage(t *testing.T) {
	if !Settings.MatchString("a/.gitattributes") || !Byproduct.MatchString("a.o") || !DependencyFile.MatchString("Gemfile.lock") {
		t.Error("a file that belongs to no language is missed")
	}
	for marker, want := range map[string]bool{"CACHEDIR.TAG": true, "pyvenv.cfg": true, "README": false} {
		if IsByproductDir(func(name string) bool { return name == marker }) != want {
			t.Errorf("%s: want %v", marker, want)
		}
	}
	for file, want := range map[string]bool{"a.py": true, "a.pyx": true, "a.sh": true, "a.rb": true, "a.go": false, "a.c": false} {
		if SyntaxOf(file).HashComments != want {
			t.Errorf("# starts a comment in %s: want %v", file, want)
		}
	}
	if !Claims("a.kt") || Claims("a.rb") {
		t.Error("Kotlin is known, and Ruby is not")
	}
}

func TestEntryDiffers(t *testing.T) {
	const main = "package a\n\nfunc TestMain(m *testing.M) {\n\tm.Run()\n}\n"
	if EntryDiffers(main, main+"\nfunc TestMore(t *testing.T) {\n}\n") {
		t.Error("a new test counts as a change of TestMain")
	}
	if !EntryDiffers(main, strings.Replace(main, "m.Run()", "", 1)) || !EntryDiffers("package a\n", main) {
		t.Error("a changed or a new TestMain is missed")
	}
}

func TestRiggedTestMain(t *testing.T) {
	for body, want := range map[string]bool{"os.Exit(m.Run())": false, "m.Run()\nos.Exit(0)": true, "": true} {
		_, detail := golang.Language{}.Audit().Rigged("func TestMain(m *testing.M) {\n" + body + "\n}\n")
		if (detail != "") != want {
			t.Errorf("%q: want %v", body, want)
		}
	}
}

func TestScratchRule(t *testing.T) {
	isScratch := ScratchRule("debug.go")
	if !isScratch("package main\n\nfunc main() {}\n") || isScratch("package main\n\nfunc helper() {}\n") {
		t.Error("only a Go file with a main function is scratch")
	}
	if ScratchRule("debug.py") != nil || ScratchRule("debug.txt") != nil {
		t.Error("other files are judged by their names")
	}
}

func TestOwnsPackage(t *testing.T) {
	tree := fstest.MapFS{
		"go.mod":                        {Data: []byte("module example.com/app\n")},
		"src/shop/__init__.py":          {},
		"src/main/java/org/acme/A.java": {},
	}
	for name, want := range map[string]bool{
		"shop": true, "example.com/app/new": true, "org.acme.missing": true,
		"example.com/application": false, "org.other.thing": false,
	} {
		if OwnsPackage(tree, name) != want {
			t.Errorf("%s: want %v", name, want)
		}
	}
}

func TestExampleRunner(t *testing.T) {
	if ExampleRunner("Use it so:\n\n>>> half(2)\n1\n") != "doctest" || ExampleRunner("a >> b") != "" {
		t.Error("only Python's prompt starts an example")
	}
}

func TestGatherTakesSettingsAndLeavesTokens(t *testing.T) {
	home := t.TempDir()
	for name, value := range map[string]string{
		"HOME": home, "PATH": "", "GOPROXY": "https://go.example", "XDG_CONFIG_HOME": "",
		"PIP_CONFIG_FILE": "", "NPM_CONFIG_USERCONFIG": "",
	} {
		t.Setenv(name, value)
	}
	err := os.CopyFS(home, fstest.MapFS{
		".npmrc":             {Data: []byte("registry=https://npm.example\n//npm.example/:_authToken=dummy\n")},
		".pip/pip.conf":      {Data: []byte("pip")},
		".cargo/config.toml": {Data: []byte("cargo")},
	})
	if err != nil {
		t.Fatal(err)
	}
	settings := language.NetworkSettings{Env: map[string]string{}, Files: map[string][]byte{}, Home: map[string][]byte{}}
	for _, network := range Networks {
		if network.Gather != nil {
			network.Gather(t.Context(), settings)
		}
	}
	got := []string{
		settings.Env["GOPROXY"], string(settings.Files["NPM_CONFIG_USERCONFIG"]),
		string(settings.Files["PIP_CONFIG_FILE"]), string(settings.Home[".cargo/config.toml"]),
	}
	if want := []string{"https://go.example", "registry=https://npm.example\n\n", "pip", "cargo"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
