package sandboxtest

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"net"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/fixmine/fixmine/internal/sandbox"
)

// listen returns the address of a new listener on the host's loopback.
func (s Subject) listen() string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	s.must(err)
	s.Cleanup(func() { listener.Close() })
	return listener.Addr().String()
}

func hasNoNetwork(s Subject) error {
	routes := s.output(shell(`tail -n +2 /proc/net/route`))
	reached := s.output(s.withHelper(`helper dial "$1"`, s.listen()))
	return errors.Join(expect("reaching the host", reached, "no"), expect("having routes", routes != "", false))
}

// runsShareNoPorts has two runs serve, at once, a port that the host holds too.
func runsShareNoPorts(s Subject) error {
	spec := s.withHelper(`helper serve "$1"`, s.listen())
	input, keepServing := io.Pipe()
	said, output, err := os.Pipe()
	s.must(err)
	defer said.Close()

	first := spec
	first.Stdin = input
	first.Stdout = output
	ended := make(chan error, 1)
	go func() {
		defer output.Close()
		_, err := s.Box.Run(s.Context(), first)
		ended <- err
	}()
	line, _ := bufio.NewReader(said).ReadString('\n')
	second := s.output(spec)
	keepServing.Close()
	s.must(<-ended)
	return errors.Join(expect("the first run", strings.TrimSpace(line), "serving"), expect("the second run", second, "serving\nyes"))
}

func network(s Subject) {
	_, port, err := net.SplitHostPort(s.listen())
	s.must(err)
	spec := s.withHelper(`helper dial "localhost:$1"`, port)
	spec.Network = true
	s.must(expect("reaching the host", s.output(spec), "yes"))
}

func acceptsOnListener(s Subject) {
	spec := s.withHelper(`helper echo 127.0.0.1:8123; helper echo 127.0.0.1:80; helper dial "$1"`, s.listen())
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
