package evaluate

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/internal/config"
	"github.com/fixmine/fixmine/internal/dataset/runs"
	"github.com/fixmine/fixmine/internal/grading"
	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/task"
)

// harness adds what the dataset and the host decide.
func (w *workshop) harness(h task.Harness) task.Harness {
	var hashes []string
	for _, name := range w.data.Manifest.DataFiles() {
		hashes = append(hashes, w.data.Manifest.Files[name])
	}
	h.Dataset = strings.TrimSpace(fmt.Sprintf("%s %.12s", w.data.Manifest.Settings.Repo, cache.Key(hashes...)))
	h.Grader = grading.Version
	h.TimeoutSeconds = w.host.Settings().TimeoutSeconds
	h.Limits = w.host.Settings().Limits
	h.Sandbox = w.host.SandboxName()
	return h
}

func fingerprint(h task.Harness, changes []string) string {
	text, _ := json.Marshal(h) // It has only text and finite numbers.
	return cache.Key(append([]string{string(text)}, changes...)...)[:12]
}

// lockRun returns a run with its lock, which the caller closes.
func (w *workshop) lockRun(name string) (runs.Run, io.Closer, error) {
	run, err := runs.At(w.Dir, name)
	if err != nil {
		return run, nil, err
	}
	held, err := run.Lock()
	return run, held, err
}

// header refuses to mix two harnesses in one run. A run in which no agent has worked may still change.
func (w *workshop) header(run runs.Run, h task.Harness) (runs.Header, error) {
	header, worked, err := run.State()
	if err != nil {
		return header, err
	}
	err = w.checkSame(run, header.Harness, h)
	switch {
	case worked && err != nil:
		return header, err
	case worked:
		h = runs.DriftOf(header.Harness).Onto(h)
	case err != nil:
		header = runs.Header{}
	}
	header.Harness = h
	header.Revision = w.data.Manifest.Revision
	if header.Wanted == nil {
		header.Wanted = map[string]int{}
	}
	if w.Cutoff != "" {
		_, last, err := config.ParseDate(w.Cutoff, time.Now())
		if header.Cutoff = last.Format(time.RFC3339); err != nil {
			return header, fmt.Errorf("--cutoff: %w", err)
		}
	}
	if early := slices.DeleteFunc(slices.Clone(w.tasks), func(t task.Task) bool { return !predates(t, header.Cutoff) }); len(early) > 0 {
		w.Warn(fmt.Sprintf("work on %s began before the model's cutoff, so it may have seen the fix", count(len(early), "task")))
	}
	return header, nil
}

func (w *workshop) checkSame(run runs.Run, was, now task.Harness) error {
	if changed := runs.Conflicts(was, now, w.Limits); len(changed) > 0 {
		return usage.Errorf("the run %s was begun with other settings, and one run has one harness; give the same again, or another --name:\n  %s", run.Name, strings.Join(changed, "\n  "))
	}
	return nil
}

// predates holds a task's earliest trace against a cutoff. Both are RFC 3339 in UTC.
func predates(t task.Task, cutoff string) bool { return cutoff != "" && t.CreatedAt <= cutoff }

// digestFolder identifies the contents of the user's own agent.
func digestFolder(dir string) (string, error) {
	hash := sha256.New()
	tree := os.DirFS(dir)
	err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		file, err := tree.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		size, err := io.Copy(hash, file)
		fmt.Fprintf(hash, "%q %d\n", name, size)
		return err
	})
	return fmt.Sprintf("%.6x", hash.Sum(nil)), err
}
