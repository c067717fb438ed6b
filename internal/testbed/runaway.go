package testbed

import (
	"errors"
	"time"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/sandbox"
	"github.com/fixmine/fixmine/task"
)

// Overran reports whether a run's error says that it passed a limit, on time or on anything else.
func Overran(err error) bool {
	reason := ReasonOf(err)
	return reason == task.Timeout || reason == task.TooLarge
}

// maxRunaways bounds what a change can cost whose tests all hang.
const maxRunaways = 30

// Runaways is for a tree on which a test is known to run away, as one does that meets an endless
// loop. A command that passes a limit then counts as a crash, so that the test is found and fails.
type Runaways struct {
	// Time, if set, is a shorter limit for each command.
	Time  time.Duration
	count int
}

// watch makes a shell's commands end as r says.
func (r *Runaways) watch(sh *shell) {
	sh.runaways = r
	if r.Time > 0 {
		sh.spec.Limits.Time = min(sh.spec.Limits.Time, r.Time)
	}
}

func (r *Runaways) asCrash(result sandbox.Result, err error) (sandbox.Result, error) {
	const killed = 137
	_, pastLimit := errors.AsType[*language.LimitError](err)
	outOfTime := err == nil && result.Exceeded == sandbox.TimeLimit
	if !pastLimit && !outOfTime || r.count >= maxRunaways {
		return result, err
	}
	r.count++
	return sandbox.Result{ExitCode: killed}, nil
}
