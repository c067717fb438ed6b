package history

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/miner/internal/commits"
)

const (
	localPrefix  = "refs/heads/"
	remotePrefix = "refs/remotes/origin/"
)

// chooseTip returns the commit to mine, and the names of branches that are
// long-lived because they are the default or are being mined.
func chooseTip(ctx context.Context, repo *git.Repo, ref string) (tip string, names []string, err error) {
	// The repository's view has no symbolic refs, so the user's git directory is asked.
	// Without origin/HEAD this fails, and prints nothing.
	out, _ := git.Output(ctx, repo.GitDir, nil, "symbolic-ref", "--quiet", remotePrefix+"HEAD")
	branch := strings.TrimPrefix(strings.TrimSpace(string(out)), remotePrefix)
	resolve := func(revisions ...string) string {
		for _, revision := range revisions {
			if id, err := repo.Resolve(ctx, revision); err == nil {
				return id
			}
		}
		return ""
	}
	if ref != "" {
		// A fresh clone has most branches only under origin.
		tip = resolve(ref, remotePrefix+ref)
		if tip == "" {
			return "", nil, usage.Errorf("cannot mine %q: the repository has no such branch, tag or commit; "+
				"`git branch --all` lists the branches", ref)
		}
		return tip, []string{branch, strings.TrimPrefix(ref, "origin/")}, nil
	}
	if branch != "" {
		// The local branch may be ahead of the remote's, or may not have been pulled.
		tip = resolve(localPrefix+branch, remotePrefix+branch)
		if _, err := repo.Output(ctx, nil, "merge-base", "--is-ancestor", tip, remotePrefix+branch); err == nil {
			tip = resolve(remotePrefix + branch)
		}
	}
	if tip == "" {
		branch = strings.TrimPrefix(repo.Branch, localPrefix)
		tip = resolve("HEAD", localPrefix+"main", localPrefix+"master")
	}
	if tip == "" {
		return "", nil, errors.New("cannot tell which branch to mine: HEAD names no commit; pass --ref")
	}
	return tip, []string{branch}, nil
}

// checkDepth refuses a shallow clone that may lack changes of the window.
func checkDepth(repo *git.Repo, graph *commits.Graph, since time.Time) error {
	var end time.Time
	for _, id := range repo.Shallow {
		if c := graph.Commit(id); c != nil && c.Committed.After(end) {
			end = c.Committed
		}
	}
	if end.IsZero() || end.Before(since) {
		return nil
	}
	return fmt.Errorf("history ends at %s, after --since %s: this is a shallow clone; run `git fetch --unshallow`",
		end.Format(time.DateOnly), since.Format(time.DateOnly))
}
