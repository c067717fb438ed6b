package runs

import (
	"os"
	"path/filepath"
	"reflect"

	"github.com/fixmine/fixmine/internal/disk"
	"github.com/fixmine/fixmine/task"
)

// Take copies another run's tokens and trials. Of two makings of a trial, a finished one
// goes before an unfinished one, and then the later. One that gives way is set aside.
func (r Run) Take(from Run) error {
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
		same, err := sameMaking(source, target, theirs, ours)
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

// sameMaking reports whether two trials differ in no more than their grades.
func sameMaking(a, b Trial, ofA, ofB Record) (bool, error) {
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
