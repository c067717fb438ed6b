package sandbox

import (
	"errors"
	"io"
	"os"
	"reflect"
	"sync/atomic"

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
