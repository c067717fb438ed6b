package sandbox

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestWaitingForAProcessorIsNotCounted(t *testing.T) {
	const s = time.Second
	for name, c := range map[string]struct {
		threads map[string]threadTimes
		want    time.Duration
	}{
		"alone":                  {map[string]threadTimes{"2": {ran: 8 * s}}, 8 * s},
		"asleep":                 {map[string]threadTimes{"2": {}}, 8 * s},
		"on half of a processor": {map[string]threadTimes{"2": {4 * s, 4 * s}}, 4 * s},
		"two threads so":         {map[string]threadTimes{"2": {4 * s, 4 * s}, "3": {4 * s, 4 * s}}, 4 * s},
		"mostly asleep":          {map[string]threadTimes{"2": {waited: s}}, 7 * s},
		"starved":                {map[string]threadTimes{"2": {waited: 8 * s}}, 8 * s / maxStretch},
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
			} else if err := os.WriteFile(filepath.Join(root, name), []byte(text), 0o644); err != nil {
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
