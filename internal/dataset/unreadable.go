package dataset

import (
	"errors"
	"io/fs"
	"syscall"
)

// Unreadable reports whether an error is about a file that may well be there and whole, but
// cannot be read. Nothing may be made anew, or left out, because of such an error.
func Unreadable(err error) bool {
	_, ofFile := errors.AsType[*fs.PathError](err)
	return ofFile && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR)
}
