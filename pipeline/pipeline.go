// Package pipeline runs fixmine's stages in order. It is the library's front
// door: [Build] takes a repository to a dataset, and [Mine], [Validate] and
// [Export] do the same one stage at a time.
//
// Each verdict is stored as it is reached, so a call that is cancelled goes on
// from there when it is made again.
package pipeline

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/task"
)

// Options configure the stages.
type Options struct {
	// Repo is the path or git URL of the repository to mine.
	Repo string
	// Dir is the dataset's folder. For [Build] and [Mine] the default is
	// datasets/OWNER__NAME.
	Dir string
	// Settings must have Since. Since and Until may also be a day (2026-02-01),
	// a month (2026-02) or a number of days back (90d). [Validate] uses the
	// settings that were stored, but for a Limit, Repeats, time limit, Limits or Recipe
	// that is set here; a negative Limit lifts the stored one.
	Settings task.Settings
	// IssueFiles are exports of a tracker, in JSON, JSON Lines or CSV.
	IssueFiles []string
	// Offline asks no forge. Its answers to earlier calls are still used.
	Offline bool
	// Writer is a shell command for [Build] and [Export] to run on the host. It
	// gets a task as JSON, and prints its statement.
	Writer string
	// Credentials are for private registries.
	Credentials task.Credentials
	// Sandbox names the back end. The default is the first that works.
	Sandbox string
	// Jobs is how many candidates are validated at once, by default one a processor,
	// and more while processors are idle.
	Jobs int
	// Progress and Warn may be nil. Progress is called once at a time.
	Progress func(task.Progress)
	Warn     func(string)
}

// ErrEmptyWindow is wrapped by the error for a window in which nothing landed.
var ErrEmptyWindow = errors.New("no change landed in the window")

// Build mines, validates and exports. A result without tasks is no error.
func Build(ctx context.Context, opts Options) (*Result, error) {
	return run(ctx, opts, (*job).probe, (*job).mine, (*job).validate, (*job).export)
}

// Mine finds the changes and stores them in the dataset's folder. It runs none
// of the repository's code.
func Mine(ctx context.Context, opts Options) (*Result, error) {
	return run(ctx, opts, (*job).mine)
}

// Validate judges the mined candidates that have no lasting verdict yet.
func Validate(ctx context.Context, opts Options) (*Result, error) {
	return run(ctx, opts, (*job).resume, (*job).adjust, (*job).validate)
}

// Export writes the dataset from the verdicts that there are.
func Export(ctx context.Context, opts Options) (*Result, error) {
	return run(ctx, opts, (*job).resume, (*job).export)
}

func run(ctx context.Context, opts Options, steps ...func(*job, context.Context) error) (*Result, error) {
	j := &job{Options: opts}
	defer j.close()
	for _, step := range steps {
		if err := step(j, ctx); err != nil && j.diskFull(err) {
			return nil, fmt.Errorf("%w; make room, as with `fixmine clean --all`, and the same command goes on from the verdicts so far", err)
		} else if err != nil {
			return nil, err
		}
	}
	if j.exported != nil {
		return j.exported, nil
	}
	return j.result(), nil
}

// diskFull also knows it from what git has said.
func (j *job) diskFull(err error) bool {
	return cache.IsFull(err) || slices.ContainsFunc([]string{j.Dir, os.TempDir()}, func(dir string) bool { return cache.CheckRoom(dir, err.Error()) != nil })
}
