package runs

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/fixmine/fixmine/internal/disk"
	"github.com/fixmine/fixmine/task"
)

// Merge copies the trials of the named run from other copies of a dataset into the one in dir.
// It writes nothing if their harnesses differ.
func Merge(ctx context.Context, dir, name string, others []string) error {
	into, err := At(dir, name)
	if err != nil {
		return err
	}
	header, sources, err := mergeHeaders(dir, name, others)
	if err != nil || len(sources) == 0 {
		return err
	}
	lock, err := into.Lock()
	if err != nil {
		return err
	}
	defer lock.Close()
	for _, source := range sources {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := into.take(source); err != nil {
			return err
		}
	}
	return into.SaveHeader(header)
}

// mergeHeaders returns the header of the merged run, and the copies of the run that have begun.
func mergeHeaders(dir, name string, others []string) (Header, []Run, error) {
	var merged Header
	var sources []Run
	var drift Drift
	wanted := map[string]int{}
	first := ""
	for _, dataset := range append([]string{dir}, others...) {
		run := Run{name, filepath.Join(runsDir(dataset), name)}
		header, worked, err := run.State()
		if err != nil {
			return Header{}, nil, err
		}
		if header.Format == 0 || dataset == dir && !worked {
			continue
		}
		// A trial that does not say what it was made with relies on its header for that.
		needsDrift, err := run.has(func(r Record) bool { return r.Worked && r.MadeWith == nil })
		if err != nil {
			return Header{}, nil, err
		}
		if needsDrift || first == "" {
			drift = DriftOf(header.Harness)
		}
		if first == "" {
			merged = header
			first = dataset
		}
		if changed := Conflicts(merged.Harness, header.Harness, task.Limits{}); len(changed) > 0 {
			const conflict = "the run %s has other settings in %s than in %s, and one run has one harness:\n  %s"
			return Header{}, nil, fmt.Errorf(conflict, name, first, dataset, strings.Join(changed, "\n  "))
		}
		for id, repeats := range header.Wanted {
			wanted[id] = max(wanted[id], repeats)
		}
		if header.Revision >= merged.Revision {
			merged = header
		}
		sources = append(sources, run)
	}
	merged.Wanted = wanted
	merged.Harness = drift.Onto(merged.Harness)
	return merged, sources, nil
}

// take copies another run's tokens and trials. Of two attempts at the same trial, a finished one
// wins over an unfinished one, and otherwise the later one wins. The other is set aside.
func (r Run) take(from Run) error {
	trials, err := from.Trials()
	if err != nil {
		return err
	}
	for _, source := range trials {
		if err := r.takeTrial(source); err != nil {
			return err
		}
	}
	err = disk.LinkOrCopy(filepath.Join(from.dir, replacedDir), filepath.Join(r.dir, replacedDir), true)
	if err != nil {
		return err
	}
	return disk.LinkOrCopy(filepath.Join(from.dir, spentDir), filepath.Join(r.dir, spentDir), false)
}

func (r Run) takeTrial(source Trial) error {
	target := Trial{filepath.Join(r.dir, trialsDir, filepath.Base(source.Dir))}
	theirs, found, err := source.Record()
	if err != nil || !found {
		return err
	}
	ours, found, err := target.Record()
	if err != nil {
		return err
	}
	if found {
		if ours.Worked && !theirs.Worked {
			return nil
		}
		later, err := isLater(source, target)
		if err != nil || !later && ours.Worked == theirs.Worked {
			return err
		}
		same, err := sameAttempt(source, target, theirs, ours)
		if err != nil {
			return err
		}
		if same { // It has only been graded anew.
			return disk.LinkOrCopy(source.Dir, target.Dir, true)
		}
	}
	// The directory goes into place whole.
	staged := filepath.Join(r.dir, "merging")
	if err := os.RemoveAll(staged); err != nil {
		return err
	}
	if err := disk.LinkOrCopy(source.Dir, staged, true); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(target.Dir), 0o755); err != nil {
		return err
	}
	if err := target.SetAside(); err != nil {
		return err
	}
	return os.Rename(staged, target.Dir)
}

func isLater(a, b Trial) (bool, error) {
	first, err := os.Stat(a.Path(recordFile))
	if err != nil {
		return false, err
	}
	second, err := os.Stat(b.Path(recordFile))
	if err != nil {
		return false, err
	}
	return first.ModTime().After(second.ModTime()), nil
}

// sameAttempt reports whether two trials differ in no more than their grades.
func sameAttempt(a, b Trial, ofA, ofB Record) (bool, error) {
	ofA.Grade = task.Grade{}
	ofB.Grade = task.Grade{}
	if !ofA.Worked || !ofB.Worked || !reflect.DeepEqual(ofA.Trial, ofB.Trial) {
		return false, nil
	}
	first, err := a.Read(PatchFile)
	if err != nil {
		return false, err
	}
	second, err := b.Read(PatchFile)
	return first == second, err
}
