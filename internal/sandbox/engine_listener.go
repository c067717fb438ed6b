package sandbox

import (
	"context"
	_ "embed"
	"encoding/binary"
	"io"
	"net"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
)

//go:embed engine_listener.pl
var relayScript string

// These bound the memory that a command can make the host use.
const (
	maxFrame       = 32 << 10 // bytes in a frame
	maxConnections = 1024
	maxQueued      = 8192 // frames not yet delivered
)

// readyFile is the file that a port's relay makes once it listens.
func readyFile(port int) string { return controlDir + "/listening-" + strconv.Itoa(port) }

// awaitRelay returns the shell lines that hold the command back until a port's relay listens.
func awaitRelay(port int) string {
	return `command -v perl >/dev/null || { : >` + controlDir + `/no-perl; exit 1; }
tries=0; until [ -e ` + readyFile(port) + ` ]; do [ $((tries += 1)) -le 1200 ] || exit 1; sleep 0.05; done
`
}

// startRelay implements a [Listener] for one port. It relays connections through the standard streams
// of the engine's exec command, which reach into a virtual machine where a socket would not.
// The relay is restarted until the container is up, and again if the command kills it.
func (c *containers) startRelay(ctx context.Context, name string, port int, serve func(net.Listener)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	listener := &relayListener{port: port, conns: make(chan net.Conn), done: ctx.Done(), close: cancel}
	args := []string{"exec", "--interactive", name, "perl", "-e", relayScript, strconv.Itoa(port), readyFile(port)}
	var group sync.WaitGroup
	group.Go(func() { serve(listener) })
	group.Go(func() {
		for ctx.Err() == nil {
			cmd := c.command(ctx, args...)
			cmd.Dir = c.dir
			cmd.WaitDelay = time.Second
			in, inErr := cmd.StdinPipe()
			out, outErr := cmd.StdoutPipe()
			if inErr == nil && outErr == nil && cmd.Start() == nil {
				stop := context.AfterFunc(ctx, func() { out.Close() })
				listener.relay(ctx, out, in)
				stop()
				in.Close()
				_ = cmd.Process.Kill()
				_ = cmd.Wait()
			}
			time.Sleep(100 * time.Millisecond)
		}
	})
	return func() {
		cancel()
		group.Wait()
	}
}

type relayListener struct {
	port  int
	conns chan net.Conn
	done  <-chan struct{}
	close func()
}

func (l *relayListener) Addr() net.Addr {
	return &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: l.port}
}

func (l *relayListener) Close() error {
	l.close()
	return nil
}

func (l *relayListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.done:
		return nil, net.ErrClosed
	}
}

// relay reads frames (see engine_listener.pl) until they end or are invalid: the untrusted command can write them too.
// It never waits for the server, because Podman stops both streams while one of them is full.
func (l *relayListener) relay(ctx context.Context, from io.Reader, to io.Writer) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var sending sync.Mutex
	var queued atomic.Int64
	answer := func(id uint32, conn net.Conn) {
		defer context.AfterFunc(ctx, func() { conn.Close() })()
		frame := binary.BigEndian.AppendUint32(make([]byte, 0, 8+maxFrame), id)
		for n := 1; n > 0; {
			n, _ = io.ReadAtLeast(conn, frame[8:8+maxFrame], 1)
			sending.Lock()
			_, _ = to.Write(binary.BigEndian.AppendUint32(frame, uint32(n))[:8+n]) // A dead relay ends the reading too.
			sending.Unlock()
		}
	}
	// Each frame is delivered after the one before it on its connection.
	type link struct {
		conn      net.Conn
		delivered chan struct{}
	}
	open := map[uint32]link{}
	for len(open) < maxConnections && queued.Load() < maxQueued {
		var head struct{ ID, Size uint32 }
		if binary.Read(from, binary.BigEndian, &head) != nil || head.Size > maxFrame {
			return
		}
		data := make([]byte, head.Size)
		if _, err := io.ReadFull(from, data); err != nil {
			return
		}
		last, known := open[head.ID]
		if !known {
			ours, theirs := net.Pipe()
			select {
			case l.conns <- theirs:
			case <-ctx.Done():
				return
			}
			last = link{ours, make(chan struct{})}
			close(last.delivered)
			go answer(head.ID, ours)
		}
		next := link{last.conn, make(chan struct{})}
		open[head.ID] = next
		if len(data) == 0 {
			delete(open, head.ID)
		}
		queued.Add(1)
		go func() {
			defer queued.Add(-1)
			defer close(next.delivered)
			<-last.delivered
			if len(data) == 0 {
				last.conn.Close()
			} else {
				_, _ = last.conn.Write(data) // The server may have closed its end.
			}
		}()
	}
}
