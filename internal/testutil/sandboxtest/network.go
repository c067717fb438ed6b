package sandboxtest

import (
	"bufio"
	"errors"
	"io"
	"net"
	"os"
	"strings"
)

// listen returns the address of a new listener on the host's loopback.
func (s subject) listen() string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	s.must(err)
	s.Cleanup(func() { listener.Close() })
	return listener.Addr().String()
}

func hasNoNetwork(s subject) error {
	routes := s.output(shell(`tail -n +2 /proc/net/route`))
	reached := s.output(s.helped(`helper dial "$1"`, s.listen()))
	return errors.Join(expect("reaching the host", reached, "no"), expect("having routes", routes != "", false))
}

// runsShareNoPorts has two runs serve, at once, a port that the host holds too.
func runsShareNoPorts(s subject) error {
	spec := s.helped(`helper serve "$1"`, s.listen())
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
		_, err := s.box.Run(s.Context(), first)
		ended <- err
	}()
	line, _ := bufio.NewReader(said).ReadString('\n')
	second := s.output(spec)
	keepServing.Close()
	s.must(<-ended)
	return errors.Join(expect("the first run", strings.TrimSpace(line), "serving"), expect("the second run", second, "serving\nyes"))
}

func network(s subject) {
	_, port, err := net.SplitHostPort(s.listen())
	s.must(err)
	spec := s.helped(`helper dial "localhost:$1"`, port)
	spec.Network = true
	s.must(expect("reaching the host", s.output(spec), "yes"))
}
