package guest

import (
	"fmt"

	"golang.org/x/sys/unix"
)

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
