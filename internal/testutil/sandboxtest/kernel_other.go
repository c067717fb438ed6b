//go:build !linux

package sandboxtest

import (
	"errors"
	"os"

	"github.com/fixmine/fixmine/internal/need"
)

func makeUserNamespace(string) error { return errors.ErrUnsupported }

func findKeyring(string) error { return errors.ErrUnsupported }

func (s subject) newTerminal() (master, slave *os.File) {
	need.Missing(s, "Linux pseudo-terminals")
	return nil, nil
}
