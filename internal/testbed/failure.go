package testbed

import (
	"context"
	"errors"
	"fmt"

	"github.com/fixmine/fixmine/task"
)

// Failure is an error that ends the work on one change with a reason.
type Failure struct {
	Reason task.Reason
	Err    error
}

func (f *Failure) Error() string { return f.Err.Error() }
func (f *Failure) Unwrap() error { return f.Err }

func failuref(reason task.Reason, format string, args ...any) error {
	return &Failure{Reason: reason, Err: fmt.Errorf(format, args...)}
}

// ReasonOf gives the reason for an error of this package. One that nothing in
// the project explains is the machine's.
func ReasonOf(err error) task.Reason {
	if failure, ok := errors.AsType[*Failure](err); ok {
		return failure.Reason
	}
	return task.InfraError
}

// Overran reports whether a run's error says that it passed a limit, on time or on anything else.
func Overran(err error) bool { return ReasonOf(err) == task.Timeout || ReasonOf(err) == task.TooLarge }

// setupFailure blames err on the project's set-up, unless it has a reason already.
func setupFailure(doing string, err error) error {
	if _, ok := errors.AsType[*Failure](err); ok || errors.Is(err, context.Canceled) {
		return err
	}
	return failuref(task.SetupFailed, "%s: %w", doing, err)
}
