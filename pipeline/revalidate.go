package pipeline

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/fixmine/fixmine/internal/dataset/seal"
	"github.com/fixmine/fixmine/internal/dataset/store"
	"github.com/fixmine/fixmine/task"
)

// markRevalidation notes the repositories whose exported tasks are to be judged again: all if the caller asks,
// and otherwise those whose tests are set up or run in another way than at the last export. The note is
// stored, so that a later stage, a shard or a resumed call does the rest.
func (j *job) markRevalidation(exported task.Settings) {
	for _, now := range j.state.Settings.Each() {
		before := exported.For(now.Repo)
		// New rules alone change no task, and the paths only choose among the changes.
		before.Rules = now.Rules
		before.Recipe.Paths = now.Recipe.Paths
		changed := before.Repo == now.Repo && store.ValidationKey(before) != store.ValidationKey(now)
		source, known := j.state.Sources[now.Repo]
		if known && !source.Skipped && (j.Revalidate || changed && !j.state.Live) {
			source.Revalidate = store.ValidationKey(now)
			j.state.Sources[now.Repo] = source
		}
	}
}

func (j *job) revalidates(repo string) bool {
	mark := j.state.Sources[repo].Revalidate
	return mark != "" && j.isMined(repo) && mark == store.ValidationKey(j.state.Settings.For(repo))
}

// planRevalidation gives each task that is to be judged again the change to judge. That has the task's own patches.
func (j *job) planRevalidation() error {
	shelves := newCursors(j.past.datasets)
	defer shelves.stop()
	for _, old := range j.kept {
		if !j.revalidates(old.Repo) {
			continue
		}
		t, err := shelves.find(old.shelved-1, old.InstanceID)
		if err != nil {
			return err
		}
		if !hasPaths(t, j.state.Settings.For(old.Repo).Recipe.Paths) {
			j.warn("%s keeps its tests, since it was not validated with this --path", t.InstanceID)
			continue
		}
		if old.again, err = j.changeToJudge(old, t); err != nil {
			return err
		}
	}
	return nil
}

// hasPaths reports whether limiting the suite to paths leaves out nothing that a task was validated with.
func hasPaths(t task.Task, paths []string) bool {
	var recorded task.Environment
	_ = json.Unmarshal([]byte(t.Environment), &recorded) // One that does not decode has no paths.
	return len(paths) == 0 || slices.Equal(paths, recorded.Overrides.Paths)
}

// changeToJudge holds a change in memory only where mining has not found the same one.
func (j *job) changeToJudge(old *entry, t task.Task) (*entry, error) {
	if old.twin != nil {
		mined, err := j.change(old.twin)
		if err != nil {
			return nil, err
		}
		if mined.Task.Patch == t.Patch && mined.Task.TestPatch == t.TestPatch {
			return old.twin, nil
		}
	}
	testFiles, err := patchedFiles(t.TestPatch)
	if err != nil {
		return nil, fmt.Errorf("reading the test patch of %s: %w", t.InstanceID, err)
	}
	fixFiles, err := patchedFiles(t.Patch)
	if err != nil {
		return nil, fmt.Errorf("reading the patch of %s: %w", t.InstanceID, err)
	}
	t.FailToPass = nil
	t.PassToPass = nil
	t.Environment = ""
	return &entry{Dropped: old.Dropped, whole: &task.Change{Task: t, TestFiles: testFiles, FixFiles: fixFiles}}, nil
}

func patchedFiles(patch string) ([]string, error) {
	files, _, err := gitdiff.Parse(strings.NewReader(patch))
	var paths []string
	for _, file := range files {
		paths = append(paths, file.OldName, file.NewName)
	}
	slices.Sort(paths)
	return slices.DeleteFunc(slices.Compact(paths), func(path string) bool { return path == "" }), err
}

// storedSnapshot gives the base of an exported task whose change mining has not found, as after a force-push.
func (j *job) storedSnapshot(ctx context.Context, t task.Task) (*seal.Snapshot, error) {
	old := j.past.byKey[key{t.Repo, t.FixCommit}]
	if old == nil || t.SealedCommit == "" {
		return nil, nil
	}
	return j.past.datasets[old.shelved-1].Snapshot(ctx, t)
}

// openRevalidations are the changes of a repository's tasks that have no lasting verdict yet.
func (j *job) openRevalidations(settings task.Settings) (open []*entry, _ error) {
	for _, old := range j.keptOf[settings.Repo] {
		if old.again == nil {
			continue
		}
		verdict, found, err := j.verdict(old.again, settings)
		if err != nil {
			return nil, err
		}
		if !found || verdict.Reason.Retried() {
			open = append(open, old.again)
		}
	}
	return open, nil
}

// tallyRevalidations says which tasks stay as they were, since they did not hold this time.
func (j *job) tallyRevalidations(r *Result, settings task.Settings) error {
	for _, old := range j.keptOf[settings.Repo] {
		if old.again == nil {
			continue
		}
		verdict, _, err := j.verdict(old.again, settings)
		if err != nil {
			return err
		}
		if verdict.Reason.Retried() {
			r.Unjudged++
		}
		if verdict.Reason != "" {
			j.warn("%s keeps the tests that it had, since validating it again ended as %s: %s; `fixmine verify --retire` tries those",
				old.InstanceID, verdict.Reason, firstLine(verdict.Detail))
		}
	}
	return nil
}

// revalidated gives a stored task the tests and the environment of its new verdict, if that holds.
// All that an agent is given stays, and so do its trials.
func (j *job) revalidated(e *entry, t task.Task) (task.Task, error) {
	if e.again == nil {
		return t, nil
	}
	verdict, found, err := j.verdict(e.again, j.state.Settings.For(e.Repo))
	if err != nil || !found || verdict.Reason != "" {
		return t, err
	}
	next, ok := withVerdict(t, verdict)
	if !ok {
		j.warn("%s keeps the tests that it had, since those that its reviewers dropped cannot be told among the new ones", t.InstanceID)
	}
	return next, nil
}

// withVerdict reports false where a test that reviewers have dropped might come back under another id, or none would be left.
func withVerdict(t task.Task, verdict task.Verdict) (task.Task, bool) {
	next := t
	next.Unflag(task.FlagChangesDependencies)
	next = verdict.Complete(next)
	next.FailToPass = except(verdict.FailToPass, t.DroppedTests)
	next.DroppedTests = except(verdict.FailToPass, next.FailToPass)
	mayBeRenamed := len(next.DroppedTests) < len(t.DroppedTests) && len(except(next.FailToPass, t.FailToPass)) > 0
	if mayBeRenamed || len(next.FailToPass) == 0 {
		return t, false
	}
	if !slices.Equal(next.FailToPass, t.FailToPass) || !slices.Equal(next.PassToPass, t.PassToPass) {
		next.Unflag(task.FlagWeakTests) // It was vetted with other tests.
		next.TestedHunks = ""
	}
	return next, true
}

func except(all, gone []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(id string) bool { return slices.Contains(gone, id) })
}

// settingsToExport marks the repositories that have tasks from earlier rules, until those are validated again.
func (j *job) settingsToExport() (task.Settings, error) {
	each := slices.Clone(j.state.Settings.Each())
	for i, now := range each {
		before := j.past.settings.For(now.Repo)
		outdated := len(j.keptOf[now.Repo]) > 0 && (before.OutdatedTests || before.Rules < now.Rules)
		if outdated && j.revalidates(now.Repo) {
			open, err := j.openRevalidations(now)
			if err != nil {
				return task.Settings{}, err
			}
			outdated = len(open) > 0
		} else if outdated {
			j.warn("an earlier fixmine listed the tests of tasks of %s; `fixmine build --out %s --revalidate` brings the lists up to date, "+
				"and keeps ids, statements and trials", now.Repo, j.Dir)
		}
		each[i].OutdatedTests = outdated
	}
	if len(j.state.Settings.Repositories) == 0 {
		return each[0], nil
	}
	all := j.state.Settings
	all.Repositories = each
	return all, nil
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return strings.TrimSpace(line)
}
