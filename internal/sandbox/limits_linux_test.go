package sandbox

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/fixmine/fixmine/internal/sandbox/internal/guest"
)

func TestWaitingForACPUIsNotCounted(t *testing.T) {
	const s = time.Second
	for name, c := range map[string]struct {
		threads map[string]threadTimes
		want    time.Duration
	}{
		"alone":            {map[string]threadTimes{"2": {ran: 8 * s}}, 8 * s},
		"asleep":           {map[string]threadTimes{"2": {}}, 8 * s},
		"on half of a CPU": {map[string]threadTimes{"2": {4 * s, 4 * s}}, 4 * s},
		"two threads so":   {map[string]threadTimes{"2": {4 * s, 4 * s}, "3": {4 * s, 4 * s}}, 4 * s},
		"mostly asleep":    {map[string]threadTimes{"2": {waited: s}}, 7 * s},
		"starved":          {map[string]threadTimes{"2": {waited: 8 * s}}, 8 * s / maxStretch},
	} {
		clock := runClock{last: time.Unix(0, 0)}
		if got := clock.advance(time.Unix(8, 0), c.threads).Round(time.Millisecond); got != c.want {
			t.Errorf("%s: 8s count as %v, want %v", name, got, c.want)
		}
		if got := clock.advance(time.Unix(9, 0), c.threads).Round(time.Millisecond); got != c.want+s {
			t.Errorf("%s: a second asleep takes it to %v", name, got)
		}
	}
}

func TestWhereCgroupsGo(t *testing.T) {
	const apps = "user.slice/user@1000.service/app.slice"
	for name, c := range map[string]struct {
		membership string
		files      map[string]string
		want       cgroup
	}{
		"version 1":      {"8:pids:/\n4:memory:/job\n0::/\n", nil, cgroup{"memory/job", "pids"}},
		"the root":       {"0::/\n", map[string]string{"cgroup.subtree_control": "cpu memory pids\n"}, cgroup{".", "."}},
		"a container":    {"0::/\n", map[string]string{"cgroup.subtree_control": "\n"}, cgroup{}},
		"a desktop":      {"0::/" + apps + "/term.scope\n", map[string]string{apps + "/cgroup.subtree_control": "memory pids\n", apps + "/term.scope/memory.max": "max\n"}, cgroup{apps, apps}},
		"a capped scope": {"0::/" + apps + "/job.scope\n", map[string]string{apps + "/cgroup.subtree_control": "memory pids\n", apps + "/job.scope/memory.max": "4096\n"}, cgroup{}},
		"a service":      {"0::/system.slice/ci.service\n", map[string]string{"system.slice/cgroup.subtree_control": "memory pids\n"}, cgroup{}},
		"none":           {"", nil, cgroup{}},
	} {
		root := t.TempDir()
		for name, text := range c.files {
			if err := os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o755); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(filepath.Join(root, name), []byte(text), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if c.want != (cgroup{}) {
			c.want = cgroup{filepath.Join(root, c.want.memory), filepath.Join(root, c.want.pids)}
		}
		if got := cgroupParent(root, c.membership); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

// fakeFiles returns an open directory with the given files, which stands in for /proc or a cgroup.
func fakeFiles(t *testing.T, files map[string]string) *os.File {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	opened, err := os.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { opened.Close() })
	return opened
}

func TestMemoryAndProcessesAreCounted(t *testing.T) {
	const status = "Threads:\t3\nRssAnon:\t 600 kB\nRssFile:\t9000 kB\nRssShmem:\t300 kB\nVmSwap:\t100 kB\n"
	// Each process has 1000 kB. Process 2 shares half of it, 3 hides its maps, and 4 has just ended.
	proc := fakeFiles(t, map[string]string{
		"1/status": status, "self/status": status,
		"2/status": status, "2/smaps_rollup": "Pss: 700 kB\nPss_File: 250 kB\nSwapPss: 50 kB\n",
		"3/status": status, "3/cmdline": "sh",
		"4/status": status,
	})
	for _, c := range []struct {
		limits Limits
		want   Limit
	}{
		{Limits{Processes: 9, Memory: 3000 << 10}, ""},
		{Limits{Processes: 9, Memory: 1500 << 10}, ""},
		{Limits{Processes: 9, Memory: 1499 << 10}, MemoryLimit},
		{Limits{Processes: 8, Memory: 3000 << 10}, ProcessLimit},
		{Limits{Processes: 2, Memory: 3000 << 10}, ProcessLimit},
	} {
		if got := check(guest.Handles{Proc: proc}, c.limits); got != c.want {
			t.Errorf("%+v: got %q, want %q", c.limits, got, c.want)
		}
	}
}

func TestTimesAndWritesAreRead(t *testing.T) {
	proc := fakeFiles(t, map[string]string{
		"2/stat":             "2 (a) b) S 1 2 2 0 -1 0 0 0 0 0 10 20 30 40 20 0\n",
		"2/io":               "wchar: 9999\nwrite_bytes: 5000\ncancelled_write_bytes: 1000\n",
		"2/task/7/schedstat": "300 40 5\n",
	})
	if got := cpuTime(proc); got != time.Second {
		t.Errorf("CPU time: got %v", got)
	}
	if got := writtenBytes(proc); got != 4000 {
		t.Errorf("written: got %d", got)
	}
	if got := readThreadTimes(proc); len(got) != 1 || got["7"] != (threadTimes{ran: 300, waited: 40}) {
		t.Errorf("threads: got %v", got)
	}
	long := time.Now().Add(-time.Hour)
	for used, wantIdle := range map[time.Duration]bool{time.Second: true, 900 * time.Millisecond: true, 0: false} {
		idle := idleWatch{limit: 10 * time.Second, used: used, since: long}
		if idle.past(proc) != wantIdle {
			t.Errorf("with %v used an hour ago, idle is %v", used, !wantIdle)
		}
	}
}

func TestTheKernelsCapsAreNoticed(t *testing.T) {
	for want, files := range map[Limit]map[string]string{
		"":           {"pids.events": "max 0\n", "memory.events": "max 7\noom_kill 0\n"},
		ProcessLimit: {"pids.events": "max 2\n"},
		MemoryLimit:  {"memory.oom_control": "oom_kill_disable 0\noom_kill 1\n"},
	} {
		dir := fakeFiles(t, files).Name()
		if got := (cgroup{dir, dir}).exceeded(); got != want {
			t.Errorf("%v: got %q, want %q", files, got, want)
		}
	}
}
