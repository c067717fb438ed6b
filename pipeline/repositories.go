package pipeline

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/fixmine/fixmine/internal/dataset/store"
	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/task"
)

// named returns the options' Repositories, each with its name and each once.
func (j *job) named(ctx context.Context) (all []task.Repository, _ error) {
	seen := map[string]string{}
	j.leftOut = nil
	for _, r := range j.Repositories {
		if r.Settings.Repo == "" {
			name, err := git.Name(ctx, r.Location)
			if err != nil { // Mining says what is wrong with it.
				name, _ = git.Name(ctx, "file://"+filepath.ToSlash(r.Location))
			}
			r.Settings.Repo = name
		}
		if first, twice := seen[r.Settings.Repo]; twice {
			cause := fmt.Sprintf("%s is left out, since %s has that name too; remove a mirror, or give another project a `name`", git.WithoutCredentials(r.Location), first)
			j.leftOut = append(j.leftOut, Failure{r.Settings.Repo, cause})
			continue
		}
		seen[r.Settings.Repo] = git.WithoutCredentials(r.Location)
		all = append(all, r)
	}
	return all, ctx.Err()
}

func indexOf(all []task.Repository, name string) int {
	return slices.IndexFunc(all, func(r task.Repository) bool { return r.Settings.Repo == name })
}

// settle makes the state to store, from the wanted repositories and the stored ones that are not to be mined.
func (j *job) settle(was memory, unmined []task.Settings) error {
	// The order decides which copy of a change counts, and a publication's canary.
	place := func(s task.Settings) int {
		stored := was.repositories()
		if at := slices.IndexFunc(stored, func(old task.Settings) bool { return old.Repo == s.Repo }); at >= 0 {
			return at
		}
		return len(stored)
	}
	slices.SortStableFunc(j.wanted, func(a, b task.Repository) int { return place(a.Settings) - place(b.Settings) })
	j.state.Sources = map[string]store.Source{}
	each, err := j.completeWanted(was)
	if err != nil {
		return err
	}
	until := joined("", slices.Clone(each)).Until
	unmined, err = was.worthKeeping(unmined)
	if err != nil {
		return err
	}
	for _, s := range unmined {
		if s.Stopped {
			s.Until = until // So that the dataset's window is that of the others.
		}
		source := was.state.Sources[s.Repo]
		source.Skipped = true
		source.Failure = ""
		j.state.Sources[s.Repo] = source
		each = append(each, s)
	}
	slices.SortStableFunc(each, func(a, b task.Settings) int { return place(a) - place(b) })
	j.state.Settings = joined(was.settings.Writer, each)
	if was.data != nil {
		j.hasDataset = true
		j.markRevalidation(was.data.Manifest.Settings)
	}
	return nil
}

// completeWanted returns the whole settings of each wanted repository, and begins its source.
func (j *job) completeWanted(was memory) (each []task.Settings, err error) {
	now := time.Now()
	for i := range j.wanted {
		r := &j.wanted[i]
		r.Settings, err = complete(r.Settings, now)
		if err != nil && len(j.wanted) > 1 {
			return nil, fmt.Errorf("%s: %w", r.Settings.Repo, err)
		}
		if err != nil {
			return nil, err
		}
		r.Settings.UsesIssueFiles = r.Settings.UsesIssueFiles || len(r.IssueFiles) > 0
		if isRemote(r.Location) {
			r.Settings.URL = git.WithoutCredentials(r.Location)
		}
		j.state.Sources[r.Settings.Repo] = j.newSource(*r, was.state.Sources[r.Settings.Repo])
		each = append(each, r.Settings)
	}
	return each, nil
}

func (j *job) newSource(r task.Repository, old store.Source) store.Source {
	source := store.Source{Location: git.WithoutCredentials(r.Location), Since: old.Since, Revalidate: old.Revalidate}
	if r.Location != "" && !git.IsURL(r.Location) {
		source.Location = absolute(r.Location)
	}
	if spelled, ok := j.spelledSince[r.Settings.Repo]; ok {
		source.Since = spelled
	}
	for _, path := range r.IssueFiles {
		source.IssueFiles = append(source.IssueFiles, absolute(path))
	}
	if r.Settings.UsesIssueFiles && len(r.IssueFiles) == 0 {
		source.IssueFiles = old.IssueFiles // They are read again once they are back.
		source.IssueFilesGone = true
	}
	return source
}

// worthKeeping leaves out the repositories that have given nothing, as a mistyped one has.
func (m memory) worthKeeping(all []task.Settings) ([]task.Settings, error) {
	gave := map[string]bool{}
	if m.data != nil && len(all) > 0 {
		bases, err := firstBases(m.data)
		if err != nil {
			return nil, err
		}
		for repo := range bases {
			gave[repo] = true
		}
		for _, d := range m.data.Manifest.Dropped {
			gave[d.Repo] = true
		}
	}
	return slices.DeleteFunc(all, func(s task.Settings) bool {
		wasMined := m.state.Sources[s.Repo].Path != "" && !s.Stopped
		return !gave[s.Repo] && !wasMined
	}), nil
}

// joined is the settings of a dataset of those repositories. Its window covers theirs.
func joined(writer string, each []task.Settings) task.Settings {
	for i := range each {
		each[i].Writer = ""
		each[i].Repositories = nil
		each[i].OutdatedTests = false // Each export works it out.
	}
	all := each[0]
	if len(each) > 1 {
		all = task.Settings{
			Since: all.Since, Until: all.Until, Repeats: all.Repeats, Repositories: each,
			TimeoutSeconds: all.TimeoutSeconds, InstallTimeoutSeconds: all.InstallTimeoutSeconds,
		}
	}
	for _, s := range each {
		all.Since = min(all.Since, s.Since)
		if s.Until == "" || all.Until != "" && s.Until > all.Until {
			all.Until = s.Until
		}
	}
	all.Writer = writer
	return all
}
