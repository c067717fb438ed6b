package pipeline

import (
	"encoding/json"
	"errors"
	"iter"
	"os"
	"slices"

	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/internal/config"
	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/dataset/store"
	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/task"
)

// memory is what a directory has stored of earlier calls.
type memory struct {
	// state is zero without private state, and data is nil without a dataset.
	state store.State
	data  *dataset.Dataset
	// settings are the later of the state's and the manifest's.
	settings task.Settings
}

// remember reads the directory, and locks one that is in use. The caller closes the result.
func (j *job) remember() (memory, error) {
	var was memory
	err := dataset.CheckWritable(j.Dir)
	if err != nil {
		return was, err
	}
	exported := dataset.Is(j.Dir)
	if exported || j.store().Exists() {
		if err := j.takeLock(); err != nil {
			return was, err
		}
	}
	was.state, err = j.store().State()
	if errors.Is(err, store.ErrDamaged) {
		j.warn("the mined changes in %s are damaged, and are mined again; the verdicts are kept", j.Dir)
	} else if err != nil && !errors.Is(err, store.ErrNone) {
		return was, err
	}
	was.settings = was.state.Settings
	if !exported {
		return was, nil
	}
	if was.data, err = dataset.Open(j.Dir); err != nil {
		return was, err
	}
	// The manifest is the later after an export, and also after git has brought another machine's refresh.
	if was.state.Exported != digestSettings(was.data.Manifest.Settings) {
		was.settings = was.data.Manifest.Settings
	}
	if err := was.data.CheckAnswers(); err != nil {
		return memory{}, errors.Join(err, was.data.Close())
	}
	return was, nil
}

func (m memory) close() {
	if m.data != nil {
		m.data.Close()
	}
}

// repositories are the stored settings of each.
func (m memory) repositories() []task.Settings {
	if m.settings.Each()[0].Repo == "" {
		return nil
	}
	return m.settings.Each()
}

func (m memory) has(repo string) bool { return repo != "" && m.settings.For(repo).Repo == repo }

// exportedSettings are those of the directory's manifest, and zero where there is none.
func exportedSettings(dir string) (task.Settings, error) {
	if !dataset.Is(dir) {
		return task.Settings{}, nil
	}
	data, err := dataset.Open(dir)
	if err != nil {
		return task.Settings{}, err
	}
	return data.Manifest.Settings, data.Close()
}

// isOvertaken reports whether the manifest has settings that the state has neither seen nor given it, as
// when git has brought another machine's refresh.
func isOvertaken(state store.State, exported task.Settings) bool {
	if state.Exported == "" || exported.Since == "" || state.Exported == digestSettings(exported) {
		return false
	}
	plain := joined(exported.Writer, slices.Clone(exported.Each()))
	return digestSettings(plain) != digestSettings(state.Settings)
}

func digestSettings(settings task.Settings) string {
	text, _ := json.Marshal(settings) // It has only text and finite numbers.
	return cache.Key(string(text))
}

// saveState stores the job's state with the changes.
func (j *job) saveState(changes iter.Seq2[task.Change, error]) error {
	exported, err := exportedSettings(j.Dir)
	if err != nil {
		return err
	}
	j.state.Exported = digestSettings(exported)
	return j.store().SaveMined(j.state, changes)
}

// unsetters take a stored setting back to its default, by the name of its flag.
var unsetters = map[string]func(*task.Settings){
	"until":       func(s *task.Settings) { s.Until = "" },
	"ref":         func(s *task.Settings) { s.Ref = "" },
	"kind":        func(s *task.Settings) { s.Kind = "" },
	"allow-early": func(s *task.Settings) { s.AllowEarly = false },
	"tracker":     func(s *task.Settings) { s.Tracker = "" },
	"tracker-url": func(s *task.Settings) { s.TrackerURL = "" },
	"issues":      func(s *task.Settings) { s.UsesIssueFiles = false },
	"writer":      func(s *task.Settings) { s.Writer = "" },
	"path":        func(s *task.Settings) { s.Recipe.Paths = nil },
	"image":       func(s *task.Settings) { s.Recipe.Image = "" },
}

func checkUnset(names []string) error {
	for _, name := range names {
		if unsetters[name] == nil {
			return usage.Errorf("there is no setting %q to unset; give the name of its flag, such as until or kind", name)
		}
	}
	return nil
}

// overlay lays the given settings over the stored ones that the caller has not unset.
func (j *job) overlay(stored, given task.Settings) task.Settings {
	for _, name := range j.Unset {
		unsetters[name](&stored)
	}
	return config.Overlay(stored, given)
}

// remembered fills in what is not given of a repository.
func (j *job) remembered(r task.Repository, stored task.Settings, source store.Source) task.Repository {
	r.Settings = j.overlay(stored, r.Settings)
	if r.Location == "" {
		r.Location = source.Location
	}
	if r.Location == "" && isRemote(stored.URL) {
		r.Location = stored.URL
	}
	if len(r.IssueFiles) == 0 && r.Settings.UsesIssueFiles && !slices.ContainsFunc(source.IssueFiles, isGone) {
		r.IssueFiles = source.IssueFiles
	}
	return r
}

// isGone is true of a pipe too, which had its contents for one call. Reading a file says what else is wrong with it.
func isGone(path string) bool {
	info, err := os.Stat(path)
	if err != nil {
		return !dataset.Unreadable(err)
	}
	return !info.Mode().IsRegular()
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil || dataset.Unreadable(err)
}
