package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/internal/store"
	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/miner"
	"github.com/fixmine/fixmine/task"
)

// named returns the options' Repositories, each with its name and each once.
func (j *job) named(ctx context.Context) (all []task.Repository, _ error) {
	seen := map[string]string{}
	for _, r := range j.Repositories {
		if r.Settings.Repo == "" {
			name, err := miner.Name(ctx, r.Location)
			if r.Settings.Repo = name; err != nil { // Mining says what is wrong with it.
				r.Settings.Repo, _ = miner.Name(ctx, "file://"+filepath.ToSlash(r.Location))
			}
		}
		if first, twice := seen[r.Settings.Repo]; twice {
			cause := fmt.Sprintf("%s is left out, since %s has that name too; remove a mirror, or give another project a `name`", git.WithoutCredentials(r.Location), first)
			j.leftOut = append(j.leftOut, Failure{r.Settings.Repo, cause})
			continue
		}
		seen[r.Settings.Repo], all = git.WithoutCredentials(r.Location), append(all, r)
	}
	return all, ctx.Err()
}

// choose settles what a build mines.
func (j *job) choose(ctx context.Context) (err error) {
	if j.Repo != "" {
		only := task.Repository{Location: j.Repo, Settings: j.Settings, IssueFiles: j.IssueFiles, Credentials: j.Credentials}
		j.Repositories = append([]task.Repository{only}, j.Repositories...)
	} else if len(j.Repositories) == 0 {
		return usage.Errorf("there is no repository to mine; give its path or URL, or a --config that lists `repositories`")
	}
	if j.wanted, err = j.named(ctx); err != nil {
		return err
	}
	j.state.Settings = j.Settings
	return j.completeWanted()
}

func (j *job) completeWanted() (err error) {
	now, each := time.Now(), []task.Settings{}
	for i, r := range j.wanted {
		if r.Settings, err = complete(r.Settings, now); err != nil && len(j.wanted) > 1 {
			return fmt.Errorf("%s: %w", r.Settings.Repo, err)
		} else if err != nil {
			return err
		}
		if r.Settings.UsesIssueFiles = r.Settings.UsesIssueFiles || len(r.IssueFiles) > 0; isRemote(r.Location) {
			r.Settings.URL = git.WithoutCredentials(r.Location)
		}
		j.wanted[i], each = r, append(each, r.Settings)
	}
	j.state.Settings = joined(j.state.Settings, each)
	return nil
}

// joined is the settings of a dataset of those repositories. Its window covers theirs.
func joined(was task.Settings, each []task.Settings) task.Settings {
	for i := range each {
		each[i].Writer, each[i].Repositories = "", nil
	}
	all := each[0]
	if len(each) > 1 {
		all = task.Settings{Since: all.Since, Until: all.Until, Repeats: all.Repeats, TimeoutSeconds: all.TimeoutSeconds, InstallTimeoutSeconds: all.InstallTimeoutSeconds, Repositories: each}
	}
	for _, s := range each {
		if all.Since = min(all.Since, s.Since); s.Until == "" || all.Until != "" && s.Until > all.Until {
			all.Until = s.Until
		}
	}
	all.Writer = was.Writer
	return all
}

// checkDir refuses a folder whose contents could not be made again.
func (j *job) checkDir() error {
	if err := dataset.CheckWritable(j.Dir); err != nil {
		return err
	}
	state, err := j.store().State()
	if errors.Is(err, store.ErrDamaged) {
		j.warn("the mined changes in %s are damaged, and are mined again; the verdicts are kept", j.Dir)
	} else if err != nil && !errors.Is(err, store.ErrNone) {
		return err
	}
	if errors.Is(err, store.ErrNone) && dataset.Is(j.Dir) && !j.state.Live && !j.store().HasVerdicts() {
		return fmt.Errorf("%s holds a dataset without the verdicts that it was built from; `fixmine refresh` adds to it, or choose another folder with --out", j.Dir)
	}
	if dataset.Is(j.Dir) { // One that cannot be replaced is refused before the work, not after.
		data, err := dataset.Open(j.Dir)
		if err != nil {
			return err
		}
		defer data.Close()
		if state.Format == 0 {
			state.Settings = data.Manifest.Settings
		}
	}
	if err := checkRelated(j.Dir, state.Settings, j.state.Settings); err != nil {
		return err
	} else if state.Live && !j.state.Live {
		j.warn("%s has been refreshed, so the tasks that it has stay as they are", j.Dir)
		j.state.Live = true
		j.addStored(state.Settings)
	}
	return nil
}

// addStored keeps the settings of the repositories that a live dataset has, and that are not to be mined.
func (j *job) addStored(stored task.Settings) {
	each := slices.Clone(j.state.Settings.Each())
	for _, s := range stored.Each() {
		if j.state.Settings.For(s.Repo).Repo != s.Repo {
			each = append(each, s)
		}
	}
	j.state.Settings = joined(j.state.Settings, each)
}

// checkRelated refuses to replace a dataset with one that shares no repository with it.
func checkRelated(dir string, held, next task.Settings) error {
	if first := held.Each()[0].Repo; first != "" && !slices.ContainsFunc(held.Each(), func(s task.Settings) bool { return next.For(s.Repo).Repo == s.Repo }) {
		return usage.Errorf("%s holds the dataset of %s, not of %s; choose another folder", dir, first, cmp.Or(next.Repo, "these repositories"))
	}
	return nil
}
