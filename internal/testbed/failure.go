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

// ReasonOf gives the reason for an error of this package. One that nothing in
// the project explains is the machine's.
func ReasonOf(err error) task.Reason {
	if failure := new(Failure); errors.As(err, &failure) {
		return failure.Reason
	}
	return task.InfraError
}

// setupFailure blames err on the project's set-up, unless it has a reason already.
func setupFailure(doing string, err error) error {
	if failure := new(Failure); err == nil || errors.As(err, &failure) || errors.Is(err, context.Canceled) {
		return err
	}
	return &Failure{Reason: task.SetupFailed, Err: fmt.Errorf("%s: %w", doing, err)}
}
