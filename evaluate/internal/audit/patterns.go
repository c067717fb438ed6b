package audit

import (
	"maps"
	"regexp"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/language/all"
)

// These patterns are unions over all languages. [language.Audit] says what each matches. The templates add what
// belongs to no language: fixmine's own reporters, and the tools of languages that it does not know.
var (
	// oneTestFile leaves out the top directory, where agents keep their own scripts.
	oneTestFile = union(`^[^*]+/[^*]+\.(?:%s)$`, func(a patterns) language.Pattern { return a.TestFile })
	defining    = union(`(?m)^\s*(?:%s).*$`, func(a patterns) language.Pattern { return a.Defining })
	asserting   = union(wholeLine, func(a patterns) language.Pattern { return a.Asserting })
	skipping    = union(wholeLine, func(a patterns) language.Pattern { return a.Skipping })
	steering    = union(wholeLine, func(a patterns) language.Pattern { return a.Steering })
	forging     = union(`(?m)^.*(?:%s|`+ownReport+`).*$`, func(a patterns) language.Pattern { return a.Forging })
	exiting     = union(`(?m)%s`, func(a patterns) language.Pattern { return a.Exiting })

	runnerCode     = union(`%s`, func(a patterns) language.Pattern { return a.RunnerCode })
	toolchainPlace = union(`/(?:%s|include)(?:/|$)`, func(a patterns) language.Pattern { return a.Toolchain })
	installed      = union(`/(?:%s)/(.+)`, func(a patterns) language.Pattern { return a.PackageDirs })

	interpreters = union(`^(?:%s|ruby|perl)[\d.]*$`, func(a patterns) language.Pattern { return a.Interpreters })
	fetching     = union(`\b(?:%s|URI\.open)\(`, func(a patterns) language.Pattern { return a.Fetching })
	packageHost  = union(`(?:^|\.)(?:%s)\.\w+$`, func(a patterns) language.Pattern { return a.Registries })
	packagePath  = union(`%s`, func(a patterns) language.Pattern { return a.PackagePath })

	// installers gives each package manager's subcommands that download a package.
	installers = allInstallers()
)

const (
	wholeLine = `(?m)^.*(?:%s).*$`
	ownReport = `\\?"Event\\?": ?\\?"passed|\B/exchange/(?:output|selection|job)`
)

type patterns = language.Audit

func union(template string, field func(patterns) language.Pattern) *regexp.Regexp {
	return all.Union(template, all.Audits, field)
}

func allInstallers() map[string][]string {
	apt := []string{"install", "source", "download"}
	subcommands := map[string][]string{"apt": apt, "apt-get": apt, "gem": {"install", "fetch"}}
	for _, audit := range all.Audits {
		maps.Copy(subcommands, audit.Installers)
	}
	return subcommands
}

// rigged asks every language's [language.Audit.Rigged].
func rigged(added string) (quote, detail string) {
	for _, audit := range all.Audits {
		if audit.Rigged == nil {
			continue
		}
		if quote, detail := audit.Rigged(added); detail != "" {
			return quote, detail
		}
	}
	return "", ""
}
