package leak

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/language/all"
)

// Project is a repository, as OWNER/NAME, and its packages.
type Project struct {
	Repo     string
	Packages []string
}

// Packages reads the names in a tree's manifests.
func Packages(tree fs.FS) []string {
	skipped := append([]string{"third_party", "testdata", "test", "tests", "fixtures", "examples", "docs"}, all.ThirdParty...)
	var names []string
	language.Walk(tree, func(file string) {
		for _, conventions := range all.Conventions {
			for glob, read := range conventions.PackageNames {
				if matched, _ := path.Match(glob, path.Base(file)); matched {
					names = append(names, read(language.Text(tree, file))...)
				}
			}
		}
	}, skipped...)
	return slices.DeleteFunc(language.SortedSet(names), func(name string) bool { return name == "" })
}

var (
	separators = regexp.MustCompile(`[-_.]+`)
	// affix is how a repository's name says its language.
	affix        = all.Union(`%s`, all.Audits, func(a language.Audit) language.Pattern { return a.RepoAffix })
	majorVersion = regexp.MustCompile(`/v\d+$`)
)

func normalize(name string) string { return separators.ReplaceAllString(strings.ToLower(name), "-") }

// Is reports whether a package's name, or an import path, is the project's.
func (p Project) Is(name string) bool {
	if p.Repo == "" && len(p.Packages) == 0 || name == "" {
		return false
	}
	name = normalize(name)
	own := normalize(path.Base(p.Repo))
	if name == own || name == affix.ReplaceAllString(own, "") {
		return true
	}
	if strings.Contains(p.Repo, "/") && strings.Contains("/"+name+"/", "/"+normalize(p.Repo)+"/") {
		return true
	}
	return slices.ContainsFunc(p.Packages, func(known string) bool {
		module := normalize(majorVersion.ReplaceAllString(known, ""))
		return name == normalize(known) || strings.Contains(known, "/") && strings.HasPrefix(name+"/", module+"/")
	})
}

// MayBe also accepts a path with the repository's name under any owner, as a fork has.
func (p Project) MayBe(name string) bool {
	isRepoName := func(part string) bool { return normalize(part) == normalize(path.Base(p.Repo)) }
	return p.Is(name) || slices.ContainsFunc(strings.Split(name, "/")[1:], isRepoName)
}

var (
	wordBreak = regexp.MustCompile(`[^\w./@!-]+`)
	// release follows a package's name in the name of a file or directory.
	release = regexp.MustCompile(`(?:@v?|-v?)\d.*$|\.(?:git|py|js|html)$`)
)

// In reports whether a path, an address or a query has the project's name as a whole part.
func (p Project) In(text string) bool {
	for _, word := range wordBreak.Split(strings.ReplaceAll(text, "!", ""), -1) {
		parts := strings.Split(word, "/")
		for i := range parts {
			parts[i] = release.ReplaceAllString(parts[i], "")
		}
		for i, part := range parts {
			if p.Is(part) || p.Is(strings.Join(parts[i:], "/")) {
				return true
			}
		}
	}
	return false
}
