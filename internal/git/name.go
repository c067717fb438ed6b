package git

import (
	"cmp"
	"context"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
)

// Name returns OWNER/NAME for the repository at a path or a URL. It comes from the
// URL, or from that of the remote "origin", where that is a forge's. Otherwise it
// is "local/" and the name of the directory. No remote is contacted.
func Name(ctx context.Context, location string) (string, error) {
	if IsURL(location) {
		return cmp.Or(ForgeName(location), localName(WithoutCredentials(location))), nil
	}
	repo, err := Open(ctx, location)
	if err != nil {
		return "", err
	}
	defer repo.Close()
	return repo.Name(), nil
}

// Name is [Name] for an open repository. It goes by the git directory, which all work trees share.
func (r *Repo) Name() string {
	return cmp.Or(ForgeName(r.Origin), localName(filepath.ToSlash(r.GitDir)))
}

var (
	scpLike      = regexp.MustCompile(`^(?:[\w.-]+@)?[\w.-]+:(.*)$`)
	unsafeInName = regexp.MustCompile(`[^A-Za-z0-9._-]+`)
)

// AsURL rewrites a remote in scp's syntax, HOST:PATH, as an ssh URL. Any other is returned as it is.
func AsURL(remote string) string {
	if strings.Contains(remote, "://") || !scpLike.MatchString(remote) {
		return remote
	}
	return "ssh://" + strings.Replace(remote, ":", "/", 1)
}

// ForgeName returns the last two segments of a remote's path, or "" if it is on no server.
func ForgeName(remote string) string {
	var location string
	if strings.Contains(remote, "://") {
		if u, err := url.Parse(remote); err == nil && u.Scheme != "file" {
			location = u.Path
		}
	} else if match := scpLike.FindStringSubmatch(remote); match != nil {
		location = match[1]
	}
	location = withoutGitSuffix(strings.Trim(location, "/"))
	// Azure DevOps puts "_git" between the project and the repository.
	segments := strings.Split(strings.Replace(location, "/_git/", "/", 1), "/")
	if len(segments) < 2 {
		return ""
	}
	return safeSegment(segments[len(segments)-2]) + "/" + safeSegment(segments[len(segments)-1])
}

func localName(location string) string {
	location = withoutGitSuffix(strings.TrimRight(location, "/"))
	return "local/" + safeSegment(location[strings.LastIndexAny(location, "/:")+1:])
}

func withoutGitSuffix(location string) string {
	return strings.TrimSuffix(strings.TrimSuffix(location, ".git"), "/")
}

// safeSegment makes a segment fit for file names and ids: it cannot be "..", or pass for a flag.
func safeSegment(segment string) string {
	return cmp.Or(strings.Trim(unsafeInName.ReplaceAllString(segment, "-"), ".-"), "repo")
}

// ValidName reports whether name is an OWNER/NAME that is fit for file names and ids.
func ValidName(name string) bool {
	owner, repo, _ := strings.Cut(name, "/")
	valid := func(segment string) bool {
		return strings.Trim(segment, ".") != "" && !unsafeInName.MatchString(segment)
	}
	return valid(owner) && valid(repo) && owner[0] != '-'
}
