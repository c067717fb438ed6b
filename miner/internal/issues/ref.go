package issues

import (
	"net/url"
	"regexp"
	"strings"
)

// Project is a repository on a forge. Host is in lower case, with its port.
type Project struct {
	Host, Repo string
}

// Outside stands for an issue tracker that numbers its issues and is no forge, such as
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

var (
	issuePath = regexp.MustCompile(`^/([\w.-]+(?:/[\w.-]+)+?)(?:/-)?/(?:issues|work_items)/([1-9]\d{0,8})/?$`)
	keyPath   = regexp.MustCompile(`/(?:browse|issues?)/(` + keyPattern + `)(?:/|$)`)
	// outsidePath is that of a work item in Azure Boards, a story in Shortcut, or a bug in Bugzilla.
	outsidePath = regexp.MustCompile(`(?:/_workitems/edit/|^/[\w-]+/story/|/show_bug\.cgi\?id=)([1-9]\d{0,8})(?:[/?&]|$)`)
)

// RefFromURL reads the address of an issue.
func RefFromURL(address string) (Ref, bool) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" {
		return Ref{}, false
	}
	if parts := outsidePath.FindStringSubmatch(parsed.RequestURI()); parts != nil {
		return Ref{Outside, parts[1]}, true
	}
	if parts := keyPath.FindStringSubmatch(parsed.Path); parts != nil {
		return Ref{Key: parts[1]}, true
	}
	if parts := issuePath.FindStringSubmatch(parsed.Path); parts != nil && !strings.Contains(parts[1], "..") {
		return Ref{Project{strings.TrimPrefix(strings.ToLower(parsed.Host), "www."), parts[1]}, parts[2]}, true
	}
	return Ref{}, false
}
