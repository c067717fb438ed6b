package sandbox

import (
	"os"
	"strconv"
	"strings"
	"time"
)

// idleWatch notices a sandbox that has all but stopped using the CPU.
type idleWatch struct {
	limit time.Duration
	// used is the CPU time at since, when it last moved.
	used  time.Duration
	since time.Time
}

// past allows for timers and pollers, which never quite stop.
func (w *idleWatch) past(proc *os.File) bool {
	if w.limit == 0 {
		return false
	}
	if used := processorTime(proc); w.since.IsZero() || (used-w.used).Abs() > w.limit/50 {
		w.used = used
		w.since = time.Now()
	}
	return time.Since(w.since) > w.limit
}

// processorTime covers the living processes and the children that they have waited for.
func processorTime(proc *os.File) (total time.Duration) {
	const tick = 10 * time.Millisecond
	for _, pid := range listProcesses(proc) {
		stat := readProc(proc, pid+"/stat")
		if fields := strings.Fields(stat[strings.LastIndex(stat, ")")+1:]); len(fields) > 15 {
			for _, field := range fields[11:15] {
				ticks, _ := strconv.ParseInt(field, 10, 64)
				total += time.Duration(ticks) * tick
			}
		}
	}
	return total
}
