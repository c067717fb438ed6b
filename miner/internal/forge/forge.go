// Package forge asks a repository's forge for its pull requests. A forge also holds issues,
// so [Client] is one of the sources in package issues.
//
// Each kind of forge is a subpackage that exports a [Kind]. This package has what they share:
// the cache of answers, retries and rate limits, and keeping a token to its host.
package forge

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/fixmine/fixmine/miner/internal/issues"
)

// Kind is one kind of forge, such as GitHub.
type Kind struct {
	// Name is its value of --tracker, and PublicHost the host of its public service.
	Name, PublicHost string
	// Serves reports whether a host is known to run this kind of forge.
	Serves func(host string) bool
	// Token returns the user's token for a host, or "". TokenHelp tells the user how to give one.
	Token     func(ctx context.Context, host string) string
	TokenHelp string
	Open      func(Site) (API, error)
	// IssuePath lies between a project's address and an issue's number.
	IssuePath string
	// SharesNumbers says that no issue has the number of a pull request.
	SharesNumbers bool
}

// API is what a kind of forge implements for one project.
type API interface {
	// PullRequests finds the merged pull request that holds each commit. It calls found
	// in the way that [issues.Source] describes.
	PullRequests(ctx context.Context, questions []Question, found func(Question, *PullRequest)) error
	issues.Source
}

// Question asks for the pull request of a commit that landed. Number is the one that
// the commit's message gives, or zero.
type Question struct {
	ID     string
	Number int
}

// PullRequest is a merged pull request, with its text as it is now. The cache stores it
// as JSON, under the names of its fields.
type PullRequest struct {
	Number         int
	Title, Body    string
	Opened, Merged time.Time
	Branch         string
	Labels         []string
	// Landed is the commit that put it on its target branch.
	Landed string
	// Commits are its own, as they were before any squash or rebase. More says
	// that there are others.
	Commits []Commit
	More    bool
	// Undated says that the forge refused some of Commits, which may be the oldest.
	Undated bool
	// Closes holds the issues that the forge links to it.
	Closes []issues.Ref
	// Partial says that the forge refused a part of the answer, so Closes may lack some.
	Partial bool
}

// Commit is a commit of a pull request. A rebase keeps its author and time.
type Commit struct {
	ID, Author string
	Time       time.Time
}

// Choose picks the pull request that landed a commit. The others that hold it are
// later merges between branches.
func Choose(q Question, requests []PullRequest) *PullRequest {
	requests = slices.DeleteFunc(requests, func(r PullRequest) bool { return r.Merged.IsZero() })
	slices.SortStableFunc(requests, func(a, b PullRequest) int { return a.Merged.Compare(b.Merged) })
	if len(requests) == 0 {
		return nil
	}
	i := slices.IndexFunc(requests, func(r PullRequest) bool { return r.Landed == q.ID })
	if i < 0 {
		i = slices.IndexFunc(requests, func(r PullRequest) bool { return r.Number == q.Number })
	}
	return &requests[max(i, 0)]
}

// ErrDenied is wrapped by the error of a call that has asked all of its questions,
// and was refused some answers or parts of them. Further calls may succeed.
var ErrDenied = errors.New("it denies access to a part of what was asked")

// Denied marks cause as the refusal of one question.
func Denied(cause error) error { return fmt.Errorf("%w: %w", ErrDenied, cause) }

// AskEach asks one question at a time. explain rewords an error of fetch, and marks a refusal
// with [Denied]. After a refusal AskEach keeps the part of the answer that it got, goes on, and
// returns the first refusal at the end. Any other error stops it.
func AskEach[Q, A any](ctx context.Context, questions []Q, found func(Q, *A),
	fetch func(context.Context, Q) (*A, error), explain func(error) error) error {
	var denied error
	for _, q := range questions {
		answer, err := fetch(ctx, q)
		err = explain(err)
		if err != nil && !errors.Is(err, ErrDenied) {
			return err
		}
		if denied == nil {
			denied = err
		}
		if err == nil || answer != nil {
			found(q, answer)
		}
	}
	return denied
}

// One listing is read up to MaxPages pages of PageSize items.
const (
	MaxPages = 10
	PageSize = 100
)
