package pipeline

import (
	"context"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/dataset/store"
	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/task"
)

// locate tells by their commits which of the dataset's repositories the unnamed locations are.
// A name alone proves little: many directories are called api.
func (j *job) locate(ctx context.Context, data *dataset.Dataset, state store.State) error {
	stored := data.Manifest.Settings
	if j.Repo != "" && stored.Repo == "" {
		only := task.Repository{Location: j.Repo, Settings: j.Settings, IssueFiles: j.IssueFiles, Credentials: j.Credentials}
		j.Repositories = append(j.Repositories, only)
		j.Repo = ""
	}
	if j.Repo == "" && !slices.ContainsFunc(j.Repositories, func(r task.Repository) bool { return r.Settings.Repo == "" }) {
		return nil
	}
	bases, err := firstBases(data)
	if err != nil {
		return err
	}
	if j.Repo != "" {
		return checkHolds(ctx, j.Repo, stored.Repo, bases, j.holders(ctx, j.Repo, bases))
	}
	j.Repositories = slices.Clone(j.Repositories)
	for i, r := range j.Repositories {
		if r.Settings.Repo != "" {
			continue
		}
		has := j.holders(ctx, r.Location, bases)
		if name, _ := git.Name(ctx, r.Location); name != "" && stored.For(name).Repo == name {
			if err := checkHolds(ctx, r.Location, name, bases, has); err != nil {
				return err
			}
			continue
		}
		for _, s := range stored.Each() { // Where the repository is at hand, another with its commits is a fork.
			taken := slices.ContainsFunc(j.Repositories, func(other task.Repository) bool { return other.Settings.Repo == s.Repo })
			if known := state.Sources[s.Repo]; has[s.Repo] && !taken && (s.URL == "" && !exists(known.Path) || sameFolder(known.Path, r.Location)) {
				j.Repositories[i].Settings.Repo = s.Repo
				break
			}
		}
	}
	return nil
}

// checkHolds refuses a location that is another project than repo. has is what [job.holders] gives for it.
func checkHolds(ctx context.Context, location, repo string, bases map[string][]string, has map[string]bool) error {
	if has == nil || has[repo] || len(bases[repo]) == 0 {
		return nil
	}
	// A forge's name outlives a history that is rewritten from its start.
	if name, _ := git.Name(ctx, location); name == repo && !strings.HasPrefix(name, "local/") {
		return nil
	}
	return usage.Errorf("%s lacks the commits of %s; give a clone of that, choose another folder, "+
		"or list another project with its own `name` under `repositories` in a --config", git.WithoutCredentials(location), repo)
}

// firstBases gives each repository's oldest bases, which a force-push is the least likely to take away.
func firstBases(data *dataset.Dataset) (map[string][]string, error) {
	bases := map[string][]string{}
	seen := map[string]bool{}
	for _, d := range data.Manifest.Dropped {
		if len(bases[d.Repo]) == 0 && d.Reason != task.NoSource {
			bases[d.Repo] = []string{d.BaseCommit}
		}
	}
	for t, err := range data.Tasks() {
		if err != nil {
			return nil, err
		} else if !seen[t.Repo] {
			bases[t.Repo] = append(bases[t.Repo], t.BaseCommit)
			seen[t.Repo] = true
		}
	}
	return bases, nil
}

// holders are the repositories of which a location has a base. It is nil for one that does not open, as mining will say.
func (j *job) holders(ctx context.Context, location string, bases map[string][]string) map[string]bool {
	path, _, err := openSource(ctx, location, j.Progress)
	if err != nil {
		return nil
	}
	repo, err := git.Open(ctx, path)
	if err != nil {
		return nil
	}
	defer repo.Close()
	objects, err := repo.Objects(ctx)
	if err != nil {
		return nil
	}
	defer objects.Close()
	has := map[string]bool{}
	for name, commits := range bases {
		has[name] = slices.ContainsFunc(commits, func(id string) bool { kind, _, _ := objects.Read(id); return kind == "commit" })
	}
	return has
}
