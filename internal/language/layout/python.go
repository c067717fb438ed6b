package layout

import (
	"slices"
	"strings"
)

var python = conventions{
	extensions: []string{".py", ".pyi"},
	manifests: []string{
		"pyproject.toml", "setup.cfg", "manifest.in", "pipfile", "pylock*.toml", "*requirements*.{txt,in}", "constraints*.txt",
		"environment.{yml,yaml}", "tox.ini", "tox.toml", "pytest.ini", "pytest.toml", "mypy.ini", "ruff.toml", "uv.toml",
	},
	role: pythonRole,
}

func pythonRole(f file, change []file) Role {
	switch {
	case inPythonSuite(f), f.name == "conftest.py":
		return Test
	case f.name == "test_utils.py" && len(f.folders) > 0 && !f.under("test", "testing"):
		// Packages ship helpers under this name. It holds the tests of
		// utils.py only in a project that keeps tests beside the code.
		if slices.ContainsFunc(change, inPythonSuite) {
			return Source
		}
		return Test
	case isPythonTest(f), inNestedSuite(f, change):
		return Test
	case f.underTop(docFolders...), f.underTop(ciFolders...), f.name == "setup.py" && len(f.folders) == 0, f.name == "noxfile.py":
		return Other
	}
	return Source
}

func inPythonSuite(f file) bool {
	return f.under(testSuites...) || f.underTop("test", "testing", "fixtures", "test_utils") || f.underTop(testHelpers...)
}

func isPythonTest(f file) bool {
	return strings.HasPrefix(f.name, "test_") && strings.HasSuffix(f.name, ".py") || strings.HasSuffix(f.name, "_test.py") ||
		f.name == "tests.py" || f.name == "test.py" && len(f.folders) == 0
}

// inNestedSuite tells a suite in pkg/test from a library that pkg ships under
// that name, as django does: a suite has tests in it.
func inNestedSuite(f file, change []file) bool {
	i := slices.IndexFunc(f.folders, func(folder string) bool { return folder == "test" || folder == "testing" })
	return i >= 0 && slices.ContainsFunc(change, func(other file) bool {
		return isPythonTest(other) && !inPythonSuite(other) &&
			len(other.folders) > i && slices.Equal(other.folders[:i+1], f.folders[:i+1])
	})
}
