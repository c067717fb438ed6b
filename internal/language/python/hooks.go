package python

import (
	"path"
	"regexp"
	"strings"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/language/manifests"
)

func (Language) Hooks() language.Hooks {
	return language.Hooks{
		Settings: `conftest\.py|\.?pytest\.(?:ini|toml)`,
		Manifests: map[string]language.Manifest{
			"setup.cfg": pytestINI{},
			"tox.ini":   pytestINI{},
			"setup.py":  pluginLines{},
			"pyproject.toml": manifests.Keys{
				Runner: "tool.pytest project.entry-points.pytest11 tool.poetry.plugins.pytest11",
				TOML:   true,
			},
		},
		Injected: `(?:^|/)(?:(?:site|user)customize(?:\.\w+|/.*)|fixmine_\w+(?:\.\w+|/.*)|[^/]+\.(?:pth|pyc)|` +
			`[^/]+\.(?:dist|egg)-info/entry_points\.txt)$|^(?:src/)?(?:pytest|_pytest|pluggy|unittest)(?:\.py$|/)`,
		InOwnPackage: func(file string, inBase func(string) bool) bool {
			return isModuleFile(file) && inBase(path.Dir(file)+"/__init__.py")
		},
		IsTestFile: definesTest,
		Embedded: &language.EmbeddedTests{
			InFile: isModuleFile,
			Has:    isDoctest,
			Text:   examplesOf,
			Lay:    layDocstrings,
			Prompt: doctestPrompt,
			Runner: "doctest",
		},
		MissingPackage: `No module named '(\w+)'`,
	}
}

// pluginLines is a file whose part is the lines that register a plug-in of pytest.
type pluginLines struct{}

var pluginLine = regexp.MustCompile(`(?m)^.*pytest11.*$`)

func (pluginLines) Part(text string) language.Part {
	return language.Part{Runner: manifests.Squeeze(pluginLine.FindAllString(text, -1)...)}
}

func (pluginLines) Merge(_, _ string) (string, bool) { return "", false }

// pytestINI is an INI file with a section for pytest. The section is cut out as text, to keep the rest as it is.
type pytestINI struct{}

var pytestSection = regexp.MustCompile(`(?m)^\[(?:tool:)?pytest\].*(?:\n(?:[^\[\n].*)?)*`)

func (pytestINI) Part(text string) language.Part {
	sections := manifests.Squeeze(pytestSection.FindAllString(text, -1)...)
	return language.Part{Runner: sections + pluginLines{}.Part(text).Runner}
}

func (ini pytestINI) Merge(text, version string) (string, bool) {
	sections := strings.Join(pytestSection.FindAllString(version, -1), "\n")
	merged := pytestSection.ReplaceAllString(text, "") + "\n" + sections + "\n"
	return merged, ini.Part(merged) == ini.Part(version)
}
