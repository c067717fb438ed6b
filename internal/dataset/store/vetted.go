package store

import (
	"os"
	"slices"

	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/internal/disk"
	"github.com/fixmine/fixmine/internal/statement/fairness"
	"github.com/fixmine/fixmine/task"
)

// Vetting is what undoing a fix's hunks has shown so far.
type Vetting struct {
	Hunks []fairness.Hunk `json:"hunks"`
	// Done says that all that were to be tried are there.
	Done bool `json:"done"`
}

func (s Store) vettingPath(t task.Task) string {
	return s.path("vetted", cache.Key(slices.Concat([]string{t.BaseCommit, t.Patch, t.TestPatch, t.Environment}, t.FailToPass, []string{""}, t.PassToPass)...)+".json")
}

// ReadVetting is empty for a task that has not been vetted with these tests.
func (s Store) ReadVetting(t task.Task) (Vetting, error) {
	if _, err := os.Stat(s.path("vetted")); disk.IsAbsent(err) {
		return Vetting{}, nil // That spares working out the key.
	}
	v, _, err := disk.ReadRecord[Vetting](s.vettingPath(t))
	return v, err
}

// SaveVetting stores it.
func (s Store) SaveVetting(t task.Task, v Vetting) error {
	return disk.WriteRecord(s.vettingPath(t), v)
}
