package trust

import (
	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/internal/disk"
	"github.com/fixmine/fixmine/task"
)

// Code stands for all that a task runs: its tree, its patches and its dependencies.
type Code string

// CodeOf needs a task that is sealed.
func CodeOf(t task.Task) Code {
	return Code(cache.Key("task", t.SealedCommit, t.Patch, t.TestPatch, t.Environment))
}

// Remember records the code as the user's own. It must never be that of a task
// which was read from a dataset, unless the user has asked for just that.
func (c Code) Remember() error {
	if c.Known() {
		return nil
	}
	path, err := recordOf(string(c))
	if err != nil {
		return err
	}
	if err := disk.WriteBytes(path, nil); err != nil {
		return unwritable(err)
	}
	return nil
}

// Known reports whether the user has built the task on this machine, or has accepted it.
func (c Code) Known() bool { return known(string(c)) }
