package sandboxtest

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"

	"github.com/fixmine/fixmine/internal/sandbox"
)

const callerVariable = "SANDBOXTEST_CALLER"

// caller is a separate process that runs one script in the sandbox. It serves the checks that
// kill the sandbox's caller, or give it a variable, a descriptor or a terminal to leak.
type caller struct {
	*exec.Cmd
	s Subject
	// dir is the script's $1 and is writable. It starts with the file "lock".
	dir string
}

// newCaller prepares the test binary to run this same subtest again. In that process, newCaller
// runs the script and never returns, so it must come first in a check.
func (s Subject) newCaller(script string) caller {
	if dir := os.Getenv(callerVariable); dir != "" {
		signal.Notify(make(chan os.Signal, 1), os.Interrupt)
		_, output := s.run(sharing(s.withHelper(script, dir), dir, sandbox.Writable))
		s.must(os.WriteFile(filepath.Join(dir, "output"), []byte(output), 0o644))
		syscall.Exit(0)
	}
	self, err := os.Executable()
	s.must(err)
	pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(s.Name()), "/", "$/^") + "$"
	c := caller{exec.CommandContext(s.Context(), self, "-test.run="+pattern), s, s.directory("lock")}
	c.Env = append(os.Environ(), callerVariable+"="+c.dir)
	return c
}

// attachTerminal gives the caller a controlling terminal, and returns its keyboard.
func (c caller) attachTerminal() *os.File {
	master, slave := c.s.newTerminal()
	c.Stdin = slave
	c.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	return master
}

// output waits for the caller, and returns what the script printed.
func (c caller) output() string {
	c.s.Helper()
	if c.Process == nil {
		c.s.must(c.Start())
	}
	c.s.must(c.Wait())
	text, err := os.ReadFile(filepath.Join(c.dir, "output"))
	c.s.must(err)
	return string(text)
}

func inheritsNoEnvironment(s Subject) error {
	c := s.newCaller(`echo "${` + callerVariable + `:-unset}"`)
	return expect("the caller's variable", c.output(), "unset")
}

func inheritsNoDescriptors(s Subject) error {
	c := s.newCaller(`for fd in 3 4 5 6 7 8 9; do [ ! -e /proc/self/fd/$fd ] || echo $fd; done`)
	file, err := os.Open(c.dir)
	s.must(err)
	defer file.Close()
	c.ExtraFiles = []*os.File{file, file, file}
	return expect("open descriptors", c.output(), "")
}

func getsOnlyPipes(s Subject) error {
	file, err := os.Create(filepath.Join(s.TempDir(), "file"))
	s.must(err)
	defer file.Close()
	spec := shell(`[ -p /dev/stdin ] && [ -p /dev/stdout ] && [ -p /dev/stderr ]`)
	spec.Stdin = file
	spec.Stdout = file
	spec.Stderr = file
	result, _ := s.run(spec)
	return expect("having three pipes", result.ExitCode == 0, true)
}

func cannotReachTerminal(s Subject) error {
	c := s.newCaller(`if (: >/dev/tty) 2>/dev/null; then echo reached; fi`)
	c.attachTerminal()
	return expect("the caller's terminal", c.output(), "")
}

func missesCallersInterrupt(s Subject) error {
	c := s.newCaller(`: >"$1/started"; while [ -e "$1/lock" ]; do sleep 0.01; done; echo undisturbed`)
	keyboard := c.attachTerminal()
	s.must(c.Start())
	s.must(expect("started", eventually(patience, func() bool { return exists(c.dir + "/started") }), true))
	_, typeErr := keyboard.WriteString("\x03")
	// The echo of ^C comes after the signal.
	_, echoErr := keyboard.Read(make([]byte, 2))
	s.must(errors.Join(typeErr, echoErr, os.Remove(c.dir+"/lock")))
	return expect("the command", c.output(), "undisturbed")
}
