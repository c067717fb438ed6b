// Package evaluate measures agents on a dataset. [Run] runs one offline and grades
// its patches, [Grade] grades patches from elsewhere, [Audit] finds the trials that
// went for the answer, and [Summarize] scores the runs with their uncertainty.
// [Regrade] brings stored grades up to date.
//
// Runs are kept in the dataset's private state. Each trial is stored as it ends, so
// a call that is cancelled goes on from there when it is made again.
package evaluate

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"sync"

	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/dataset/selection"
	"github.com/fixmine/fixmine/internal/grading"
	"github.com/fixmine/fixmine/internal/testbed"
	"github.com/fixmine/fixmine/task"
)

// Options are what [Run] and [Grade] share.
type Options struct {
	// Dir is the dataset's directory. Its source repository is not needed.
	Dir string
	task.Filter
	// Sandbox names the back end. The default is the first that works.
	Sandbox string
	// Jobs is how many trials are worked on at once, by default one a CPU.
	Jobs int
	// TimeoutSeconds, if set, replaces the dataset's limit for one test run.
	TimeoutSeconds float64
	// Limits, if set, replace those that the directory was built with on this machine.
	Limits task.Limits
	// Credentials are for private registries.
	Credentials task.Credentials
	// Cutoff is the day or month at which the model's training data ends, for reports.
	Cutoff string
	// Progress and Warn may be nil. Progress is called once at a time.
	Progress func(task.Progress)
	Warn     func(string)
}

// chosenTasks is an open dataset, and the tasks that are chosen of it.
type chosenTasks struct {
	data  *dataset.Dataset
	tasks []task.Task
	// ids gives each task's id, by that and by its alias.
	ids map[string]string
	// leftOut, if set, says how many rejected tasks are not chosen.
	leftOut string
}

// choose opens a dataset, which the caller closes.
func choose(dir string, filter task.Filter) (s chosenTasks, err error) {
	chosen, err := selection.New(dir, filter)
	if err != nil {
		return s, err
	} else if s.data, err = dataset.Open(dir); err != nil {
		return s, err
	}
	err = s.data.CheckAnswers()
	if err == nil {
		err = s.read(chosen)
	}
	if err != nil {
		s.data.Close()
	}
	return s, err
}

func (s *chosenTasks) read(chosen selection.Tasks) error {
	s.ids = map[string]string{}
	chosen.Warn = func(text string) { s.leftOut = text }
	for t, err := range chosen.Of(func(yield func(task.Task, error) bool) {
		for t, err := range s.data.Tasks() {
			if s.ids[t.InstanceID], s.ids[dataset.Alias(t)] = t.InstanceID, t.InstanceID; !yield(t, err) {
				return
			}
		}
	}) {
		if s.tasks = append(s.tasks, t); err != nil {
			return err
		}
	}
	if len(s.tasks) == 0 && len(s.ids) > 0 {
		return fmt.Errorf("no task is left that is chosen and neither retired nor rejected; `fixmine list %s` gives their flags and dates", s.data.Dir)
	} else if len(s.tasks) == 0 {
		return fmt.Errorf("%s has no task; `fixmine list %[1]s --rejected` says why", s.data.Dir)
	}
	return nil
}

// workshop is a selection with a host to work in.
type workshop struct {
	Options
	chosenTasks
	host *testbed.Host

	mu       sync.Mutex
	judges   map[string]func() (*grading.Judge, error)
	progress task.Progress
}

// open returns a workshop without a host. The caller closes it.
func open(opts Options) (*workshop, error) {
	if opts.Warn == nil {
		opts.Warn = func(string) {}
	}
	s, err := choose(opts.Dir, opts.Filter)
	if err == nil && s.leftOut != "" {
		opts.Warn(s.leftOut)
	}
	return &workshop{Options: opts, chosenTasks: s, judges: map[string]func() (*grading.Judge, error){}}, err
}

// openLab closes any earlier one, with its judges.
func (w *workshop) openLab(ctx context.Context) (err error) {
	w.closeLab()
	w.host, err = testbed.OpenFor(ctx, w.data, testbed.Options{
		Sandbox: w.Sandbox, Settings: task.Settings{TimeoutSeconds: w.TimeoutSeconds, Limits: w.Limits}, Credentials: w.Credentials, Warn: w.Warn,
	})
	return err
}

func (w *workshop) closeLab() {
	if w.host != nil {
		w.host.Close()
	}
	w.host = nil
	clear(w.judges)
}

func (w *workshop) close() {
	w.closeLab()
	w.data.Close()
}

func (w *workshop) judge(ctx context.Context, t task.Task) (*grading.Judge, error) {
	w.mu.Lock()
	if w.judges[t.InstanceID] == nil {
		w.judges[t.InstanceID] = sync.OnceValues(func() (*grading.Judge, error) { return grading.New(ctx, w.host, w.data, t) })
	}
	once := w.judges[t.InstanceID]
	w.mu.Unlock()
	return once()
}

// each calls do for 0 to n-1, some at once. After an error it starts no more, and
// lets those that have started end. do returns what to show of its item.
func (w *workshop) each(ctx context.Context, stage string, n int, do func(i int) (id, outcome string, err error)) error {
	w.progress = task.Progress{Stage: stage, Total: n}
	w.progress.Send(w.Progress)
	var group sync.WaitGroup
	var failure error
	next := 0
	for range cmp.Or(max(w.Jobs, 0), runtime.GOMAXPROCS(0)) {
		group.Go(func() {
			w.mu.Lock()
			defer w.mu.Unlock()
			for next < n && failure == nil {
				i := next
				next++
				w.mu.Unlock()
				id, outcome, err := do(i)
				w.mu.Lock()
				if ctx.Err() != nil {
					failure = ctx.Err()
					return
				}
				if failure == nil {
					failure = err
				}
				if outcome != "" {
					w.progress.Step(id, outcome).Send(w.Progress)
				}
			}
		})
	}
	group.Wait()
	return failure
}

// count is a number with its noun.
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
