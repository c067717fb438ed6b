package pipeline

import (
	"fmt"
	"iter"

	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/task"
)

// cursors read several datasets side by side, each once.
type cursors struct {
	datasets []*dataset.Dataset
	next     []func() (task.Task, error, bool)
	stops    []func()
}

func newCursors(datasets []*dataset.Dataset) *cursors {
	c := &cursors{datasets: datasets}
	for _, data := range datasets {
		next, stop := iter.Pull2(data.Tasks())
		c.next = append(c.next, next)
		c.stops = append(c.stops, stop)
	}
	return c
}

// find goes on in one dataset to a task. They are asked for in its order.
func (c *cursors) find(which int, id string) (task.Task, error) {
	for {
		if t, err, more := c.next[which](); !more {
			return t, fmt.Errorf("%s lacks the task %s, or has it out of order; `fixmine verify` checks its files", c.datasets[which].Dir, id)
		} else if err != nil || t.InstanceID == id {
			return t, err
		}
	}
}

func (c *cursors) stop() {
	for _, stop := range c.stops {
		stop()
	}
}
