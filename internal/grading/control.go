package grading

import (
	"context"
	"io"

	"github.com/fixmine/fixmine/task"
)

// FixPasses grades the real fix at this moment, whatever is cached. If it passes,
// a failure of the sandbox with some patch is that patch's doing.
func (j *Judge) FixPasses(ctx context.Context) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	grade, err := j.grade(ctx, j.Gold(), io.Discard)
	return err == nil && grade.Status == task.Resolved
}
