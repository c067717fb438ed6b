package tracker

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/internal/disk"
	"github.com/fixmine/fixmine/miner/internal/link"
	"github.com/fixmine/fixmine/task"
)

// noneLasts is how long "there is no such thing" is believed: a commit may be
// pushed later, or access given.
const noneLasts = 24 * time.Hour

// Cached asks a forge only what the disk cannot answer. After the forge's first
// failure it asks no more, and its only errors are the context's and the disk's.
type Cached struct {
	// Forge is nil to use the disk alone.
	Forge Tracker
	// Dir holds the answers about one project.
	Dir string
	// Token says that the forge is asked with one, and so tells more than without.
	Token    bool
	Progress func(task.Progress)
	// Failed is told of the failure, and of the first refusal, which wraps [ErrDenied].
	Failed func(error)

	denied bool
}

// stored is an answer on disk. A damaged one, or one of another format, is asked again.
type stored[T any] struct {
	Format int
	Asked  time.Time
	Token  bool
	Answer *T
}

// storedFormat is 2 since answers say what they lack. One of format 1 serves until it can be asked again.
const storedFormat = 2

// isPartial reports whether the forge refused a part of the answer, which is then asked again.
func isPartial(answer any) bool {
	switch a := answer.(type) {
	case *Issue:
		return a != nil && a.Partial
	case *Request:
		return a != nil && a.Partial
	}
	return false
}

// ask is the life of every kind of question. key gives its name on disk, and the
// time before which an answer is too old.
func ask[Q, A any](ctx context.Context, c *Cached, stage string, questions []Q, key func(Q) (string, time.Time),
	fetch func([]Q, func(Q, *A)) error, found func(Q, *A)) error {
	path := func(name string) string { return filepath.Join(c.Dir, cache.Key(stage, name)+".json") }
	var open []Q
	for _, q := range questions {
		name, asOf := key(q)
		old, known, err := disk.ReadRecord[stored[A]](path(name))
		if err != nil {
			return fmt.Errorf("reading the forge's stored answers: %w; mend the file's permissions, or remove it", err)
		}
		known = known && old.Format >= 1 && old.Format <= storedFormat
		if known { // Even one that is due to be asked again is better than none.
			found(q, old.Answer)
		}
		early := old.Asked.Before(asOf) && asOf.Before(time.Now())
		lacking := isPartial(old.Answer) || !old.Token && (c.Token || old.Format < storedFormat)
		if !known || early || lacking || old.Answer == nil && time.Since(old.Asked) > noneLasts {
			open = append(open, q)
		}
	}
	if len(open) == 0 || c.Forge == nil {
		return nil
	}
	progress := task.Progress{Stage: stage, Total: len(open)}
	progress.Send(c.Progress)
	var saveErr error
	err := fetch(open, func(q Q, answer *A) {
		name, _ := key(q)
		if saveErr == nil {
			saveErr = disk.WriteRecord(path(name), stored[A]{storedFormat, time.Now(), c.Token, answer})
		}
		found(q, answer)
		progress.Step("", "").Send(c.Progress)
	})
	if cache.IsFull(saveErr) {
		return saveErr
	}
	switch {
	case ctx.Err() != nil:
	case saveErr != nil || err != nil && !errors.Is(err, ErrDenied):
		c.Forge = nil
		c.Failed(errors.Join(saveErr, err))
	case err != nil && !c.denied:
		c.denied = true
		c.Failed(err)
	}
	return ctx.Err()
}

// Requests may call found twice for a commit, the newer answer last.
func (c *Cached) Requests(ctx context.Context, commits []Commit, found func(Commit, *Request)) error {
	return ask(ctx, c, "pull requests", commits, func(commit Commit) (string, time.Time) { return commit.ID, time.Time{} },
		func(open []Commit, found func(Commit, *Request)) error { return c.Forge.Requests(ctx, open, found) }, found)
}

// Issues may call found twice for a question, the newer answer last.
func (c *Cached) Issues(ctx context.Context, questions []Question, found func(Question, *Issue)) error {
	return ask(ctx, c, "issues", questions, func(q Question) (string, time.Time) {
		return strings.ToLower(q.Host + "/" + q.Repo + "#" + q.Key), q.AsOf
	},
		func(open []Question, found func(Question, *Issue)) error { return c.Forge.Issues(ctx, open, found) }, found)
}

// Image gives [ErrNoImage] also for one that could not be fetched this time.
func (c *Cached) Image(ctx context.Context, shownIn link.Ref, address string) (image []byte, err error) {
	fetch := func(_ []string, found func(string, *[]byte)) error {
		data, err := c.Forge.Image(ctx, shownIn, address)
		if err == nil {
			found(address, &data)
		} else if errors.Is(err, ErrNoImage) {
			found(address, nil)
			return nil
		}
		return err
	}
	err = ask(ctx, c, "images", []string{address}, func(string) (string, time.Time) { return shownIn.Repo + " " + address, time.Time{} }, fetch,
		func(_ string, data *[]byte) {
			if data != nil {
				image = *data
			}
		})
	if err == nil && image == nil {
		return nil, ErrNoImage
	}
	return image, err
}
