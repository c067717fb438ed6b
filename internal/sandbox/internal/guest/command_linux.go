package guest

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// The exit codes that a shell gives.
const (
	codeCannotRun = 126
	codeNotFound  = 127
	codeSignal    = 128
)

type command struct {
	argv []string
	attr syscall.ProcAttr
}

// newCommand also switches this process to the command's directory and PATH, where its name is looked up.
func newCommand(plan *Plan) (*command, error) {
	if err := unix.Chdir(plan.Dir); err != nil {
		return nil, fmt.Errorf("entering the working directory %s: %w", plan.Dir, err)
	}
	for _, pair := range plan.Env {
		if value, ok := strings.CutPrefix(pair, "PATH="); ok {
			os.Setenv("PATH", value)
		}
	}
	return &command{plan.Argv, syscall.ProcAttr{
		Env:   plan.Env,
		Files: []uintptr{0, 1, 2},
		Sys:   &syscall.SysProcAttr{Setsid: true},
	}}, nil
}

// attachTerminal puts the command on a new pseudo-terminal and returns its master side.
func (c *command) attachTerminal(size *unix.Winsize) (int, error) {
	const flags = unix.O_RDWR | unix.O_NOCTTY | unix.O_CLOEXEC
	// Non-blocking, so that closing it interrupts the caller's relay.
	master, err := unix.Open("/dev/ptmx", flags|unix.O_NONBLOCK, 0)
	if err != nil {
		return 0, err
	}
	if err := unix.IoctlSetPointerInt(master, unix.TIOCSPTLCK, 0); err != nil {
		return 0, err
	}
	slave, err := unix.Open("/dev/pts/0", flags, 0) // the first of a new instance
	if err != nil {
		return 0, err
	}
	c.attr.Files = []uintptr{uintptr(slave), uintptr(slave), uintptr(slave)}
	c.attr.Sys.Setctty = true
	return master, unix.IoctlSetWinsize(master, unix.TIOCSWINSZ, size)
}

// run starts the command and reaps every process until the command has ended.
func (c *command) run() (int, error) {
	var pid int
	var refused error
	err := onOwnThread(func() error {
		if err := confine(); err != nil {
			return err
		}
		pid, refused = c.start()
		return nil
	})
	switch {
	case err != nil:
		return 0, err
	case errors.Is(refused, unix.EAGAIN), errors.Is(refused, unix.ENOMEM):
		return 0, fmt.Errorf("starting %s: %w", c.argv[0], refused)
	case errors.Is(refused, exec.ErrNotFound), errors.Is(refused, fs.ErrNotExist):
		c.complain("command not found")
		return codeNotFound, nil
	case refused != nil:
		c.complain(refused.Error())
		return codeCannotRun, nil //nolint:nilerr // The command failed, not the sandbox.
	}
	return reapUntil(pid)
}

func (c *command) start() (int, error) {
	program := c.argv[0]
	if !strings.Contains(program, "/") {
		var err error
		if program, err = exec.LookPath(program); err != nil && !errors.Is(err, exec.ErrDot) {
			return 0, err
		}
	}
	return syscall.ForkExec(program, c.argv, &c.attr)
}

func (c *command) complain(cause string) {
	_, _ = unix.Write(int(c.attr.Files[2]), fmt.Appendf(nil, "%s: %s\n", c.argv[0], cause))
}

func reapUntil(pid int) (int, error) {
	for {
		var status unix.WaitStatus
		ended, err := unix.Wait4(-1, &status, unix.WALL, nil)
		switch {
		case errors.Is(err, unix.EINTR):
		case err != nil:
			return 0, os.NewSyscallError("wait", err)
		case ended == pid && status.Signaled():
			return codeSignal + int(status.Signal()), nil
		case ended == pid && status.Exited():
			return status.ExitStatus(), nil
		}
	}
}
