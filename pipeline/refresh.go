package pipeline

import (
	"cmp"
	"context"
	"slices"

	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/task"
)

// Refresh adds what has landed since to the dataset in Dir, which needs no private state.
// Its tasks stay as they are, but for reviews, rewritten statements and reverts.
//
// It uses the stored settings, with those that are set here laid over them. The window
// keeps its start, and ends at Settings.Until or else now. Repo, if set, is where a
// dataset's one repository now is. Repositories are matched by name or by their commits, and added if they are new.
// Nothing new is no error, and neither is the failure of some of the repositories.
func Refresh(ctx context.Context, opts Options) (*Result, error) {
	return run(ctx, opts, (*job).seed, (*job).recall, (*job).probe, (*job).mine, (*job).finish)
}

// recall settles what a refresh mines.
func (j *job) recall(ctx context.Context) error {
	data, err := openDataset(j.Dir)
	if err != nil {
		return err
	}
	data.Close()
	was, err := j.remember()
	if err != nil {
		return err
	}
	defer was.close()
	if at := slices.IndexFunc(j.Stop, func(repo string) bool { return !was.has(repo) }); at >= 0 {
		return usage.Errorf("%s has no repository %s; give --stop a name as its manifest has it", j.Dir, j.Stop[at])
	}
	if j.Afresh {
		return usage.Errorf("a refresh keeps the tasks that there are; start afresh with a build")
	}
	if err := j.locate(ctx, was.data, was.state); err != nil {
		return err
	}
	given, err := j.named(ctx)
	if err != nil {
		return err
	}
	if len(given) == 0 {
		if err := checkOnlyOne(j.Options, len(was.repositories())); err != nil {
			return err
		}
	}
	stopped := j.wantStored(was, given)
	for _, r := range given {
		if !was.has(r.Settings.Repo) {
			r.Settings.Since = cmp.Or(r.Settings.Since, was.settings.Since)
			j.wanted = append(j.wanted, r)
		}
	}
	for i := range j.wanted {
		j.wanted[i].Settings.Until = cmp.Or(j.wanted[i].Settings.Until, j.Settings.Until)
	}
	if len(j.wanted) == 0 {
		return usage.Errorf("that would stop every repository of %s; leave one, or refresh it no more", j.Dir)
	}
	j.state.Live = true
	return j.settle(was, stopped)
}

// wantStored takes the stored repositories up, and returns those that are stopped.
func (j *job) wantStored(was memory, given []task.Repository) (stopped []task.Settings) {
	for _, s := range was.repositories() {
		r := task.Repository{Location: j.Repo, Settings: j.Settings, IssueFiles: j.IssueFiles, Credentials: j.Credentials}
		if at := indexOf(given, s.Repo); at >= 0 {
			r = given[at]
			s.Stopped = false
		}
		if s.Stopped || slices.Contains(j.Stop, s.Repo) {
			s.Stopped = true
			stopped = append(stopped, s)
			continue
		}
		r.Settings.Repo = ""
		r.Settings.Since = ""
		if s.Until == was.settings.Until {
			s.Until = "" // An earlier end is the repository's own.
		}
		if r.Settings.Until == j.Settings.Until {
			r.Settings.Until = ""
		}
		j.wanted = append(j.wanted, j.remembered(r, s, was.state.Sources[s.Repo]))
	}
	return stopped
}
