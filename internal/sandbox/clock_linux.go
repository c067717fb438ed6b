package sandbox

import (
	"fmt"
	"os"
	"strconv"
	"strings"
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

// advance takes the threads' times as of now, and returns the run's time so far.
func (c *runClock) advance(now time.Time, threads map[string]threadTimes) time.Duration {
	var ran, waited time.Duration
	for id, t := range threads {
		ran += max(0, t.ran-c.threads[id].ran)
		waited += max(0, t.waited-c.threads[id].waited)
	}
	step := now.Sub(c.last)
	waitingShare := time.Duration(float64(step) * float64(waited) / float64(ran+waited+1))
	c.elapsed += step - min(waited, waitingShare, step-step/maxStretch)
	c.last = now
	c.threads = threads
	return c.elapsed
}

// readThreadTimes returns zeros where the kernel keeps no scheduler statistics.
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

// idleWatch notices a sandbox that has all but stopped using the CPU.
type idleWatch struct {
	limit time.Duration
	// since is when the sandbox was last seen working, and used is its CPU time at that moment.
	used  time.Duration
	since time.Time
}

// past reports whether the sandbox has been idle for longer than the limit.
// It ignores a little CPU use, because timers and polling loops never quite stop.
func (w *idleWatch) past(proc *os.File) bool {
	if w.limit == 0 {
		return false
	}
	used := cpuTime(proc)
	if w.since.IsZero() || (used-w.used).Abs() > w.limit/50 {
		w.used = used
		w.since = time.Now()
	}
	return time.Since(w.since) > w.limit
}

// cpuTime covers the living processes and the children that they have waited for.
func cpuTime(proc *os.File) time.Duration {
	var total time.Duration
	const tick = 10 * time.Millisecond
	for _, pid := range listProcesses(proc) {
		stat := readProc(proc, pid+"/stat")
		if fields := strings.Fields(stat[strings.LastIndex(stat, ")")+1:]); len(fields) > 15 {
			for _, field := range fields[11:15] { // utime, stime, cutime and cstime
				ticks, _ := strconv.ParseInt(field, 10, 64)
				total += time.Duration(ticks) * tick
			}
		}
	}
	return total
}
