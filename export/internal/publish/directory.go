package publish

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/task"
)

// CheckDirectory refuses a directory in which anything but an earlier publication of the master would be replaced.
func CheckDirectory(to string, master *dataset.Dataset) error {
	realPath := func(path string) string { return dataset.ThroughLinks(dataset.Resolve(path)) + "/" }
	if strings.HasPrefix(realPath(to), realPath(master.Dir)) {
		return usage.Errorf("cannot publish to %s: that is inside the master copy; give a directory beside it", to)
	}
	if private := dataset.Private(to); private != "" {
		return usage.Errorf("cannot publish to %s: it holds %s, which may have answers and must not be shared; "+
			"move that away, or give a new directory", to, private)
	}
	if err := dataset.CheckWritable(to); err != nil || !dataset.Is(to) {
		return err
	}
	old, err := dataset.Open(to)
	if err != nil {
		return err
	}
	defer old.Close()
	_, err = os.Stat(filepath.Join(to, dataset.CardName))
	hasCard := !errors.Is(err, fs.ErrNotExist)
	switch {
	case old.Manifest.Published == nil:
		return usage.Errorf("cannot publish to %s: it holds a dataset that is no earlier publication; give a new directory", to)
	case !shareRepository(old.Manifest.Settings, master.Manifest.Settings):
		return usage.Errorf("cannot publish to %s: it holds a publication of other repositories; give a new directory", to)
	case old.Resaved():
		return usage.Errorf("cannot publish to %s: another program has saved its tasks again; give a new directory", to)
	case hasCard && old.CheckFile(dataset.CardName) != nil:
		return usage.Errorf("cannot publish to %s: its %s has been edited; move that away, or give a new directory",
			to, dataset.CardName)
	}
	return nil
}

func shareRepository(a, b task.Settings) bool {
	return slices.ContainsFunc(a.Each(), func(one task.Settings) bool {
		return slices.ContainsFunc(b.Each(), func(other task.Settings) bool { return one.Repo == other.Repo })
	})
}

// ToDirectory atomically replaces the dataset in the directory to with the draft.
func ToDirectory(to string, draft *dataset.Dataset) (err error) {
	update, err := dataset.Begin(to)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, update.Close()) }()
	for name := range draft.Manifest.Files {
		if err := update.Copy(draft, name); err != nil {
			return err
		}
	}
	return update.Commit(draft.Manifest)
}
