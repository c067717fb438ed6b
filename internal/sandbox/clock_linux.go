package sandbox

import (
	"fmt"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// maxStretch is how many times its limit a run can last on a busy machine.
const maxStretch = 4

// runClock measures a run without the time that it spent waiting for a CPU,
// so that a busy machine does not make it look like a hang.
type runClock struct {
	elapsed time.Duration
	last    time.Time
	threads map[string]threadTimes
}

type threadTimes struct{ ran, waited time.Duration }

// advance returns the time so far.
func (c *runClock) advance(now time.Time, threads map[string]threadTimes) time.Duration {
	var ran, waited time.Duration
	for id, t := range threads {
		ran = ran + max(0, t.ran-c.threads[id].ran)
		waited = waited + max(0, t.waited-c.threads[id].waited)
	}
	step := now.Sub(c.last)
	lost := min(waited, time.Duration(float64(step)*float64(waited)/float64(ran+waited+1)), step-step/maxStretch)
	c.elapsed = c.elapsed + step - lost
	c.last = now
	c.threads = threads
	return c.elapsed
}

// readThreadTimes finds zeros where the kernel keeps no scheduler statistics.
func readThreadTimes(proc *os.File) map[string]threadTimes {
	threads := map[string]threadTimes{}
	for _, pid := range listProcesses(proc) {
		fd, err := unix.Openat(int(proc.Fd()), pid+"/task", unix.O_RDONLY|unix.O_CLOEXEC, 0)
		if err != nil {
			continue
		}
		tasks := os.NewFile(uintptr(fd), pid)
		ids, _ := tasks.Readdirnames(0)
		for _, id := range ids {
			var t threadTimes
			_, _ = fmt.Sscan(readProc(tasks, id+"/schedstat"), &t.ran, &t.waited)
			threads[id] = t
		}
		tasks.Close()
	}
	return threads
}
