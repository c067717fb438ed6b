package validate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/testbed"
	"github.com/fixmine/fixmine/internal/toolchain"
	"github.com/fixmine/fixmine/task"
)

// VerifyOptions configure [Verify].
type VerifyOptions struct {
	// Dir is the dataset's folder. Its source repository is not needed.
	Dir string
	// Sandbox names the back end. The default is the first that works.
	Sandbox string
	// Jobs is how many tasks are checked at once, by default one a processor.
	Jobs int
	// TimeoutSeconds, if set, replaces the dataset's limit for one test run.
	TimeoutSeconds float64
	// Limits, if set, replace those that the folder was built with on this machine.
	Limits task.Limits
	// Credentials are for private registries.
	Credentials task.Credentials
	// Progress, if set, is told of each task as it ends, one call at a time.
	Progress func(task.Progress)
	// Warn may be nil.
	Warn func(string)
}

func (opts VerifyOptions) openLab(ctx context.Context, data *dataset.Dataset) (*testbed.Lab, error) {
	return testbed.OpenFor(ctx, data, testbed.Options{
		Sandbox: opts.Sandbox, Settings: task.Settings{TimeoutSeconds: opts.TimeoutSeconds, Limits: opts.Limits}, Credentials: opts.Credentials, Warn: opts.Warn,
	})
}

// Check is the result for one task, or for the dataset's files.
type Check struct {
	// InstanceID is empty for the files.
	InstanceID string   `json:"instance_id"`
	OK         bool     `json:"ok"`
	Problems   []string `json:"problems"`
}

// Verify checks the hash of each file of a dataset. If they hold, it goes on to
// prove for each task that its repository is sealed, that an agent sees no copy of
// the project, that its listed tests pass with the fix, and that its fail-to-pass tests do not pass without it.
func Verify(ctx context.Context, opts VerifyOptions) ([]Check, error) {
	data, err := dataset.Open(opts.Dir)
	if err != nil {
		return nil, err
	}
	defer data.Close()
	checks := []*Check{newCheck("", data.CheckFiles())}
	if !checks[0].OK {
		return []Check{*checks[0]}, nil
	}
	lab, err := opts.openLab(ctx, data)
	if err != nil {
		return nil, err
	}
	defer lab.Close()
	var mu sync.Mutex
	progress := task.Progress{Stage: "verify", Total: data.Manifest.Counts.Tasks}
	progress.Send(opts.Progress)
	var group errgroup.Group
	group.SetLimit(cmp.Or(max(opts.Jobs, 0), runtime.GOMAXPROCS(0)))
	var readErr error
	for t, err := range data.Tasks() {
		if readErr = cmp.Or(err, ctx.Err()); readErr != nil {
			break
		}
		check := new(Check)
		checks = append(checks, check)
		group.Go(func() error {
			*check = *newCheck(t.InstanceID, verifyTask(ctx, lab, data, t))
			mu.Lock()
			defer mu.Unlock()
			if ctx.Err() == nil {
				progress.Step(t.InstanceID, map[bool]string{true: "ok", false: "FAILED"}[check.OK]).Send(opts.Progress)
			}
			return ctx.Err()
		})
	}
	if err := cmp.Or(group.Wait(), readErr); err != nil {
		return nil, err
	}
	var all []Check
	for _, check := range checks {
		all = append(all, *check)
	}
	return all, nil
}

func newCheck(id string, errs []error) *Check {
	check := &Check{InstanceID: id, Problems: []string{}}
	for _, err := range errs {
		if err != nil {
			check.Problems = append(check.Problems, err.Error())
		}
	}
	check.OK = len(check.Problems) == 0
	return check
}

func verifyTask(ctx context.Context, lab *testbed.Lab, data *dataset.Dataset, t task.Task) []error {
	subject, err := testbed.Stored(ctx, data, t)
	if err != nil {
		return []error{err}
	}
	if len(t.FailToPass) == 0 {
		return []error{errors.New("it has no fail-to-pass test")}
	}
	bed, err := lab.Prepare(ctx, subject)
	if err != nil {
		return []error{err}
	}
	defer bed.Close()
	return []error{bed.CheckSeal(ctx), bed.CheckCopies(ctx), goldPasses(ctx, bed, t), emptyFails(ctx, bed, t)}
}

// goldPasses gives a pass-to-pass test a second run, since it has passed only
// once on each side. A fail-to-pass test gets none.
func goldPasses(ctx context.Context, bed *testbed.Bed, t task.Task) error {
	listed := slices.Concat(t.FailToPass, t.PassToPass)
	report, err := bed.Test(ctx, testbed.After, toolchain.Selection{}, listed)
	if err != nil {
		return err
	}
	missed := notPassing(report, t.FailToPass)
	if len(missed) == 0 {
		if missed = notPassing(report, t.PassToPass); len(missed) == 0 {
			return nil
		}
		if report, err = bed.Test(ctx, testbed.After, toolchain.Selection{Tests: missed}, nil); err != nil {
			return err
		}
		if missed = notPassing(report, missed); len(missed) == 0 {
			return nil
		}
	}
	cause := report.Results[missed[0]].Message
	if report.Unbuilt(missed[0]) {
		cause = evidence(report)
	}
	return fmt.Errorf("with the fix, %d listed tests do not pass, such as %s: %s", len(missed), missed[0], cmp.Or(cause, "it did not run"))
}

func emptyFails(ctx context.Context, bed *testbed.Bed, t task.Task) error {
	report, err := bed.Test(ctx, testbed.Before, toolchain.Selection{Tests: t.FailToPass}, nil)
	if err != nil {
		return err
	}
	for _, id := range t.FailToPass {
		if report.Results[id].Outcome == toolchain.Passed {
			return fmt.Errorf("%s passes without the fix", id)
		}
	}
	return nil
}

func notPassing(report *toolchain.Report, ids []string) []string {
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return report.Results[id].Outcome == toolchain.Passed })
}
