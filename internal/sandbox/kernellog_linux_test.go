package sandbox_test

import (
	"errors"
	"io"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/fixmine/fixmine/internal/sandbox"
	"github.com/fixmine/fixmine/internal/testutil/sandboxtest"
)

func TestNoOverlayIsTriedOnTheKernelsDirectories(t *testing.T) {
	s := sandboxtest.Open(t)
	log, err := unix.Open("/dev/kmsg", unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		t.Skip("the kernel's log cannot be read:", err)
	}
	defer unix.Close(log)
	if _, err := unix.Seek(log, 0, io.SeekEnd); err != nil {
		t.Fatal(err)
	}
	expectOutput(t, s, sandbox.Spec{}, `ls /sys/devices/system/cpu/online`, "/sys/devices/system/cpu/online")
	record := make([]byte, 8192)
	for {
		n, err := unix.Read(log, record)
		if errors.Is(err, unix.EAGAIN) {
			return
		}
		if err != nil {
			t.Fatal(err)
		}
		if line := string(record[:n]); strings.Contains(line, "stacking depth") {
			t.Fatalf("the kernel logged %q", line)
		}
	}
}
