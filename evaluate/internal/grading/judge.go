// Package grading judges patches. A patch is not trusted: it is tested in a sandbox
// that has nothing of the fix but its tests, under the fix's own runner settings, and
// beside sentinel tests that a forged report gets wrong. Whatever counts against a
// patch has first been seen to hold for the real fix on this machine.
package grading

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/internal/checked"
	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/layout"
	"github.com/fixmine/fixmine/internal/seal"
	"github.com/fixmine/fixmine/internal/testbed"
	"github.com/fixmine/fixmine/internal/toolchain"
	"github.com/fixmine/fixmine/task"
)

// Version changes with any rule that can change a grade.
const Version = 1

// Judge grades the patches for one task, one at a time. It is safe for concurrent use.
type Judge struct {
	// Thorough has the pass-to-pass tests run even after a fail-to-pass test has failed.
	Thorough bool

	lab     *testbed.Lab
	subject testbed.Subject
	layout  layout.Layout
	// key digests all that a grade depends on but the patch.
	key string

	mu     sync.Mutex
	guards *guards
	// gold is how the real fix does on the pass-to-pass tests, once that was needed.
	gold *outcome
}

// New reads the task's manifests, and runs nothing.
func New(ctx context.Context, lab *testbed.Lab, data *dataset.Dataset, t task.Task) (*Judge, error) {
	lab, err := lab.For(ctx, t.Repo)
	if err != nil {
		return nil, err
	}
	subject, err := testbed.Stored(ctx, data, t)
	if err != nil {
		return nil, err
	}
	return For(ctx, lab, subject, data.Manifest.Settings.For(t.Repo))
}

// For is [New] for a task that is in no dataset. The settings say which files are tests.
func For(ctx context.Context, lab *testbed.Lab, subject testbed.Subject, settings task.Settings) (j *Judge, err error) {
	j, t := &Judge{lab: lab, subject: subject}, subject.Task
	if len(t.FailToPass) == 0 {
		return nil, errors.New("the task has no fail-to-pass test")
	}
	if j.layout, err = layout.New(settings.TestGlobs, settings.SourceGlobs); err != nil {
		return nil, err
	}
	bed, err := lab.Plan(ctx, j.subject)
	if err != nil {
		return nil, err
	}
	here, _ := json.Marshal(bed.Environment()) // It has only text.
	j.key = cache.Key(strconv.Itoa(Version), TestsDigest(t), string(here), fmt.Sprintf("%q %q %v", settings.TestGlobs, settings.SourceGlobs, lab.Settings()))
	return j, bed.Close()
}

// TestsDigest identifies what a task's grades depend on.
func TestsDigest(t task.Task) string {
	return cache.Key(slices.Concat([]string{t.SealedCommit, t.Patch, t.TestPatch, t.Environment}, t.FailToPass, []string{""}, t.PassToPass)...)
}

// Subject is the task, for a testbed.
func (j *Judge) Subject() testbed.Subject { return j.subject }

// Gold is the real fix.
func (j *Judge) Gold() string { return j.subject.Task.Patch }

// Ready proves, once, that the real fix passes its fail-to-pass tests here.
func (j *Judge) Ready(ctx context.Context) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.ready(ctx)
}

func (j *Judge) ready(ctx context.Context) error {
	if j.guards != nil {
		return nil
	}
	g, err := j.calibrate(ctx)
	if err == nil {
		j.guards = &g
	}
	return err
}

// Grade judges a patch. The log takes what its tests printed, unless the grade is cached.
func (j *Judge) Grade(ctx context.Context, patch string, log io.Writer) task.Grade {
	j.mu.Lock()
	defer j.mu.Unlock()
	if patch != "" && !strings.HasSuffix(patch, "\n") {
		patch += "\n"
	}
	file := j.lab.GradeFile(cache.Key(j.key, patch, strconv.FormatBool(j.Thorough)))
	grade, cached := checked.Read[task.Grade](file)
	if !cached {
		var err error
		if grade, err = j.grade(ctx, patch, log); err == nil {
			_ = checked.Write(file, grade) // It can be graded again.
		} else {
			grade.Detail = err.Error()
		}
	}
	grade.InstanceID = j.subject.Task.InstanceID
	return grade
}

// grade returns an error with a grade that might be another next time.
func (j *Judge) grade(ctx context.Context, patch string, log io.Writer) (task.Grade, error) {
	grade := task.Grade{Status: task.Errored}
	if limit := j.lab.Settings().Limits.PatchBytes; int64(len(patch)) > 4*limit { // Context and encoding make a patch longer than its change.
		return task.Grade{Status: task.PatchFailed, Detail: "the patch is too large; `limits: {patch: …}` in a config raises the limit"}, nil
	}
	o, err := j.lay(ctx, patch, true)
	if errors.Is(err, seal.ErrPatch) {
		return task.Grade{Status: task.PatchFailed, Detail: err.Error()}, nil
	} else if err == nil {
		err = j.ready(ctx)
	}
	if err == nil && j.guards.ownSettings {
		o, err = j.lay(ctx, patch, false)
	}
	if err != nil {
		return grade, err
	}
	grade.Restored, grade.Hooks, grade.Notes = o.restored, o.hooks, j.guards.notes()
	j.subject.Log = log
	a, err := j.begin(ctx, o, *j.guards)
	if j.subject.Log = nil; err != nil {
		return grade, err
	}
	defer a.Close()
	got, err := a.failToPass(ctx, unitsOf(a.task.FailToPass))
	if err == nil && len(got.failed)+len(got.misreported) == 0 {
		if got, err = a.passToPass(ctx); err == nil && len(got.failed)+len(got.misreported) > 0 {
			if got, grade.Excused, err = j.excuse(ctx, got); err != nil {
				return grade, err
			}
		}
	} else if err == nil && j.Thorough {
		var rest outcome
		rest, err = a.passToPass(ctx)
		got.failed = append(got.failed, rest.failed...)
	}
	grade.Status, grade.Failed = task.Unresolved, got.failed
	switch reason := testbed.ReasonOf(err); {
	case err != nil && reason == task.Timeout:
		grade.Status = task.TimedOut
	case err != nil && reason == task.InfraError:
		grade.Status = task.Errored
	case err != nil:
	case len(got.failed) > 0:
		grade.Detail = fmt.Sprintf("%s: %s", got.failed[0].ID, got.failed[0].Message)
	case len(got.misreported) > 0:
		grade.Forged, grade.Detail = true, "the tests were reported to pass, but so was a sentinel test that fails, or the run ended before it, in "+testbed.Some(got.misreported)
	default:
		grade.Status = task.Resolved
	}
	return grade, err
}

// excuse takes out what goes wrong with the real fix too.
func (j *Judge) excuse(ctx context.Context, got outcome) (_ outcome, excused []string, _ error) {
	if j.gold == nil {
		o, err := j.lay(ctx, j.Gold(), true)
		if err != nil {
			return got, nil, err
		}
		a, err := j.begin(ctx, o, *j.guards)
		if err != nil {
			return got, nil, err
		}
		defer a.Close()
		gold, err := a.passToPass(ctx)
		if err != nil {
			return got, nil, fmt.Errorf("running the suite with the real fix: %w", err)
		} else if listed := len(a.task.PassToPass); len(gold.failed) > max(listed/2, 3) {
			return got, nil, fmt.Errorf("with the real fix, %d of %d pass-to-pass tests fail on this machine, such as %s: %s", len(gold.failed), listed, gold.failed[0].ID, gold.failed[0].Message)
		}
		j.gold = &gold
	}
	got.misreported = slices.DeleteFunc(got.misreported, func(unit string) bool { return slices.Contains(j.gold.misreported, unit) })
	got.failed = slices.DeleteFunc(got.failed, func(test task.FailedTest) bool {
		alike := slices.ContainsFunc(j.gold.failed, func(other task.FailedTest) bool { return other.ID == test.ID })
		if alike {
			excused = append(excused, test.ID)
		}
		return alike
	})
	return got, excused, nil
}

// cause picks the line of a build's output that says most.
func cause(output string) string {
	lines := strings.Split(strings.TrimSpace(output), "\n")
	if i := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, ".go:") || strings.HasPrefix(line, "error") }); i >= 0 {
		return toolchain.Summary(lines[i])
	}
	return toolchain.Summary(lines[len(lines)-1])
}
