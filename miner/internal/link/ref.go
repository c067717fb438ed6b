// Package link finds the issues that a change says it solves. A mention is not
// enough: the wrong issue would make a wrong task.
package link

import (
	"net/url"
	"regexp"
	"strings"
)

// Project is a repository on a forge. Host is in lower case, with its port.
type Project struct {
	Host, Repo string
}

// Outside stands for a tracker that numbers its issues and is no forge, such as
// Azure Boards or Bugzilla. Its number 12 is not the repository's #12.
var Outside = Project{Host: "(outside)"}

// StoryPrefix starts a key by which commits name a story of Shortcut, whose exports have only the number.
const StoryPrefix = "SC-"

// Is reports whether both name one repository.
func (p Project) Is(other Project) bool {
	return p.Host == other.Host && strings.EqualFold(p.Repo, other.Repo)
}

// Ref names an issue. Key is a number, or a tracker's key such as PROJ-12, which
// has no Project.
type Ref struct {
	Project
	Key string
}

// Numbered reports whether the key is a forge's number.
func (r Ref) Numbered() bool { return !strings.Contains(r.Key, "-") }

// Link is a reference to an issue, and how far it can be trusted.
type Link struct {
	Ref
	// Weak marks a guess. It counts only where the change has no other link, and a
	// tracker knows the issue.
	Weak bool
}

var (
	issuePath = regexp.MustCompile(`^/([\w.-]+(?:/[\w.-]+)+?)(?:/-)?/(?:issues|work_items)/([1-9]\d{0,8})/?$`)
	keyPath   = regexp.MustCompile(`/(?:browse|issues?)/(` + keyPattern + `)(?:/|$)`)
	// outsidePath is that of a work item in Azure Boards, a story in Shortcut, or a bug in Bugzilla.
	outsidePath = regexp.MustCompile(`(?:/_workitems/edit/|^/[\w-]+/story/|/show_bug\.cgi\?id=)([1-9]\d{0,8})(?:[/?&]|$)`)
)

// FromURL reads the address of an issue.
func FromURL(address string) (Ref, bool) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" {
		return Ref{}, false
	}
	if parts := outsidePath.FindStringSubmatch(parsed.RequestURI()); parts != nil {
		return Ref{Outside, parts[1]}, true
	}
	if parts := keyPath.FindStringSubmatch(parsed.Path); parts != nil {
		return Ref{Key: parts[1]}, true
	} else if parts := issuePath.FindStringSubmatch(parsed.Path); parts != nil && !strings.Contains(parts[1], "..") {
		return Ref{Project{strings.TrimPrefix(strings.ToLower(parsed.Host), "www."), parts[1]}, parts[2]}, true
	}
	return Ref{}, false
}

// Merge keeps the first place of each issue, and its strongest link.
func Merge(links []Link) (merged []Link) {
	places := map[Ref]int{}
	for _, l := range links {
		key := l.Ref
		key.Repo = strings.ToLower(key.Repo)
		if i, seen := places[key]; seen {
			merged[i].Weak = merged[i].Weak && l.Weak
		} else {
			places[key] = len(merged)
			merged = append(merged, l)
		}
	}
	return merged
}
