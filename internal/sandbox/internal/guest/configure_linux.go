package guest

import (
	"errors"
	"fmt"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// configure sets up the namespaces, and what the command inherits from this process.
func configure(plan *Plan) error {
	err := errors.Join(
		os.NewSyscallError("sethostname", unix.Sethostname([]byte(Hostname))),
		os.NewSyscallError("setdomainname", unix.Setdomainname([]byte("(none)"))),
	)
	if err != nil {
		return err
	}
	// In a user namespace of its own the command would have capabilities again.
	if err := setProc("sys/user/max_user_namespaces", 0); err != nil {
		return err
	}
	if !plan.Network {
		if err := raiseLoopback(); err != nil {
			return fmt.Errorf("starting the loopback interface: %w", err)
		}
		// As in a container, a test may listen on port 80.
		_ = setProc("sys/net/ipv4/ip_unprivileged_port_start", 0)
	}
	setBackstops(plan)
	if err := closeOnExec(); err != nil {
		return err
	}
	// This keeps the command from tracing this process, and from reading its files in /proc.
	return os.NewSyscallError("prctl", unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0))
}

// setBackstops makes the kernel bound what can happen between two checks of the caller's watcher.
// The kernel may refuse any of these, usually because a tighter bound applies already.
func setBackstops(plan *Plan) {
	_ = setProc("self/oom_score_adj", 1000)
	// A limit of 1, unlike 0, also keeps dumps from the host's crash collector.
	_ = unix.Setrlimit(unix.RLIMIT_CORE, &unix.Rlimit{Cur: 1, Max: 1})
	// Earlier kernels count the user's processes outside as well.
	if plan.Host.Kernel.AtLeast(5, 14) {
		tasks := uint64(plan.Tasks)
		_ = unix.Setrlimit(unix.RLIMIT_NPROC, &unix.Rlimit{Cur: tasks, Max: tasks})
	}
	// Root is exempt from that limit. On earlier kernels pid_max is the whole
	// machine's, and must not be touched.
	if plan.Host.Root && plan.Host.Kernel.AtLeast(6, 14) {
		const reserved = 300 // the kernel uses the lowest ids only once
		_ = setProc("sys/kernel/pid_max", plan.Tasks+reserved)
	}
}

func setProc(name string, value int) error {
	return os.WriteFile(procDir+"/"+name, []byte(strconv.Itoa(value)), 0)
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}

// closeOnExec keeps the command from inheriting the control socket, or any descriptor that the caller inherited.
func closeOnExec() error {
	entries, err := os.ReadDir(procDir + "/self/fd")
	for _, entry := range entries {
		if fd, _ := strconv.Atoi(entry.Name()); fd >= controlFD {
			unix.CloseOnExec(fd)
		}
	}
	return err
}

// listen opens a port on the sandbox's loopback. The socket stays in that network
// wherever its descriptor goes, so the caller can accept on it from outside.
func listen(port int) (int, error) {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err == nil {
		err = unix.Bind(fd, &unix.SockaddrInet4{Port: port, Addr: [4]byte{127, 0, 0, 1}})
	}
	if err == nil {
		err = unix.Listen(fd, unix.SOMAXCONN)
	}
	if err != nil {
		return 0, fmt.Errorf("listening on port %d: %w", port, err)
	}
	return fd, nil
}
