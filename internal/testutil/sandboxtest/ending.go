package sandboxtest

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/fixmine/fixmine/internal/sandbox"
)

const (
	smallMemory  = 128 << 20
	fewProcesses = 50

	// The daemon locks $1/lock for as long as it lives.
	leaveDaemon   = `helper daemon "$1/lock"`
	daemonAndHang = leaveDaemon + `; while [ -e "$1/lock" ]; do sleep 0.1; done`
)

func (s Subject) exceeds(spec sandbox.Spec, limits sandbox.Limits, want sandbox.Limit) error {
	spec.Limits = limits
	result, _ := s.run(spec)
	return errors.Join(expect("limit", result.Exceeded, want), expect("failing", result.ExitCode != 0, true))
}

func endsAtTimeLimit(s Subject) error {
	return s.exceeds(shell(`trap "" TERM INT HUP; sleep 60`), sandbox.Limits{Time: 100 * time.Millisecond}, sandbox.TimeLimit)
}

func endsAtIdleLimit(s Subject) error {
	return s.exceeds(shell(`sleep 60`), sandbox.Limits{Idle: 200 * time.Millisecond}, sandbox.IdleLimit)
}

func endsAtMemoryLimit(s Subject) error {
	return s.exceeds(s.withHelper(`helper allocate`), sandbox.Limits{Memory: smallMemory}, sandbox.MemoryLimit)
}

func endsAtProcessLimit(s Subject) error {
	bomb := shell(`fork() { [ $1 = 0 ] && exec sleep 60; fork $(($1 - 1)) & fork $(($1 - 1)); }; fork 8`)
	return s.exceeds(bomb, sandbox.Limits{Processes: fewProcesses}, sandbox.ProcessLimit)
}

func endsAtDiskLimit(s Subject) error {
	dir, err := os.MkdirTemp("/var/tmp", "") // The usual temporary directory can be in memory.
	s.must(err)
	defer os.RemoveAll(dir)
	spec := sharing(shell(`head -c 8000000 /dev/zero >"$1/big"; sleep 60`, dir), dir, sandbox.Writable)
	return s.exceeds(spec, sandbox.Limits{Disk: 1 << 20}, sandbox.DiskLimit)
}

// withinLimits has many processes share memory that would be too much if each had its own.
func withinLimits(s Subject) {
	spec := shell(`big=$(head -c 8000000 /dev/zero | tr '\0' x); for i in $(seq 20); do (sleep 0.3; true) & done; wait`)
	spec.Limits = sandbox.Limits{Time: patience, Memory: smallMemory, Processes: fewProcesses}
	s.output(spec)
}

func endsDaemons(s Subject) error {
	dir := s.directory("lock")
	s.must(expect("starting a daemon", s.output(sharing(s.withHelper(leaveDaemon, dir), dir, sandbox.Writable)), "yes"))
	return expect("the daemon living on", isHeld(dir+"/lock"), false)
}

func endsOnCancellation(s Subject) error {
	dir := s.directory("lock")
	ctx, cancel := context.WithCancel(s.Context())
	started := make(chan bool, 1)
	go func() {
		defer cancel()
		started <- eventually(patience, func() bool { return isHeld(dir + "/lock") })
	}()
	_, err := s.Box.Run(ctx, sharing(s.withHelper(daemonAndHang, dir), dir, sandbox.Writable))
	s.must(errors.Join(expect("starting a daemon", <-started, true), expect("error", err, context.Canceled)))
	return expect("the daemon living on", isHeld(dir+"/lock"), false)
}

func endsWithCaller(s Subject) error {
	c := s.newCaller(daemonAndHang)
	held := func() bool { return isHeld(c.dir + "/lock") }
	s.must(c.Start())
	s.must(expect("starting a daemon", eventually(patience, held), true))
	s.must(c.Process.Kill())
	_ = c.Wait()
	// Shorter than patience, since the check against no isolation waits it out.
	const grace = 5 * time.Second
	return expect("the daemon ending", eventually(grace, func() bool { return !held() }), true)
}
