package export

import (
	"context"

	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/task"
)

// Rewrite passes each task of the dataset in dir through change, and writes the dataset again.
// As for [Write], the caller keeps other writers out. warn may be nil.
func Rewrite(ctx context.Context, dir string, warn func(string), change func(task.Task) (task.Task, error)) error {
	data, err := dataset.Open(dir)
	if err != nil {
		return err
	}
	defer data.Close()
	tasks := func(yield func(task.Task, error) bool) {
		for t, err := range data.Tasks() {
			if err == nil {
				t, err = change(t)
			}
			if !yield(t, err) {
				return
			}
		}
	}
	return Write(ctx, Options{Dir: dir, Settings: data.Manifest.Settings, Tasks: tasks, Dropped: data.Manifest.Dropped, Warn: warn})
}
