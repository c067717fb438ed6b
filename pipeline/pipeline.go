// Package pipeline runs fixmine's stages in order. It is the library's front
// door: [Build] takes a repository to a dataset, and [Mine], [Validate] and
// [Export] do the same one stage at a time. [Refresh] keeps a dataset up, and [Merge]
// joins work that was shared out.
//
// Each verdict is stored as it is reached, so a call that is cancelled goes on
// from there when it is made again. A directory's settings hold until a call gives
// others, and its tasks stay whatever a later call finds.
package pipeline

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/task"
)

// Options configure the stages.
type Options struct {
	// Repo is the path or git URL of the repository to mine.
	Repo string
	// Repositories are further ones, for one dataset of them all.
	Repositories []task.Repository
	// Stop names repositories of the dataset that [Refresh] is no longer to mine, until they are given again.
	Stop []string
	// Dir is the dataset's directory. For [Build] and [Mine] the default is
	// datasets/OWNER__NAME, or datasets/combined for several repositories.
	Dir string
	// Settings are laid over those that Dir has stored, and must have Since where it has none.
	// Since and Until may also be a day (2026-02-01), a month (2026-02) or a number of days back (90d).
	// A negative Limit lifts the stored one. [Validate] takes only a Limit, Repeats, time limit, Limits or Recipe.
	Settings task.Settings
	// Unset takes stored settings back to their defaults. They are named as their flags are: until, ref,
	// kind, allow-early, tracker, tracker-url, issues, writer, path and image.
	Unset []string
	// Revalidate judges the exported tasks again, by this release's rules. One that holds gets the new
	// lists of tests, and any other stays as it is. Ids, statements and trials stay.
	Revalidate bool
	// Restate gives each exported task the statement that mining or the writer has for it now, even
	// where its trials and reviews then no longer count.
	Restate bool
	// Afresh has [Build] make the dataset from these options alone, so that stored settings and tasks can go.
	// Verdicts, runs, reviews, retirements and statements' files stay.
	Afresh bool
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
	// Jobs is how many candidates are validated at once, by default one a CPU,
	// and more while CPUs are idle.
	Jobs int
	// Shard, if set, leaves all but a share of the candidates to other calls. [Merge] joins their directories.
	Shard Shard
	// Spread, if set, is called in the place of validation, with the mined directory. It has
	// each shard validated elsewhere, with that directory as Dir, and returns theirs.
	Spread func(ctx context.Context, dir string) (shards []string, err error)
	// Progress and Warn may be nil. Progress is called once at a time.
	Progress func(task.Progress)
	Warn     func(string)
}

// ErrEmptyWindow is wrapped by the error for a window in which nothing landed.
var ErrEmptyWindow = errors.New("no change landed in the window")

// ErrNothingMined is wrapped by the error of a call that could mine none of its repositories.
var ErrNothingMined = errors.New("no repository could be mined")

// Build mines, validates and exports. A result without tasks is no error.
// Without a repository, it takes those that Dir has stored.
func Build(ctx context.Context, opts Options) (*Result, error) {
	return run(ctx, opts, (*job).choose, (*job).probe, (*job).mine, (*job).finish)
}

// Mine finds the changes and stores them in the dataset's directory. It runs none
// of the repository's code.
func Mine(ctx context.Context, opts Options) (*Result, error) {
	return run(ctx, opts, (*job).choose, (*job).mine, (*job).account, (*job).tally)
}

// Validate judges the mined candidates that have no lasting verdict yet. Work that is
// shared out is exported too, since a shard's snapshots go with it.
func Validate(ctx context.Context, opts Options) (*Result, error) {
	if opts.Shard.Count > 0 || opts.Spread != nil {
		return run(ctx, opts, (*job).seed, (*job).resume, (*job).restartShard, (*job).adjust, (*job).finish)
	}
	return run(ctx, opts, (*job).resume, (*job).adjust, (*job).account, (*job).validate, (*job).tally)
}

// Export writes the dataset from the verdicts that there are, and applies the directory's reviews
// and statements. For a dataset without private state it does only that.
func Export(ctx context.Context, opts Options) (*Result, error) {
	return run(ctx, opts, (*job).resumeOrKeep, (*job).account, (*job).tally, (*job).export)
}

// finish takes mined changes to a dataset.
func (j *job) finish(ctx context.Context) error {
	if j.Spread != nil {
		return j.do(ctx, (*job).account, (*job).spread)
	}
	return j.do(ctx, (*job).account, (*job).takeShare, (*job).validate, (*job).tally, (*job).export, (*job).endShare)
}

type step func(*job, context.Context) error

func (j *job) do(ctx context.Context, steps ...step) error {
	for _, step := range steps {
		if err := step(j, ctx); err != nil {
			return err
		}
	}
	return nil
}

func run(ctx context.Context, opts Options, steps ...step) (*Result, error) {
	if err := opts.check(); err != nil {
		return nil, err
	}
	j := &job{
		Options: opts, sources: map[string]io.Closer{}, unready: map[string]string{},
		spelledSince: map[string]string{}, spared: map[string]bool{},
	}
	defer j.close()
	err := j.do(ctx, append([]step{(*job).trustGiven}, steps...)...)
	if err != nil && j.diskFull(err) {
		return nil, fmt.Errorf("%w; make room, as with `fixmine clean --all`, and the same command goes on from the verdicts so far", err)
	}
	if err != nil {
		return nil, err
	}
	return j.result, nil
}

// trustGiven comes first, while the options hold nothing that was stored.
func (j *job) trustGiven(context.Context) error {
	if err := rememberGiven(j.Options); err != nil {
		return err
	}
	return rememberAddresses(j.Options)
}

func (opts Options) check() error {
	if err := opts.Shard.check(); err != nil {
		return err
	}
	if opts.Afresh && (opts.Shard.Count > 0 || opts.Spread != nil) {
		return usage.Errorf("--afresh works on one machine; to share the work out, give a new folder")
	}
	if opts.Restate && opts.Shard.Count > 0 {
		return usage.Errorf("--restate is not for a shard; merge first, and then run `fixmine export DIR --restate`")
	}
	return checkUnset(opts.Unset)
}

// diskFull also knows it from what git has said.
func (j *job) diskFull(err error) bool {
	return cache.IsFull(err) || slices.ContainsFunc([]string{j.Dir, os.TempDir()}, func(dir string) bool { return cache.CheckRoom(dir, err.Error()) != nil })
}
