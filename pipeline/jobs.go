package pipeline

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"time"
)

// idleInterval is how long the CPUs are watched before a job is added.
const idleInterval = 3 * time.Second

// crew decides how many candidates are validated at once. Unless a number is
// given, that is one a CPU, and up to twice as many while suites that
// mostly wait leave CPUs idle.
type crew struct {
	least, most int
	// idle is the machine's idle time at the last look.
	idle time.Duration
}

func newCrew(jobs int) *crew {
	if jobs > 0 {
		return &crew{least: jobs, most: jobs}
	}
	c := &crew{least: runtime.GOMAXPROCS(0), most: runtime.GOMAXPROCS(0)}
	// Where only a share of the machine is ours, its idle time is not.
	if idle, processors := readIdle(); processors == c.least {
		c.most = 2 * c.least
		c.idle = idle
	}
	return c
}

// size is to be asked once each idleInterval, with the machine's idle time so far.
func (c *crew) size(running int, idle time.Duration) int {
	spare := float64(idle-c.idle) / float64(idleInterval)
	if c.idle = idle; running < c.least {
		return c.least
	}
	return min(c.most, running+int(spare+0.25))
}

// readIdle gives zeros on any system but Linux.
func readIdle() (idle time.Duration, processors int) {
	text, _ := os.ReadFile("/proc/stat")
	var busy, ticks int64
	_, _ = fmt.Sscanf(string(text), "cpu %d %d %d %d", &busy, &busy, &busy, &ticks)
	return time.Duration(ticks) * 10 * time.Millisecond, strings.Count(string(text), "\ncpu")
}
