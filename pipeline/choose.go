package pipeline

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fixmine/fixmine/internal/config"
	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/task"
)

var errNoRepository = usage.Errorf("there is no repository to mine; give its path or URL, or a --config that lists `repositories`")

// choose settles what a build mines: the given repositories, or else the directory's, with the
// given settings laid over the stored ones.
func (j *job) choose(ctx context.Context) error {
	if j.Repo != "" {
		only := task.Repository{Location: j.Repo, Settings: j.Settings, IssueFiles: j.IssueFiles, Credentials: j.Credentials}
		j.Repositories = append([]task.Repository{only}, j.Repositories...)
		j.Repo = ""
	}
	if err := j.chooseDir(ctx); err != nil {
		return err
	}
	was, err := j.remember()
	if err != nil {
		return err
	}
	defer was.close()
	if err := j.restartShard(ctx); err != nil {
		return err
	}
	given, err := j.givenOrStored(ctx, was)
	if err != nil {
		return err
	}
	if err := checkRelated(j.Dir, was, given); err != nil {
		return err
	}
	for _, r := range given {
		if r, err = j.withStored(r, was); err != nil {
			return err
		}
		j.wanted = append(j.wanted, r)
	}
	if j.Afresh {
		return j.settle(memory{}, nil)
	}
	j.state.Live = was.state.Live
	if j.state.Live {
		j.warn("%s has been refreshed, so the tasks that it has stay as they are", j.Dir)
	}
	leftOff := slices.DeleteFunc(slices.Clone(was.repositories()), func(s task.Settings) bool { return indexOf(given, s.Repo) >= 0 })
	return j.settle(was, leftOff)
}

func (j *job) chooseDir(ctx context.Context) error {
	if j.Dir != "" {
		return nil
	}
	given, err := j.named(ctx)
	if err != nil {
		return err
	}
	if len(given) == 0 {
		return errNoRepository
	}
	var paths []string
	for _, r := range given {
		if git.IsURL(r.Location) {
			continue
		}
		if path, _, err := openSource(ctx, r.Location, nil); err == nil { // Mining says what is wrong with it.
			paths = append(paths, path)
		}
	}
	name := "combined"
	if len(given) == 1 {
		name = given[0].Settings.Repo
	}
	j.Dir = defaultDir(name, paths)
	return nil
}

// givenOrStored names the given repositories. Where none is given, it returns those that the directory has not stopped.
func (j *job) givenOrStored(ctx context.Context, was memory) ([]task.Repository, error) {
	if len(j.Repositories) > 0 {
		if err := j.recognise(ctx, was); err != nil {
			return nil, err
		}
		return j.named(ctx)
	}
	var stored []task.Repository
	for _, s := range was.repositories() {
		r := task.Repository{Settings: j.Settings, IssueFiles: j.IssueFiles, Credentials: j.Credentials}
		r.Settings.Repo = s.Repo
		if !s.Stopped {
			stored = append(stored, r)
		}
	}
	if len(stored) == 0 || j.Afresh {
		return nil, errNoRepository
	}
	return stored, checkOnlyOne(j.Options, len(stored))
}

// checkOnlyOne refuses to lay one repository's settings over several.
func checkOnlyOne(opts Options, repositories int) error {
	if repositories > 1 && (len(opts.IssueFiles) > 0 || opts.Settings.TrackerURL != "") {
		return usage.Errorf("--tracker-url and --issues are one repository's, and %s has %d; name that repository too", opts.Dir, repositories)
	}
	return nil
}

// recognise gives each unnamed repository the name that the directory has for it.
func (j *job) recognise(ctx context.Context, was memory) error {
	j.Repositories = slices.Clone(j.Repositories)
	for i, r := range j.Repositories {
		for _, s := range was.repositories() {
			known := was.state.Sources[s.Repo].Location
			isSame := sameFolder(known, r.Location) || git.IsURL(known) && known == git.WithoutCredentials(r.Location)
			if isSame && j.Repositories[i].Settings.Repo == "" && indexOf(j.Repositories, s.Repo) < 0 {
				j.Repositories[i].Settings.Repo = s.Repo
			}
		}
	}
	if was.data == nil || j.Afresh {
		return nil
	}
	only := &j.Repositories[0]
	name := was.data.Manifest.Settings.Repo
	if len(j.Repositories) > 1 || name == "" || only.Settings.Repo != "" {
		return j.locate(ctx, was.data, was.state)
	}
	bases, err := firstBases(was.data)
	if err != nil {
		return err
	}
	only.Settings.Repo = name
	return checkHolds(ctx, only.Location, name, bases, j.holders(ctx, only.Location, bases))
}

// withStored completes one repository of a build.
func (j *job) withStored(r task.Repository, was memory) (task.Repository, error) {
	name := r.Settings.Repo
	stored := was.settings.For(name)
	source := was.state.Sources[name]
	spelled := r.Settings.Since
	j.spelledSince[name] = cmp.Or(spelled, source.Since)
	// A number of days back keeps meaning the day that it meant at first. That holds for a shard that begins again too.
	isSameDaysBack := spelled == source.Since && strings.HasSuffix(spelled, "d")
	if was.has(name) && isSameDaysBack && (!j.Afresh || j.Shard.Count > 0) {
		r.Settings.Since = stored.Since
	}
	if j.Afresh {
		return r, nil
	}
	if !was.has(name) {
		r.Settings.Since = cmp.Or(r.Settings.Since, was.settings.Since)
		if !slices.Contains(j.Unset, "until") {
			r.Settings.Until = cmp.Or(r.Settings.Until, was.settings.Until)
		}
		return r, nil
	}
	givesUntil := r.Settings.Until != ""
	stored.Stopped = false
	r = j.remembered(r, stored, source)
	if !givesUntil && r.Settings.Until != "" {
		j.warn("the window of %s ends on %s, as stored; --until now lifts that", name, day(r.Settings.Until))
	}
	early, err := was.hasTaskBefore(name, r.Settings.Since)
	if early {
		j.warn("%s has tasks from before --since %s, so its window still starts on %s; --after chooses among them", name, r.Settings.Since, day(stored.Since))
		r.Settings.Since = stored.Since
	}
	return r, err
}

// hasTaskBefore reports whether moving a repository's window up to since would leave a task outside.
func (m memory) hasTaskBefore(repo, since string) (bool, error) {
	first, _, _ := config.ParseDate(since, time.Now()) // A wrong date is refused with the other settings.
	start := first.Format(time.RFC3339)
	if m.data == nil || start <= m.settings.For(repo).Since {
		return false, nil
	}
	for t, err := range m.data.Tasks() {
		if err != nil {
			return false, err
		}
		if t.Repo == repo && min(t.CreatedAt, t.LandedAt) < start {
			return true, nil
		}
	}
	return false, nil
}

// checkRelated refuses a directory that shares no repository with those given.
func checkRelated(dir string, was memory, given []task.Repository) error {
	if len(was.repositories()) == 0 || slices.ContainsFunc(given, func(r task.Repository) bool { return was.has(r.Settings.Repo) }) {
		return nil
	}
	var names []string
	for _, r := range given {
		names = append(names, r.Settings.Repo)
	}
	return usage.Errorf("%s holds the dataset of %s, not of %s; choose another folder", dir, was.repositories()[0].Repo, strings.Join(names, ", "))
}

// absolute gives a path back as it is where the working directory cannot be told.
func absolute(path string) string {
	if whole, err := filepath.Abs(path); err == nil {
		return whole
	}
	return path
}
