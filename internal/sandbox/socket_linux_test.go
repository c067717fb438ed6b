package sandbox_test

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/fixmine/fixmine/internal/sandbox"
	"github.com/fixmine/fixmine/internal/sandbox/internal/guest"
	"github.com/fixmine/fixmine/internal/testutil/sandboxtest"
)

// TestSocketsThatNamespacesMiss runs itself inside, with the host's network.
func TestSocketsThatNamespacesMiss(t *testing.T) {
	if name := os.Getenv("SANDBOX_TEST_SOCKET"); name != "" {
		_, dialErr := net.Dial("unix", name)
		_, vsockErr := unix.Socket(unix.AF_VSOCK, unix.SOCK_STREAM, 0)
		fmt.Println("abstract", dialErr == nil, "vsock", !errors.Is(vsockErr, unix.EAFNOSUPPORT))
		return
	}
	name := "@" + rand.Text()
	listener, err := net.Listen("unix", name)
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	spec := sandbox.Spec{
		Network: true,
		Env:     []string{"SANDBOX_TEST_SOCKET=" + name},
		Mounts:  []sandbox.Mount{{Source: "/proc/self/exe", Target: "/test"}},
	}
	want := fmt.Sprint("abstract ", !guest.CanScopeSockets(), " vsock false")
	expectOutput(t, sandboxtest.Open(t), spec, `/test -test.run=`+t.Name()+` | head -n 1`, want)
}
