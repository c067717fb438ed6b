package sandbox

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"github.com/fixmine/fixmine/internal/sandbox/internal/guest"
)

// windowOf returns the size of the caller's terminal.
func windowOf(spec Spec) (guest.Window, error) {
	var window guest.Window
	file, _ := spec.Stdin.(*os.File)
	err := withDescriptor(file, func(fd int) error {
		columns, rows, err := term.GetSize(fd)
		window = guest.Window{Rows: uint16(rows), Columns: uint16(columns)}
		return err
	})
	if err != nil || spec.Stdout == nil {
		return window, errors.New("an interactive command needs a terminal as its input and output")
	}
	return window, nil
}

// relayTerminal joins the caller's terminal to the master side of the command's. The caller's
// is in raw mode meanwhile, so that keys such as Ctrl-C act inside the sandbox.
// Call restore after the sandbox is killed: it first passes on the remaining output.
func relayTerminal(master *os.File, spec Spec) (restore func(), err error) {
	terminal, _ := spec.Stdin.(*os.File)
	var state *term.State
	err = withDescriptor(terminal, func(fd int) (err error) {
		state, err = term.MakeRaw(fd)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("putting the terminal in raw mode: %w", err)
	}

	resized := make(chan os.Signal, 1)
	signal.Notify(resized, unix.SIGWINCH)
	go func() {
		for range resized {
			if window, err := windowOf(spec); err == nil {
				_ = withDescriptor(master, func(fd int) error {
					return unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Row: window.Rows, Col: window.Columns})
				})
			}
		}
	}()
	stopInput := feed(master, terminal, func() {})
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		// This ends with EIO when the last process inside is gone.
		_, _ = io.Copy(spec.Stdout, master)
	}()

	return func() {
		stopInput()
		<-drained
		signal.Stop(resized)
		close(resized)
		_ = withDescriptor(terminal, func(fd int) error { return term.Restore(fd, state) })
	}, nil
}
