package sandboxtest

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/fixmine/fixmine/internal/sandbox"
)

// helperFlag makes the test binary do one of the actions, which a shell cannot,
// and print "yes" or "no" for whether that worked.
const helperFlag = "-sandboxtest-helper"

var actions = map[string]func(argument string) error{
	"dial":           dial,
	"echo":           echo,
	"serve":          serve,
	"read-only":      readOnly,
	"allocate":       allocate,
	"daemon":         startDaemon,
	"hold":           hold,
	"user-namespace": makeUserNamespace,
	"keyring":        findKeyring,
}

func init() {
	if len(os.Args) != 4 || os.Args[1] != helperFlag {
		return
	}
	if actions[os.Args[2]](os.Args[3]) == nil {
		fmt.Println("yes")
	} else {
		fmt.Println("no")
	}
	syscall.Exit(0) // os.Exit would have a binary built for coverage complain
}

// withHelper is like shell, for a script that can call `helper ACTION ARGUMENT`.
func (s Subject) withHelper(script string, args ...string) sandbox.Spec {
	self, err := os.Executable()
	s.must(err)
	spec := shell(`helper() { "$HELPER" `+helperFlag+` "$1" "$2"; }; `+script, args...)
	spec.Env = []string{"HELPER=" + self}
	return sharing(spec, self, sandbox.ReadOnly)
}

func dial(address string) error {
	conn, err := net.DialTimeout("tcp", address, patience)
	if err != nil {
		return err
	}
	return conn.Close()
}

// serve listens, connects to itself, says so, and keeps the port until its input ends.
func serve(address string) error {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	defer listener.Close()
	if err := dial(address); err != nil {
		return err
	}
	fmt.Println("serving")
	_, err = io.Copy(io.Discard, os.Stdin)
	return err
}

func readOnly(path string) error {
	const flag = 1 // ST_RDONLY
	var stat unix.Statfs_t
	if err := unix.Statfs(path, &stat); err != nil {
		return err
	}
	return expect("read-only", stat.Flags&flag != 0, true)
}

func allocate(string) error {
	memory := make([]byte, 4*smallMemory)
	for i := 0; i < len(memory); i += os.Getpagesize() {
		memory[i] = 1
	}
	time.Sleep(patience)
	runtime.KeepAlive(memory)
	return nil
}

// startDaemon returns when a process in a session of its own holds the lock,
// and the output pipes too.
func startDaemon(lock string) error {
	daemon := exec.Command(os.Args[0], helperFlag, "hold", lock)
	daemon.Stdout = os.Stdout
	daemon.Stderr = os.Stderr
	daemon.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := daemon.Start(); err != nil {
		return err
	}
	// The test may see the lock first, and be over by the next look.
	eventually(patience, func() bool { return isHeld(lock) || !exists(lock) })
	return expect("locked", isHeld(lock), true)
}

// hold keeps a file locked until the test's clean-up removes it.
func hold(lock string) error {
	fd, err := unix.Open(lock, unix.O_RDONLY, 0)
	if err != nil {
		return err
	}
	if err := unix.Flock(fd, unix.LOCK_EX); err != nil {
		return err
	}
	eventually(2*patience, func() bool { return !exists(lock) })
	return nil
}

func isHeld(lock string) bool {
	file, err := os.Open(lock)
	if err != nil {
		return false
	}
	defer file.Close()
	return unix.Flock(int(file.Fd()), unix.LOCK_SH|unix.LOCK_NB) != nil
}
