package forge

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/internal/disk"
	"github.com/fixmine/fixmine/miner/internal/issues"
	"github.com/fixmine/fixmine/task"
)

// cacheDir returns the directory that holds the answers about a project.
func cacheDir(ctx context.Context, site Site, anonymous bool) (string, error) {
	root, err := cache.Open()
	if err != nil {
		return "", err
	}
	key := cache.Key(site.Root(), strings.ToLower(site.Repo))
	if anonymous {
		key = cache.Key(key, "anonymous")
	}
	dir := root.Path("trackers", key)
	if use, err := root.Use(ctx, dir, site.Repo); err == nil {
		_ = use.Close() // Answers may be removed at any time: they are only asked again.
	}
	return dir, nil
}

// stored is an answer on disk. A damaged one, or one of another format, is asked again.
type stored[A any] struct {
	Format int
	Asked  time.Time
	// Token says that the forge was asked with a token, and so told more than without.
	Token  bool
	Answer *A
}

const (
	// storedFormat is 2 since answers say what they lack. One of format 1 serves until it can be asked again.
	storedFormat = 2
	// noneLasts is how long "there is no such thing" is believed: a commit may be pushed later, or access given.
	noneLasts = 24 * time.Hour
)

// isStale reports whether the forge could give a better answer now. The answer must cover the time up to asOf.
func (s stored[A]) isStale(asOf time.Time, hasToken bool) bool {
	if s.Asked.Before(asOf) && asOf.Before(time.Now()) || !s.Token && (hasToken || s.Format < storedFormat) {
		return true
	}
	if s.Answer == nil {
		return time.Since(s.Asked) > noneLasts
	}
	switch answer := any(s.Answer).(type) {
	case *issues.Issue:
		return answer.Partial
	case *PullRequest:
		return answer.Partial
	}
	return false
}

// ask answers questions from the cache, fetches those whose answer is missing or stale, and stores
// the new answers. So found may be called twice for a question, with the newer answer last. key gives
// a question's name in the cache, and the time that its answer must cover. stage is a part of the name.
func ask[Q, A any](ctx context.Context, c *Client, stage string, questions []Q, found func(Q, *A),
	key func(Q) (string, time.Time), fetch func(API, context.Context, []Q, func(Q, *A)) error) error {
	if !c.Known() {
		return nil
	}
	hasToken := c.site.Token != ""
	path := func(name string) string { return filepath.Join(c.dir, cache.Key(stage, name)+".json") }
	var open []Q
	for _, q := range questions {
		name, asOf := key(q)
		old, known, err := disk.ReadRecord[stored[A]](path(name))
		if err != nil {
			return fmt.Errorf("reading the forge's stored answers: %w; fix the file's permissions, or remove it", err)
		}
		known = known && old.Format >= 1 && old.Format <= storedFormat
		if known { // Even a stale answer is better than none.
			found(q, old.Answer)
		}
		if !known || old.isStale(asOf, hasToken) {
			open = append(open, q)
		}
	}
	if len(open) == 0 || c.api == nil {
		return nil
	}
	progress := task.Progress{Stage: stage, Total: len(open)}
	progress.Send(c.opts.Progress)
	var saveErr error
	err := fetch(c.api, ctx, open, func(q Q, answer *A) {
		name, _ := key(q)
		if saveErr == nil {
			saveErr = disk.WriteRecord(path(name), stored[A]{storedFormat, time.Now(), hasToken, answer})
		}
		found(q, answer)
		progress.Step("", "").Send(c.opts.Progress)
	})
	switch {
	case cache.IsFull(saveErr):
		return saveErr
	case ctx.Err() != nil:
		return ctx.Err()
	case saveErr != nil || err != nil && !errors.Is(err, ErrDenied):
		c.api = nil
		c.fail(errors.Join(saveErr, err))
	case err != nil && !c.failed: // Only the first refusal is reported.
		c.fail(err)
	}
	return nil
}

// PullRequests returns the pull request of each commit, by the commit's id. It is nil for a
// commit that has none, and there is no entry for one that the forge has not answered for.
func (c *Client) PullRequests(ctx context.Context, questions []Question) (map[string]*PullRequest, error) {
	answers := map[string]*PullRequest{}
	found := func(q Question, request *PullRequest) { answers[q.ID] = request }
	key := func(q Question) (string, time.Time) { return q.ID, time.Time{} }
	return answers, ask(ctx, c, "pull requests", questions, found, key, API.PullRequests)
}

// Issues implements [issues.Source] for the issues on the forge's host.
func (c *Client) Issues(ctx context.Context, questions []issues.Question, found func(issues.Question, *issues.Issue)) error {
	own := slices.DeleteFunc(slices.Clone(questions), func(q issues.Question) bool { return q.Host != c.site.Host })
	key := func(q issues.Question) (string, time.Time) {
		return strings.ToLower(q.Host + "/" + q.Repo + "#" + q.Key), q.AsOf
	}
	return ask(ctx, c, "issues", own, found, key, API.Issues)
}

// Image implements [issues.Source]. It also gives nil for an image that could not be fetched this time.
func (c *Client) Image(ctx context.Context, shownIn issues.Ref, address string) ([]byte, error) {
	var image []byte
	found := func(_ string, data *[]byte) {
		if data != nil && *data != nil {
			image = *data
		}
	}
	key := func(string) (string, time.Time) { return shownIn.Repo + " " + address, time.Time{} }
	fetch := func(api API, ctx context.Context, _ []string, found func(string, *[]byte)) error {
		data, err := api.Image(ctx, shownIn, address)
		if err == nil {
			found(address, &data) // Nil data is stored as null, like any other "no such thing".
		}
		return err
	}
	err := ask(ctx, c, "images", []string{address}, found, key, fetch)
	return image, err
}
