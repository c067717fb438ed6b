package sandboxtest

import (
	"bufio"
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"github.com/fixmine/fixmine/internal/sandbox"
)

// terminal plays a user who types, resizes the window and presses Ctrl-C.
func terminal(s subject) {
	master, slave := s.newTerminal()
	fd := int(slave.Fd())
	s.must(master.SetDeadline(time.Now().Add(patience)))
	screen := bufio.NewReader(master)
	await := func(text string) {
		s.Helper()
		for line := ""; !strings.Contains(line, text); {
			var err error
			if line, err = screen.ReadString('\n'); err != nil {
				s.Fatalf("waiting for %q: %v", text, err)
			}
		}
	}
	press := func(keys string) {
		_, err := master.WriteString(keys)
		s.must(err)
	}
	s.must(unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Row: 30, Col: 100}))
	before, err := term.GetState(fd)
	s.must(err)

	spec := shell(`trap "stty size" WINCH; trap "echo farewell; exit 7" INT
		stty size </dev/tty; read name; echo "hello $name"; while :; do sleep 0.01; done`)
	spec.Terminal = true
	spec.Stdin = slave
	spec.Stdout = slave
	var result sandbox.Result
	ended := make(chan error, 1)
	go func() {
		var err error
		result, err = s.box.Run(s.Context(), spec)
		ended <- err
	}()

	await("30 100")
	press("you\r")
	await("hello you")
	s.must(unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Row: 40, Col: 120}))
	// The kernel would send this, were the terminal this process's own.
	s.must(unix.Kill(os.Getpid(), unix.SIGWINCH))
	await("40 120")
	press("\x03")
	await("farewell")
	s.must(<-ended)
	s.must(expect("result", result, sandbox.Result{ExitCode: 7}))

	after, err := term.GetState(fd)
	s.must(err)
	s.must(expect("the terminal's mode", *after, *before))
	press("next\r")
	line, err := bufio.NewReader(slave).ReadString('\n')
	s.must(err)
	s.must(expect("what is typed after the run", line, "next\n"))
}
