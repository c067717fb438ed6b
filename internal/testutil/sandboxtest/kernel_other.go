//go:build !linux

package sandboxtest

import (
	"errors"
	"os"

	"github.com/fixmine/fixmine/internal/testutil"
)

func makeUserNamespace(string) error { return errors.ErrUnsupported }

func findKeyring(string) error { return errors.ErrUnsupported }

func (s Subject) newTerminal() (master, slave *os.File) {
	testutil.Lacks(s, "Linux pseudo-terminals")
	return nil, nil
}
