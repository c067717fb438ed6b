package sandboxtest

import (
	"bufio"
	"errors"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"github.com/fixmine/fixmine/internal/sandbox"
)

func exitCodes(s Subject) {
	for _, c := range []struct {
		spec sandbox.Spec
		want int
	}{
		{shell("exit 3"), 3},
		{shell("kill -TERM $$"), 128 + 15},
		{shell("(exit 9 &); sleep 0.05; exit 4"), 4},
		{sandbox.Spec{Argv: []string{"no-such-program"}}, 127},
		{sandbox.Spec{Argv: []string{"/no/such/program"}}, 127},
		{sandbox.Spec{Argv: []string{"sh"}, Env: []string{"PATH=/nowhere"}}, 127},
		{sandbox.Spec{Argv: []string{"/etc/passwd"}}, 126},
	} {
		result, _ := s.run(c.spec)
		s.must(expect(strings.Join(c.spec.Argv, " "), result, sandbox.Result{ExitCode: c.want}))
	}
}

func streams(s Subject) {
	var stdout, stderr strings.Builder
	input := strings.Repeat("a line \xff\n", 100_000)
	spec := shell("cat; echo error >&2")
	spec.Stdin = strings.NewReader(input)
	spec.Stdout = &stdout
	spec.Stderr = &stderr
	s.output(spec)
	s.must(errors.Join(expect("output equal to input", stdout.String() == input, true), expect("error", stderr.String(), "error\n")))
	s.must(expect("one writer", s.output(shell("cat; echo 1; echo 2 >&2; echo 3")), "1\n2\n3"))

	silent, neverWritten := io.Pipe()
	defer neverWritten.Close()
	spec = shell("true")
	spec.Stdin = silent
	s.output(spec)

	gone, broken := io.Pipe()
	gone.Close()
	spec = shell("yes")
	spec.Stdout = broken
	_, err := s.Box.Run(s.Context(), spec)
	s.must(expect("reporting a failed write", errors.Is(err, io.ErrClosedPipe), true))
}

func environmentAndDirectory(s Subject) {
	spec := shell(`echo "$PWD $HOME $USER $LANG $TZ $A $1"`, "\xff")
	s.must(expect("defaults", s.output(spec), sandbox.Home+" "+sandbox.Home+" sandbox C.UTF-8 UTC  \xff"))
	spec.Dir = "/tmp"
	spec.Env = []string{"A=1", "HOME=/h", "A=2=3"}
	s.must(expect("settings", s.output(spec), "/tmp /h sandbox C.UTF-8 UTC 2=3 \xff"))
}

func badSpecs(s Subject) {
	argv := []string{"true"}
	for name, spec := range map[string]sandbox.Spec{
		"no command":        {},
		"missing directory": {Argv: argv, Dir: "/missing"},
		"missing source":    {Argv: argv, Mounts: []sandbox.Mount{{Source: s.TempDir() + "/missing", Target: "/a"}}},
		"empty source":      {Argv: argv, Mounts: []sandbox.Mount{{Target: "/a"}}},
		"relative target":   {Argv: argv, Mounts: []sandbox.Mount{{Source: s.TempDir(), Target: "a"}}},
		"root as target":    {Argv: argv, Mounts: []sandbox.Mount{{Source: s.TempDir(), Target: "/"}}},
		"no terminal":       {Argv: argv, Terminal: true},
	} {
		if _, err := s.Box.Run(s.Context(), spec); err == nil {
			s.Errorf("%s: no error", name)
		}
	}
}

func ordinaryTools(s Subject) {
	s.output(shell(`set -e
		for dir in /tmp /var/tmp /dev/shm "$HOME"; do cp /bin/sh "$dir/sh"; done
		/tmp/sh -c true
		for device in zero random urandom; do head -c 1 /dev/$device >/dev/null; done
		if echo 2>/dev/null >/dev/full; then exit 1; fi
		echo >/dev/stdout; echo >/dev/stderr; cat /dev/stdin /dev/fd/0
		: </dev/ptmx
		[ "$(nproc)" -ge 1 ] && [ -s /sys/devices/system/cpu/online ] && head -n 1 /proc/cpuinfo /proc/meminfo`))
}

// terminal plays a user who types, resizes the window and presses Ctrl-C.
func terminal(s Subject) {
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
		result, err = s.Box.Run(s.Context(), spec)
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
