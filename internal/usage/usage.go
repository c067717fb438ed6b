// Package usage marks the errors that the caller can fix by changing a flag,
// an option or the config, so that the command line gives them their own exit code.
package usage

import (
	"errors"
	"fmt"
)

type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

// Errorf is [fmt.Errorf] for bad usage.
func Errorf(format string, args ...any) error {
	return usageError{fmt.Errorf(format, args...)}
}

// Is reports whether err, or an error that it wraps, came from [Errorf].
func Is(err error) bool {
	return errors.As(err, &usageError{})
}
