package sandbox

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/fixmine/fixmine/internal/sandbox/internal/guest"
)

// process is a sandbox's process 1, seen from outside. When it ends, the kernel kills all other
// processes of the sandbox, and reports its exit only after theirs.
type process struct {
	cmd       *exec.Cmd
	control   guest.Control
	input     *os.File
	stopInput func()
	outputs   [2]*output
}

func startProcess(spec Spec, host guest.Host) (*process, error) {
	control, guestEnd, err := guest.NewControl()
	if err != nil {
		return nil, err
	}
	defer guestEnd.Close()
	stdin, input, err := os.Pipe()
	if err != nil {
		control.Close()
		return nil, err
	}
	defer stdin.Close()

	outputs := newOutputs(spec.Stdout, spec.Stderr)
	cmd := &exec.Cmd{
		Path: "/proc/self/exe",
		Args: []string{guest.Name},
		// The guest's threads count toward the kernel's cap on tasks.
		Env:         []string{"GOMAXPROCS=1"},
		Stdin:       stdin,
		Stdout:      outputs[0],
		Stderr:      outputs[1],
		ExtraFiles:  []*os.File{guestEnd},
		SysProcAttr: namespaces(spec.Network, host),
	}
	if err := cmd.Start(); err != nil {
		control.Close()
		input.Close()
		if cause := errors.Unwrap(err); cause != nil {
			err = cause
		}
		return nil, fmt.Errorf("making namespaces: %w", err)
	}
	source := spec.Stdin
	if spec.Terminal {
		source = nil // the terminal's relay reads it
	}
	stopInput := feed(input, source, func() { input.Close() })
	return &process{cmd: cmd, control: control, input: input, stopInput: stopInput, outputs: outputs}, nil
}

func namespaces(network bool, host guest.Host) *syscall.SysProcAttr {
	attr := &syscall.SysProcAttr{
		Cloneflags: unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID |
			unix.CLONE_NEWIPC | unix.CLONE_NEWUTS | unix.CLONE_NEWCGROUP,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: guest.ID, HostID: os.Geteuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: guest.ID, HostID: os.Getegid(), Size: 1}},
		// Outside the caller's session, the terminal's Ctrl-C reaches only the caller.
		Setsid:    true,
		Pdeathsig: syscall.SIGKILL,
	}
	if !network {
		attr.Cloneflags |= unix.CLONE_NEWNET
	}
	if host.HasNobody {
		nobody := syscall.SysProcIDMap{ContainerID: guest.Nobody, HostID: guest.Nobody, Size: 1}
		attr.UidMappings = append(attr.UidMappings, nobody)
		attr.GidMappings = append(attr.GidMappings, nobody)
		// This drops root's supplementary groups. Other users cannot drop theirs.
		attr.GidMappingsEnableSetgroups = true
		attr.Credential = &syscall.Credential{Uid: guest.ID, Gid: guest.ID}
	}
	// The guest is not root in its namespace, so it would lose its capabilities
	// at the exec. They hold inside that namespace only.
	for capability := range uintptr(unix.CAP_SETFCAP + 1) {
		attr.AmbientCaps = append(attr.AmbientCaps, capability)
	}
	return attr
}

func (p *process) kill() { _ = p.cmd.Process.Kill() }

// finish ends the sandbox, and waits until it is empty and its output is passed on.
func (p *process) finish() error {
	p.kill()
	// The guest's exit status means nothing, since it is always killed.
	_ = p.cmd.Wait()
	p.stopInput()
	p.input.Close()
	p.control.Close()
	for _, output := range p.outputs {
		if output.err != nil {
			return fmt.Errorf("passing on the command's output: %w", output.err)
		}
	}
	return nil
}
