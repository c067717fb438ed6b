package store

import (
	"io/fs"
	"os"

	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/internal/disk"
	"github.com/fixmine/fixmine/task"
)

func (s Store) writtenPath(writer string, t task.Task) string {
	return s.path("written", cache.Key(writer, t.Patch, t.TestPatch, t.ProblemStatement, t.HintsText)+".json")
}

// ReadWritten returns the statement that a writer gave for a task as it was mined. No writer has given none.
func (s Store) ReadWritten(writer string, t task.Task) (text string, found bool, _ error) {
	if writer == "" {
		return "", false, nil
	}
	return disk.ReadRecord[string](s.writtenPath(writer, t))
}

// SaveWritten stores that statement.
func (s Store) SaveWritten(writer string, t task.Task, text string) error {
	return disk.WriteRecord(s.writtenPath(writer, t), text)
}

// Images holds the images of the mined changes, by their names in a dataset.
func (s Store) Images() fs.FS { return os.DirFS(s.path()) }
