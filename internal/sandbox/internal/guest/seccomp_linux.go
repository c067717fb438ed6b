package guest

import (
	"fmt"
	"unsafe"

	"golang.org/x/sys/unix"
)

// abis holds the system call numbers of each convention. A process can use
// another than the native one, as a 32-bit program does.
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

// filterSyscalls denies what namespaces do not divide: keyrings, which the
// caller's user id opens; vsock, which leads to a virtual machine's host; and
// io_uring, which makes sockets without passing a filter. The error is that of
// a kernel built without them, which programs expect.
func filterSyscalls() error {
	const (
		load  = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS
		and   = unix.BPF_ALU | unix.BPF_AND | unix.BPF_K
		equal = unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K
		ret   = unix.BPF_RET | unix.BPF_K

		numberOffset, archOffset = 0, 4
		x32Bit                   = 0x40000000
		ioUringSetup             = 425
	)
	allow := unix.SockFilter{Code: ret, K: unix.SECCOMP_RET_ALLOW}
	denyIf := func(value uint32, errno unix.Errno) []unix.SockFilter {
		return []unix.SockFilter{{Code: equal, K: value, Jf: 1}, {Code: ret, K: unix.SECCOMP_RET_ERRNO | uint32(errno)}}
	}
	var filter []unix.SockFilter
	for _, abi := range abis {
		rules := []unix.SockFilter{{Code: load, K: numberOffset}, {Code: and, K: ^uint32(x32Bit)}}
		for _, number := range []uint32{abi.addKey, abi.addKey + 1, abi.addKey + 2, ioUringSetup} {
			rules = append(rules, denyIf(number, unix.ENOSYS)...)
		}
		rules = append(rules, unix.SockFilter{Code: equal, K: abi.socket, Jt: 1}, allow, unix.SockFilter{Code: load, K: abi.family})
		rules = append(append(rules, denyIf(unix.AF_VSOCK, unix.EAFNOSUPPORT)...), allow)

		filter = append(filter, unix.SockFilter{Code: load, K: archOffset}, unix.SockFilter{Code: equal, K: abi.arch, Jf: uint8(len(rules))})
		filter = append(filter, rules...)
	}
	filter = append(filter, allow)

	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	_, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return fmt.Errorf("installing the system call filter: %w", errno)
	}
	return nil
}
