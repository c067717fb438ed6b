package sandboxtest

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"net"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/fixmine/fixmine/internal/sandbox"
)

func door(s subject) {
	spec := s.helped(`helper echo 127.0.0.1:8123; helper echo 127.0.0.1:80; helper dial "$1"`, s.listen())
	var served atomic.Int64
	spec.Listener = &sandbox.Listener{Port: 8123, MorePorts: []int{80}, Serve: func(listener net.Listener) {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				defer conn.Close()
				_, _ = io.CopyN(conn, conn, echoSize) // The helper checks what comes back.
			}()
		}
		served.Add(int64(listener.Addr().(*net.TCPAddr).Port))
	}}
	s.must(expect("both ports, and then the host", s.output(spec), "yes\nyes\nno"))
	s.must(expect("the sum of the ports whose serving has ended", served.Load(), 8123+80))
}

const echoSize = 3 << 20

// echo sends more than any buffer holds on several connections at once, and wants each back whole.
func echo(address string) error {
	var group errgroup.Group
	for range 4 {
		group.Go(func() error {
			conn, err := net.DialTimeout("tcp", address, patience)
			if err != nil {
				return err
			}
			defer conn.Close()
			_ = conn.SetDeadline(time.Now().Add(patience))
			sent := make([]byte, echoSize)
			_, _ = rand.Read(sent)
			go func() { _, _ = conn.Write(sent) }()
			if got, err := io.ReadAll(conn); err != nil || !bytes.Equal(got, sent) {
				return errors.New("it came back changed")
			}
			return nil
		})
	}
	return group.Wait()
}
