package layout

import (
	"path"
	"regexp"
	"slices"
)

// Folder names that mean the same in every language.
var (
	// testData holds only what tests use, whatever a file in it looks like.
	testData    = []string{"testdata", "test_data", "test-data", "__tests__", "__snapshots__", "__fixtures__", "__mocks__"}
	testSuites  = []string{"tests", "unittests", "unit_tests", "integration_tests", "functional_tests", "e2e"}
	testHelpers = []string{"testutil", "testutils", "testhelper", "testhelpers", "test_helpers", "testsupport", "testfixtures"}
	docFolders  = []string{"doc", "docs", "documentation"}
	newsFolders = []string{"changelog", "changelogs", "changelog.d", "changes", "news", "news.d", "newsfragments", "releasenotes", ".changeset", ".changes"}
	ciFolders   = []string{".github", ".gitlab", ".circleci", ".ci", ".buildkite", ".azure-pipelines", ".devcontainer", ".vscode", ".idea"}
)

var (
	snapshotExtensions = []string{".snap", ".golden", ".ambr"}
	proseExtensions    = []string{".md", ".mdx", ".markdown", ".rst", ".adoc"}
	// projectText has no extension of code, so that history.c is source.
	projectText = regexp.MustCompile(`^(readme|changelog|changes|history|news|authors|contributors|contributing|maintainers|` +
		`codeowners|licen[cs]e|unlicense|copying|notice|thanks|todo)([-_][a-z0-9]+)*(\.txt)?$`)
	// otherTest is how the languages without a toolchain name their tests.
	otherTest = regexp.MustCompile(`^test_.*\.(c|cc|cpp|rb|sh|lua)$|_(test|unittest|spec)\.(c|cc|cpp|rb|sh|lua|exs|dart|zig)$|\.bats$`)
	// Dotfiles are settings for tools, and so are these.
	settings = []string{
		".*", "makefile", "dockerfile", "dockerfile.*", "docker-compose*.{yml,yaml}", "jenkinsfile", "azure-pipelines.yml",
		"appveyor.yml", "codecov.yml", "mkdocs.yml", "renovate.json", "citation.cff", "*.lock",
		"package.json", "package-lock.json", "pnpm-lock.yaml",
	}
)

// common judges a file that is no known language's code: data, prose, settings,
// or code such as C that the project builds.
func common(f file) Role {
	extension := path.Ext(f.name)
	switch {
	case f.underTop(ciFolders...), f.underTop(docFolders...):
		return Other
	case f.under(testSuites...), f.under(testHelpers...), f.under("test", "fixtures"), f.underTop("testing", "snapshots", "spec", "t"),
		otherTest.MatchString(f.name),
		slices.Contains(snapshotExtensions, extension):
		return Test
	case f.underTop(newsFolders...), f.underTop("requirements"), slices.Contains(proseExtensions, extension),
		projectText.MatchString(f.name), isManifest(f):
		return Other
	}
	return Source
}

func isManifest(f file) bool {
	return matches(settings, f.name) ||
		slices.ContainsFunc(languages, func(l conventions) bool { return matches(l.manifests, f.name) })
}

var changelogName = regexp.MustCompile(`^(changelog|changes|history|news|release[-_]?notes|whatsnew)([-_.][\w.-]+)?$`)

// IsChangelog reports whether a path is a changelog, or an entry for one.
func IsChangelog(name string) bool {
	f := parse(name)
	extension := path.Ext(f.name)
	isText := extension == "" || extension == ".txt" || slices.Contains(proseExtensions, extension)
	return !f.under(testSuites...) && !f.under(testData...) && !f.under("vendor") &&
		(f.underTop(newsFolders...) || isText && (f.under(newsFolders...) || f.under("whatsnew", "releases") || changelogName.MatchString(f.name)))
}
