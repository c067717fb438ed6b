package store

import (
	"slices"

	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/internal/disk"
	"github.com/fixmine/fixmine/task"
)

// Original is all that a task loses when a person rewrites its statement.
type Original struct {
	Statement   string   `json:"statement"`
	Source      string   `json:"source"`
	ImageAssets []string `json:"image_assets"`
	Flags       []string `json:"flags"`
}

// Restore gives the task its statement back.
func (o Original) Restore(t task.Task) task.Task {
	t.ProblemStatement = o.Statement
	t.StatementSource = o.Source
	t.ImageAssets = o.ImageAssets
	t.SetSubset(task.SubsetMultimodal, len(o.ImageAssets) > 0)
	for _, flag := range o.Flags {
		t.AddFlag(flag)
	}
	return t
}

func (s Store) originalPath(t task.Task) string {
	return s.path("originals", cache.Key(t.InstanceID, t.FixCommit)+".json")
}

// Original returns what was kept of a task before its statement was rewritten.
func (s Store) Original(t task.Task) (_ Original, kept bool, _ error) {
	return disk.ReadRecord[Original](s.originalPath(t))
}

// SaveOriginal keeps the task's statement.
func (s Store) SaveOriginal(t task.Task) error {
	reworded := t
	reworded.SetStatement("", task.SourceManual)
	lost := slices.DeleteFunc(slices.Clone(t.Flags), reworded.Has)
	return disk.WriteRecord(s.originalPath(t), Original{t.ProblemStatement, t.StatementSource, t.ImageAssets, lost})
}

// SaveImage adds to [Store.Images].
func (s Store) SaveImage(name string, image []byte) error {
	return disk.WriteBytes(s.path(name), image)
}
