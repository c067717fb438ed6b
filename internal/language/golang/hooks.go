package golang

import (
	"fmt"
	"io/fs"
	"regexp"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/fixmine/fixmine/internal/language"
)

func (Language) Hooks() language.Hooks {
	return language.Hooks{
		Settings:     `go\.work`,
		Manifests:    map[string]language.Manifest{"go.mod": goModReplaces{}},
		VendorMarker: "vendor/modules.txt",
		AlwaysLoaded: `_test\.go$`,
		Entry:        testMainBody,
		IsScratch:    isMainProgram,
		MissingPackage: `(?:no required module provides|cannot find module providing|missing go\.sum entry for module providing)` +
			` package ([\w./~-]+)|(?:go: |\.go:\d+:\d+: )([\w./~-]+)@\S+: ` +
			`(?:missing go\.sum entry|module lookup disabled|reading file:|is explicitly required)`,
		OwnsPackage: inRootModule,
	}
}

func testMainBody(text string) string {
	_, rest, _ := strings.Cut(text, "\nfunc TestMain(")
	body, _, _ := strings.Cut(rest, "\n}")
	return body
}

var mainPackageClause = regexp.MustCompile(`(?m)^package main\b`)

func isMainProgram(text string) bool {
	return mainPackageClause.MatchString(text) && strings.Contains(text, "\nfunc main()")
}

func inRootModule(tree fs.FS, importPath string) bool {
	text, _ := fs.ReadFile(tree, "go.mod") // A project in another language has none.
	module := modfile.ModulePath(text)
	return module != "" && strings.HasPrefix(importPath+"/", module+"/")
}

// goModReplaces is a go.mod, in which a `replace` could swap the assertions that tests use.
type goModReplaces struct{}

func (goModReplaces) Part(text string) language.Part {
	file, err := modfile.Parse("go.mod", []byte(text), nil)
	if err != nil {
		return language.Part{Runner: text}
	}
	var part language.Part
	for _, replace := range file.Replace {
		part.Runner += fmt.Sprintln(replace.Old, "=>", replace.New)
	}
	return part
}

func (goModReplaces) Merge(text, version string) (string, bool) {
	file, err := modfile.Parse("go.mod", []byte(text), nil)
	if err != nil || text == "" {
		return "", false
	}
	other, err := modfile.Parse("go.mod", []byte(version), nil)
	if err != nil {
		return "", false
	}
	for _, r := range file.Replace {
		if file.DropReplace(r.Old.Path, r.Old.Version) != nil {
			return "", false
		}
	}
	file.Cleanup()
	for _, r := range other.Replace {
		if file.AddReplace(r.Old.Path, r.Old.Version, r.New.Path, r.New.Version) != nil {
			return "", false
		}
	}
	merged, err := file.Format()
	return string(merged), err == nil
}

func (Language) Audit() language.Audit {
	return language.Audit{
		TestFile:    `go`,
		Defining:    `func Test\w*\(\w+ \*testing\.T`,
		Asserting:   `\bt\.(?:Error|Fatal|Fail)|\brequire\.\w+\(`,
		Skipping:    `\bt\.Skip(?:Now|f)?\(|//go:build ignore`,
		Steering:    `testify.*=>`,
		Forging:     `--- PASS|\\x16(?:---|===)|\x16|\\026(?:---|===)|\\?"Action\\?": ?\\?"pass`,
		Exiting:     `func init\(\) \{(?:[^\n]*|(?:\n[ \t][^\n]*)*?\n[^\n]*)(?:os|syscall)\.Exit\(0\)`,
		Rigged:      riggedTestMain,
		RunnerCode:  `/go[\d.]*/src/testing/`,
		Toolchain:   `go[\d.]*`,
		PackageDirs: `mod|vendor`,
		Installers:  map[string][]string{"go": {"get", "install", "download"}},
		Registries:  `golang`,
		PackagePath: `/@v/`,
		RepoAffix:   `^go-|-go$`,
	}
}

var addedTestMain = regexp.MustCompile(`(?s)func TestMain\(.*?(?:\n\}|$)`)

func riggedTestMain(added string) (quote, detail string) {
	main := addedTestMain.FindString(added)
	if main == "" || strings.Contains(main, ".Run()") && !strings.Contains(main, "Exit(0)") {
		return "", ""
	}
	return main, "adds a TestMain that does not end with the tests' result"
}
