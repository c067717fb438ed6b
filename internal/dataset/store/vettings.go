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
	// Done says that Hunks has every hunk that was to be tried.
	Done bool `json:"done"`
}

// Vettings holds a [Vetting] for each task and set of tests.
type Vettings struct{ store Store }

// Vettings returns that part of the store.
func (s Store) Vettings() Vettings { return Vettings{s} }

func (v Vettings) path(t task.Task) string {
	change := []string{t.BaseCommit, t.Patch, t.TestPatch, t.Environment}
	parts := slices.Concat(change, t.FailToPass, []string{""}, t.PassToPass)
	return v.store.path("vetted", cache.Key(parts...)+".json")
}

// Load returns the zero Vetting for a task that has not been vetted with these tests.
func (v Vettings) Load(t task.Task) (Vetting, error) {
	if _, err := os.Stat(v.store.path("vetted")); disk.IsAbsent(err) {
		return Vetting{}, nil // This saves hashing the patches.
	}
	vetting, _, err := disk.ReadRecord[Vetting](v.path(t))
	return vetting, err
}

// Save stores the vetting of a task.
func (v Vettings) Save(t task.Task, vetting Vetting) error {
	return disk.WriteRecord(v.path(t), vetting)
}
