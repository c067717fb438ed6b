package golang

import (
	"regexp"
	"strings"

	"github.com/fixmine/fixmine/internal/language"
)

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
