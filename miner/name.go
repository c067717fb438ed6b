package miner

import (
	"cmp"
	"context"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/fixmine/fixmine/internal/git"
)

// Name returns OWNER/NAME for the path or git URL repo. It comes from the URL,
// or from that of the remote "origin", where that is a forge's. Otherwise it is
// "local/" and the name of the directory. No remote is contacted.
func Name(ctx context.Context, repo string) (string, error) {
	if git.IsURL(repo) {
		return cmp.Or(forgeName(repo), localName(git.WithoutCredentials(repo))), nil
	}
	opened, err := git.Open(ctx, repo)
	if err != nil {
		return "", err
	}
	defer opened.Close()
	return nameOf(opened), nil
}

// nameOf goes by the git directory, which all work trees of a repository share.
func nameOf(repo *git.Repo) string {
	return cmp.Or(forgeName(repo.Origin), localName(filepath.ToSlash(repo.GitDir)))
}

// ownerAndName are the repository's on its forge, even if the user has named
// the dataset otherwise. owner is empty where nothing shows it.
func ownerAndName(repo *git.Repo, dataset string) (owner, name string) {
	owner, name, _ = strings.Cut(cmp.Or(forgeName(repo.Origin), dataset), "/")
	if owner == "local" {
		return "", name
	}
	return owner, name
}

var (
	scpLike = regexp.MustCompile(`^(?:[\w.-]+@)?[\w.-]+:(.*)$`)
	unsafe  = regexp.MustCompile(`[^A-Za-z0-9._-]+`)
)

// forgeName returns the last two segments of a remote's path, or "".
func forgeName(remote string) string {
	var location string
	if strings.Contains(remote, "://") {
		if u, err := url.Parse(remote); err == nil && u.Scheme != "file" {
			location = u.Path
		}
	} else if g := scpLike.FindStringSubmatch(remote); g != nil {
		location = g[1]
	}
	// Azure DevOps puts "_git" between the project and the repository.
	segments := strings.Split(strings.Replace(withoutGit(strings.Trim(location, "/")), "/_git/", "/", 1), "/")
	if len(segments) < 2 {
		return ""
	}
	return safe(segments[len(segments)-2]) + "/" + safe(segments[len(segments)-1])
}

func localName(location string) string {
	location = withoutGit(strings.TrimRight(location, "/"))
	return "local/" + safe(location[strings.LastIndexAny(location, "/:")+1:])
}

func withoutGit(location string) string {
	return strings.TrimSuffix(strings.TrimSuffix(location, ".git"), "/")
}

// safe makes a segment fit for file names and ids: it cannot be "..", or pass for a flag.
func safe(segment string) string {
	return cmp.Or(strings.Trim(unsafe.ReplaceAllString(segment, "-"), ".-"), "repo")
}

func validName(name string) bool {
	owner, repo, _ := strings.Cut(name, "/")
	valid := func(segment string) bool { return strings.Trim(segment, ".") != "" && !unsafe.MatchString(segment) }
	return valid(owner) && valid(repo) && owner[0] != '-'
}
