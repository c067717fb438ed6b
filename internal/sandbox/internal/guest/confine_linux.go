package guest

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// onOwnThread runs f on a thread that ends with it. Credentials belong to a
// thread, so f can give them up while the rest of the process keeps its own.
func onOwnThread(f func() error) error {
	result := make(chan error)
	go func() {
		runtime.LockOSThread()
		result <- f()
	}()
	return <-result
}

// confine takes every privilege from this thread, and so from what it starts.
func confine() error {
	// This fails where keyrings are absent or over quota. The seccomp filter
	// denies their use either way.
	_, _ = unix.KeyctlInt(unix.KEYCTL_JOIN_SESSION_KEYRING, 0, 0, 0, 0)

	for capability := uintptr(0); ; capability++ {
		err := unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0)
		if errors.Is(err, unix.EINVAL) && capability > 0 {
			break // past the last that this kernel knows
		}
		if err != nil {
			return fmt.Errorf("dropping capabilities: %w", err)
		}
	}
	if err := setCapabilities(0); err != nil {
		return err
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("setting no_new_privs: %w", err)
	}
	if err := scopeSockets(); err != nil {
		return fmt.Errorf("applying Landlock: %w", err)
	}
	return filterSyscalls()
}

// setCapabilities leaves this thread the capabilities in mask, none of which
// outlives an exec.
func setCapabilities(mask uint32) error {
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	data := [2]unix.CapUserData{{Effective: mask, Permitted: mask}}
	return os.NewSyscallError("capset", unix.Capset(&header, &data[0]))
}

// CanScopeSockets reports whether the kernel can keep a command that has the
// host's network from the host's abstract Unix sockets, such as an X server's.
func CanScopeSockets() bool {
	const firstWithScopes = 6
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	return errno == 0 && version >= firstWithScopes
}

func scopeSockets() error {
	if !CanScopeSockets() {
		return nil
	}
	attr := unix.LandlockRulesetAttr{Scoped: unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET}
	ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return errno
	}
	defer unix.Close(int(ruleset))
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

// abis holds the system call numbers of each ABI. A process can use one other than the
// native one, as a 32-bit program does.
var abis = []struct {
	arch uint32
	// addKey is followed by request_key and keyctl everywhere.
	addKey, socket uint32
	// family is the offset of the low half of a call's first argument.
	family uint32
}{
	{unix.AUDIT_ARCH_X86_64, 248, 41, 16},
	{unix.AUDIT_ARCH_I386, 286, 359, 16},
	{unix.AUDIT_ARCH_AARCH64, 217, 198, 16},
	{unix.AUDIT_ARCH_ARM, 309, 281, 16},
	{unix.AUDIT_ARCH_RISCV64, 217, 198, 16},
	{unix.AUDIT_ARCH_LOONGARCH64, 217, 198, 16},
	{unix.AUDIT_ARCH_PPC64LE, 269, 326, 16},
	{unix.AUDIT_ARCH_S390X, 278, 359, 20},
}

// seccompFilter denies what namespaces do not isolate: keyrings, which are open to the caller's user id;
// vsock, which leads to a virtual machine's host; and io_uring, which creates sockets without passing
// the filter. Each fails as on a kernel built without it, which programs expect.
func seccompFilter() []unix.SockFilter {
	const (
		load  = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS
		and   = unix.BPF_ALU | unix.BPF_AND | unix.BPF_K
		equal = unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K
		ret   = unix.BPF_RET | unix.BPF_K

		numberOffset = 0
		archOffset   = 4
		x32Bit       = 0x40000000
		ioUringSetup = 425
	)
	type instruction = unix.SockFilter
	allow := instruction{Code: ret, K: unix.SECCOMP_RET_ALLOW}
	deny := func(errno unix.Errno) instruction {
		return instruction{Code: ret, K: unix.SECCOMP_RET_ERRNO | uint32(errno)}
	}
	var filter []instruction
	for _, abi := range abis {
		// Jt and Jf are how many instructions to skip if a comparison is true or false.
		rules := []instruction{{Code: load, K: numberOffset}, {Code: and, K: ^uint32(x32Bit)}}
		for _, number := range []uint32{abi.addKey, abi.addKey + 1, abi.addKey + 2, ioUringSetup} {
			rules = append(rules, instruction{Code: equal, K: number, Jf: 1}, deny(unix.ENOSYS))
		}
		rules = append(rules, instruction{Code: equal, K: abi.socket, Jt: 1}, allow, instruction{Code: load, K: abi.family})
		rules = append(rules, instruction{Code: equal, K: unix.AF_VSOCK, Jf: 1}, deny(unix.EAFNOSUPPORT), allow)

		filter = append(filter, instruction{Code: load, K: archOffset}, instruction{Code: equal, K: abi.arch, Jf: uint8(len(rules))})
		filter = append(filter, rules...)
	}
	return append(filter, allow)
}

// filterSyscalls installs [seccompFilter] on this thread.
func filterSyscalls() error {
	filter := seccompFilter()
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	_, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return fmt.Errorf("installing the system call filter: %w", errno)
	}
	return nil
}
