package issues

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// ChangelogEntry is what a change does to one file of a changelog.
type ChangelogEntry struct {
	Path string
	// New marks a file that the change makes.
	New            bool
	Added, Removed string
}

// maxEntries is more issues than one change solves. Past it, the changelog was
// written up for a release.
const maxEntries = 8

var (
	// fragment is the name of a file that holds one entry, such as 12.bugfix.rst.
	fragment = regexp.MustCompile(`(?i)(?:^(?:gh-|issue-?)?|\.gh-issue-)([1-9]\d{0,6})(?:[._-]\pL|\.\w+\.|$)|` +
		`^(` + keyPattern + `)\.`)
	// role is how Sphinx and MyST refer to an issue.
	role = regexp.MustCompile("(?::(?:gh)?issue:|\\{issue\\})`#?([\\d, #]+)`")
	// otherWork is a pull request, or a link whose text alone looks like an issue.
	otherWork = regexp.MustCompile("(?i)\\[[^\\]]*\\]\\([^)]*/(?:pull|merge_requests|discussions)/[^)]*\\)|" +
		"`[^`<]*<[^>]*/(?:pull|merge_requests|discussions)/[^>]*>`|\\b(?:PR|pull request|discussion) #\\d+")
	digits = regexp.MustCompile(`\d+`)
)

// LinksInChangelog finds the issues in the names and the text of new entries. These
// often give the pull request's number instead, which only the forge can tell.
func LinksInChangelog(entries []ChangelogEntry, home Project) []Link {
	var links, old []Link
	for _, e := range entries {
		if parts := fragment.FindStringSubmatch(path.Base(e.Path)); e.New && parts != nil {
			if parts[1] != "" {
				links = append(links, Link{Ref: Ref{home, parts[1]}})
			} else {
				links = append(links, Link{Ref: Ref{Key: strings.ToUpper(parts[2])}})
			}
			continue // Its text names the issues that it is only related to.
		}
		links = append(links, inEntry(e.Added, home)...)
		old = append(old, inEntry(e.Removed, home)...)
	}
	links = slices.DeleteFunc(MergeLinks(links), func(l Link) bool { return slices.Contains(old, l) })
	if len(links) > maxEntries {
		return nil
	}
	return links
}

func inEntry(text string, home Project) []Link {
	var links []Link
	text = role.ReplaceAllStringFunc(text, func(match string) string {
		return "#" + strings.Join(digits.FindAllString(match, -1), " #")
	})
	text = inline.ReplaceAllString(otherWork.ReplaceAllString(text, ""), "$1")
	for _, at := range reference.FindAllStringIndex(text, -1) {
		before := strings.Join(strings.Fields(text[max(0, at[0]-80):at[0]]), " ")
		ref, ok := parseReference(text[at[0]:at[1]], home)
		if ok && !aside.MatchString(before) && (ref.Is(home) || !ref.Numbered()) {
			links = append(links, Link{Ref: ref})
		}
	}
	return links
}
