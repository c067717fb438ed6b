package sandboxtest

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"net"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/fixmine/fixmine/internal/sandbox"
)

func door(s subject) {
	spec := s.helped(`helper echo 127.0.0.1:8123; helper dial "$1"`, s.listen())
	served := false
	spec.Door = &sandbox.Door{Port: 8123, Serve: func(listener net.Listener) {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				defer conn.Close()
				_, _ = io.CopyN(conn, conn, echoSize) // The helper checks what comes back.
			}()
		}
		served = true
	}}
	s.must(expect("the door, and then the host", s.output(spec), "yes\nno"))
	s.must(expect("serving has ended", served, true))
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
