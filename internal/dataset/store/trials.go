package store

import (
	"net/url"
	"os"
	"strings"

	"github.com/fixmine/fixmine/internal/disk"
)

// TriedTasks are the ids of the tasks on which any run has a trial.
func (s Store) TriedTasks() (map[string]bool, error) {
	runs, err := os.ReadDir(s.path("runs"))
	if err != nil && !disk.IsAbsent(err) {
		return nil, err
	}
	ids := map[string]bool{}
	for _, run := range runs {
		trials, err := os.ReadDir(s.path("runs", run.Name(), "trials"))
		if err != nil && !disk.IsAbsent(err) {
			return nil, err
		}
		for _, trial := range trials {
			// The name is the escaped id, a digest of what the agent was given, and the trial's number.
			parts := strings.Split(trial.Name(), ".")
			if id, err := url.PathUnescape(strings.Join(parts[:max(0, len(parts)-2)], ".")); err == nil && id != "" {
				ids[id] = true
			}
		}
	}
	return ids, nil
}
