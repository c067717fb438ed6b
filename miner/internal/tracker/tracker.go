// Package tracker is the interface to where issues and pull requests are kept.
// Each kind of tracker is a subpackage.
package tracker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/fixmine/fixmine/miner/internal/link"
)

// Tracker answers questions in batches. It calls found as each answer comes, so
// an error loses none of those before it, and the call may be repeated. A nil
// answer says that there is no such thing. No call says that it does not know.
type Tracker interface {
	// Requests finds the merged pull request that holds each commit.
	Requests(ctx context.Context, commits []Commit, found func(Commit, *Request)) error
	// Issues fetches issues. The number of a pull request is no issue.
	Issues(ctx context.Context, questions []Question, found func(Question, *Issue)) error
	// Image fetches an attachment of an issue or a pull request. For an address that
	// it will never serve, the error is [ErrNoImage].
	Image(ctx context.Context, shownIn link.Ref, address string) ([]byte, error)
}

// ErrNoImage is the error for an image that is elsewhere, gone or too large.
var ErrNoImage = errors.New("the tracker has no such image")

// ErrDenied is wrapped by the error of a call that has asked all of its questions,
// and was refused some answers or parts of them. Further calls may succeed.
var ErrDenied = errors.New("it denies access to a part of what was asked")

// Denials keeps the first refusal among the questions of one call.
type Denials struct{ first error }

// Add notes a refusal.
func (d *Denials) Add(cause error) {
	if d.first == nil {
		d.first = fmt.Errorf("%w: %w", ErrDenied, cause)
	}
}

// Err is nil if nothing was refused.
func (d *Denials) Err() error { return d.first }

// Commit is a commit that landed, with the pull request's number if its message has one.
type Commit struct {
	ID     string
	Number int
}

// Question asks for an issue. The answer must cover all that happened up to AsOf.
type Question struct {
	link.Ref
	AsOf time.Time
}

// Request is a merged pull request, with its text as it is now.
type Request struct {
	Number         int
	Title, Body    string
	Opened, Merged time.Time
	Branch         string
	Labels         []string
	// Landed is the commit that put it on its target branch.
	Landed string
	// Commits are its own, as they were before any squash or rebase. More says
	// that there are others.
	Commits []Written
	More    bool
	// Undated says that the forge refused some of Commits, which may be the oldest.
	Undated bool
	// Closes holds the issues that the forge links to it.
	Closes []link.Ref
	// Partial says that the forge refused a part of the answer, so Closes may lack some.
	Partial bool
}

// Written is a commit of a pull request. A rebase keeps its author and time.
type Written struct {
	ID, Author string
	Time       time.Time
}

// Choose picks the request that landed the commit. The others that hold it are
// later merges between branches.
func Choose(commit Commit, requests []Request) *Request {
	requests = slices.DeleteFunc(requests, func(r Request) bool { return r.Merged.IsZero() })
	if len(requests) == 0 {
		return nil
	}
	rank := func(r Request) int {
		return slices.Index([]bool{r.Landed == commit.ID, r.Number == commit.Number, true}, true)
	}
	best := slices.MinFunc(requests, func(a, b Request) int { return cmp.Or(rank(a)-rank(b), a.Merged.Compare(b.Merged)) })
	return &best
}

// Issue is an issue, with its text in Markdown. A time that is not known is zero.
type Issue struct {
	URL            string
	Opened, Closed time.Time
	Title, Body    History
	Labels         []string
	Comments       []Comment
	// Unseen is the last moment at which the text may have had an edit that the
	// tracker does not show. It is zero where the tracker shows them all.
	Unseen time.Time
	// Partial says that the forge refused a part of the answer.
	Partial bool
}

// Comment is a person's comment. Changed is when it was written or last edited.
type Comment struct {
	Body    string
	Changed time.Time
}
