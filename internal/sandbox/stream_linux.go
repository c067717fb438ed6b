package sandbox

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"reflect"
	"sync"
	"sync/atomic"

	"golang.org/x/term"

	"golang.org/x/sys/unix"
)

// output stands between the command and a writer. It makes os/exec use a pipe
// even for a file, and keeps the writer's error, which os/exec drops for a
// process that was killed.
type output struct {
	to  io.Writer
	err error
}

// newOutputs gives both streams one output if they have one writer, so that
// they share a pipe and stay in order.
func newOutputs(stdout, stderr io.Writer) [2]*output {
	first := &output{to: stdout}
	if stdout != nil && reflect.ValueOf(stdout).Comparable() && stdout == stderr {
		return [2]*output{first, first}
	}
	return [2]*output{first, {to: stderr}}
}

func (o *output) Write(data []byte) (int, error) {
	if o.to == nil {
		return len(data), nil
	}
	n, err := o.to.Write(data)
	o.err = err
	return n, err
}

// feed copies from, which may be nil, to the command in the background, and then
// calls atEnd. Nothing waits for it, since a read may never return.
func feed(to io.Writer, from io.Reader, atEnd func()) (stop func()) {
	var stopped atomic.Bool
	if file, ok := from.(*os.File); ok {
		from = pollingReader{file, &stopped}
	}
	go func() {
		defer atEnd()
		if from != nil {
			// A command need not read its input.
			_, _ = io.Copy(to, from)
		}
	}()
	return func() { stopped.Store(true) }
}

// pollingReader reads only when data is ready. A read that stayed blocked after the run
// would swallow the next thing that the user types.
type pollingReader struct {
	file    *os.File
	stopped *atomic.Bool
}

func (r pollingReader) Read(buffer []byte) (int, error) {
	const patienceMillis = 100
	for {
		var ready int
		err := withDescriptor(r.file, func(fd int) (err error) {
			ready, err = unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, patienceMillis)
			return err
		})
		switch {
		case r.stopped.Load():
			return 0, io.EOF
		case err != nil && !errors.Is(err, unix.EINTR):
			return 0, err
		case ready > 0:
			return r.file.Read(buffer)
		}
	}
}

// withDescriptor is safe against a concurrent Close, and unlike [os.File.Fd]
// leaves the file's blocking mode alone.
func withDescriptor(file *os.File, use func(fd int) error) error {
	conn, err := file.SyscallConn()
	if err != nil {
		return err
	}
	var useErr error
	if err := conn.Control(func(fd uintptr) { useErr = use(int(fd)) }); err != nil {
		return err
	}
	return useErr
}

// windowOf returns the size of the caller's terminal.
func windowOf(spec Spec) (*unix.Winsize, error) {
	file, _ := spec.Stdin.(*os.File)
	var columns, rows int
	err := withDescriptor(file, func(fd int) (err error) {
		columns, rows, err = term.GetSize(fd)
		return err
	})
	if err != nil || spec.Stdout == nil {
		return nil, errors.New("an interactive command needs a terminal as its input and output")
	}
	return &unix.Winsize{Row: uint16(rows), Col: uint16(columns)}, nil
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
				_ = withDescriptor(master, func(fd int) error { return unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, window) })
			}
		}
	}()
	stopInput := feed(master, terminal, func() {})
	var copying sync.WaitGroup
	// This ends with EIO when the last process inside is gone.
	copying.Go(func() { _, _ = io.Copy(spec.Stdout, master) })

	return func() {
		stopInput()
		copying.Wait()
		signal.Stop(resized)
		close(resized)
		_ = withDescriptor(terminal, func(fd int) error { return term.Restore(fd, state) })
	}, nil
}
