// Package project knows the names under which a repository's code is published.
package leak

import (
	"encoding/json"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/mod/modfile"

	"github.com/fixmine/fixmine/internal/language"
)

// Project is a repository, as OWNER/NAME, and its packages.
type Project struct {
	Repo     string
	Packages []string
}

var (
	setupName = regexp.MustCompile(`(?m)(?:^|[\s(,])name\s*=\s*["']?([\w.-]+)["']?\s*(?:[,)]|$)`)
	pomParent = regexp.MustCompile(`(?s)<parent>.*?</parent>`)
	pomName   = regexp.MustCompile(`<artifactId>([\w.-]+)<`)
)

// Packages reads the names in a tree's manifests.
func Packages(tree fs.FS) (names []string) {
	language.Walk(tree, func(file string) {
		type named struct{ Name string }
		var manifest struct {
			Name             string
			Project, Package named
			Tool             struct{ Poetry named }
		}
		// What does not parse names nothing.
		switch read := func() string { return language.Text(tree, file) }; path.Base(file) {
		case "go.mod":
			manifest.Name = modfile.ModulePath([]byte(read()))
		case "package.json", "composer.json":
			_ = json.Unmarshal([]byte(read()), &manifest)
		case "pyproject.toml", "Cargo.toml":
			_ = toml.Unmarshal([]byte(read()), &manifest)
		case "setup.py", "setup.cfg":
			manifest.Name = lastGroup(setupName, read())
		case "pom.xml":
			manifest.Name = lastGroup(pomName, pomParent.ReplaceAllString(read(), ""))
		}
		names = append(names, manifest.Name, manifest.Project.Name, manifest.Package.Name, manifest.Tool.Poetry.Name)
	}, "node_modules", "vendor", "third_party", "testdata", "test", "tests", "fixtures", "examples", "docs")
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(names))), func(name string) bool { return name == "" })
}

func lastGroup(pattern *regexp.Regexp, text string) string {
	if match := pattern.FindStringSubmatch(text); match != nil {
		return match[len(match)-1]
	}
	return ""
}

var (
	separators = regexp.MustCompile(`[-_.]+`)
	// affix is how a repository's name says its language.
	affix = regexp.MustCompile(`^(?:python|node|go|py|rust)-|-(?:python|py|js|go|rs|java|php)$`)
	major = regexp.MustCompile(`/v\d+$`)
)

func plain(name string) string { return separators.ReplaceAllString(strings.ToLower(name), "-") }

// Is reports whether a package's name, or an import path, is the project's.
func (p Project) Is(name string) bool {
	if p.Repo == "" && len(p.Packages) == 0 || name == "" {
		return false
	}
	name = plain(name)
	own := plain(path.Base(p.Repo))
	return name == own || name == affix.ReplaceAllString(own, "") || strings.Contains(p.Repo, "/") && strings.Contains("/"+name+"/", "/"+plain(p.Repo)+"/") ||
		slices.ContainsFunc(p.Packages, func(known string) bool {
			return name == plain(known) || strings.Contains(known, "/") && strings.HasPrefix(name+"/", plain(major.ReplaceAllString(known, ""))+"/")
		})
}

// MayBe also takes a path with the repository's name under any owner, as a fork has.
func (p Project) MayBe(name string) bool {
	return p.Is(name) || slices.ContainsFunc(strings.Split(name, "/")[1:], func(part string) bool { return plain(part) == plain(path.Base(p.Repo)) })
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
