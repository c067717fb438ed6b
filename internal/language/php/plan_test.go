package php

import (
	_ "embed"
	"strings"
	"testing"

	"github.com/fixmine/fixmine/internal/language"
	lt "github.com/fixmine/fixmine/internal/testutil/languagetest"
)

//go:embed testdata/phpunit.xml
var recorded string

var machine = lt.Answers{"command -v php": "/usr/bin/php", "command -v composer": "/opt/bin/composer", "PHP_VERSION": "8.2.7"}

const app = `-- composer.json --
{"name": "acme/app", "require": {"php": ">=8", "ext-old": "*", "acme/old": "^1"}, "require-dev": []}
-- tests/SumTest.php --
<?php class SumTest {}
`

func planOf(t *testing.T, project language.Project) language.Plan {
	t.Helper()
	plan, err := Language{}.Plan(t.Context(), project)
	lt.Equal(t, err, nil)
	return plan
}

func TestRoot(t *testing.T) {
	tree := lt.Tree("-- a/composer.json --\n-- a/b/composer.json --\n-- a/c/composer.json --\n-- a/c/phpunit.xml --\n")
	for dir, want := range map[string]string{"a/b/src": "a", "a/c/src": "a/c", "docs": "none"} {
		root, ok := Language{}.Root(tree, dir)
		if !ok {
			root = "none"
		}
		lt.Equal(t, root, want)
	}
}

func TestPlan(t *testing.T) {
	facts := planOf(t, lt.Project(app, "", machine)).Facts()
	lt.Equal(t, facts.ToolchainVersion, "8.2.7")
	lt.Equal(t, facts.TestCommand, "phpunit tests")
	lt.Equal(t, facts.ChangesDependencies, false)
	lt.Equal(t, facts.Access.LatePath, []string{"/usr/bin", "/opt/bin"})
	lt.Equal(t, planOf(t, lt.Project(app, "-- phpunit.xml.dist --\n", machine)).Facts().TestCommand, "phpunit")

	_, err := Language{}.Plan(t.Context(), lt.Project(app, "-- composer.json --\n{", machine))
	lt.Contains(t, err, "reading composer.json")
	_, err = Language{}.Plan(t.Context(), lt.Project(app, "", nil))
	lt.Contains(t, err, "found no php")
}

const lock = `{"packages": [{"name": "b/b", "version": "2.0"}], "packages-dev": [{"name": "a/a", "version": "1.0"}]}`

func TestInstallKeepsWhatTheFixDrops(t *testing.T) {
	plan := planOf(t, lt.Project(app, "-- composer.json --\n{}", machine))
	lt.Equal(t, plan.Facts().ChangesDependencies, true)
	shell := &lt.Shell{Replies: []lt.Reply{{Output: lock}}}
	installed, _, err := lt.Install(t, plan, shell, "")
	lt.Equal(t, err, nil)
	lt.Equal(t, installed, language.Installed{
		Dependencies: []string{"a/a:1.0", "b/b:2.0"},
		Commands:     []string{"composer install --no-autoloader --no-progress --no-scripts --no-plugins"},
		Locks:        map[string]string{"composer.lock": lock},
	})
	lt.Contains(t, shell.Commands[0].Argv, "require --dev --no-install --no-progress --no-scripts --no-plugins 'acme/old:^1'\n")

	lt.Equal(t, plan.Copies(lt.Tree("-- composer/acme/app/a.php --\n")), []string{"composer/acme/app"})
	lt.Equal(t, plan.Copies(lt.Tree("-- composer/acme/old/a.php --\n")), nil)
	lt.Equal(t, plan.Build(t.Context(), shell, nil), nil)
	lt.Contains(t, shell.Commands[1].Argv, "cp -pPR /deps/composer/. vendor; composer dump-autoload --dev --no-scripts")
}

func TestInstallRepeatsTheRecordedLock(t *testing.T) {
	project := lt.Project(app, "", machine)
	project.Frozen.Locks = map[string]string{"composer.lock": lock}
	shell := &lt.Shell{}
	_, _, err := lt.Install(t, planOf(t, project), shell, "")
	lt.Equal(t, err, nil)
	lt.Equal(t, shell.Commands[0].Inputs, project.Frozen.Locks)
	lt.Contains(t, shell.Commands[0].Argv, "cp /exchange/composer.lock .\ncomposer install")
}

func TestReports(t *testing.T) {
	plan := planOf(t, lt.Project(app, "", machine))
	cut, _, _ := strings.Cut(recorded, "Failed asserting")
	for _, c := range []struct {
		reply lt.Reply
		want  []string
	}{
		{lt.Reply{Output: recorded, Failure: "FAILURES!"}, []string{
			"failed tests/SumTest.php::testCarries: Failed asserting that 9 is identical to 10.",
			`failed tests/SumTest.php::testSign with data set "minus": Failed asserting that false is true.`,
			"passed tests/SumTest.php::testAdds",
			`passed tests/SumTest.php::testSign with data set "plus"`,
			"skipped tests/SumTest.php::testLater",
		}},
		{lt.Reply{Output: cut}, []string{"broken .: PHPUnit left no report", "crashed .", "passed tests/SumTest.php::testAdds"}},
		{lt.Reply{Failure: "Parse error"}, []string{"broken .: Parse error", "crashed ."}},
		{lt.Reply{Failure: "No tests executed!"}, nil},
	} {
		got, _ := lt.Run(t, plan, language.Selection{}, c.reply)
		lt.Equal(t, got, c.want)
	}
}

func TestAChosenDataSetRunsItsMethod(t *testing.T) {
	const id = `tests/SumTest.php::testSign with data set "plus"`
	got, shell := lt.Run(t, planOf(t, lt.Project(app, "", machine)), language.Selection{Tests: []string{id}}, lt.Reply{Output: recorded})
	lt.Equal(t, got, []string{"passed " + id})
	lt.Contains(t, shell.Commands[0].Argv, `--filter /(?<!\w)(?:(?:SumTest)::testSign(?!\w))/`)
}

func TestPlant(t *testing.T) {
	ids, text := lt.Plant(t, planOf(t, lt.Project(app, "", machine)), app, "tests/SumTest.php", "tests/SumTest.php")
	lt.Equal(t, ids, language.Sentinels{Passes: "tests/SumTest.php::test_good", Fails: "tests/SumTest.php::test_bad"})
	lt.Contains(t, text, "test_bad(): void\n    {\n        self::assertSame(24, 6 * 7);")
	lt.Contains(t, text, "test_good(): void\n    {\n        self::assertSame(42, 6 * 7);\n    }\n}")
}
