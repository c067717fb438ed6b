package sandbox

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

const (
	cgroupRoot   = "/sys/fs/cgroup"
	cgroupPrefix = "fixmine-"
)

// cgroup holds the directories of the memory and pids controllers, which under version 2 are the same.
// The zero value means no cgroup.
type cgroup struct{ memory, pids string }

func (c cgroup) dirs() []string { return slices.Compact([]string{c.memory, c.pids}) }

func (c cgroup) version() int { return 3 - len(c.dirs()) }

// cgroupParent finds where a run's cgroup can be created without escaping the caller's own limits.
// membership is the text of /proc/self/cgroup.
func cgroupParent(root, membership string) cgroup {
	own := map[string]string{}
	for line := range strings.Lines(membership) {
		if fields := strings.SplitN(strings.TrimSpace(line), ":", 3); len(fields) == 3 {
			own[fields[1]] = filepath.Join(root, fields[1], fields[2])
		}
	}
	if own["memory"] != "" && own["pids"] != "" {
		return cgroup{own["memory"], own["pids"]}
	}
	dir := own[""]
	// Under version 2 a cgroup with processes can have no children, so a run goes
	// beside the caller, in the part that systemd delegates to the user.
	unlimited := func(file string) bool {
		text := readFile(dir, file)
		return text == "" || strings.HasPrefix(text, "max")
	}
	if !delegates(dir) && strings.Contains(filepath.Dir(dir), "/user@") && unlimited("memory.max") && unlimited("cpu.max") {
		dir = filepath.Dir(dir)
	}
	if dir == "" || !delegates(dir) {
		return cgroup{}
	}
	return cgroup{dir, dir}
}

func delegates(dir string) bool {
	controllers := strings.Fields(readFile(dir, "cgroup.subtree_control"))
	return slices.Contains(controllers, "memory") && slices.Contains(controllers, "pids")
}

// readFile returns nothing for a file that this kernel lacks.
func readFile(dir, name string) string {
	text, _ := os.ReadFile(filepath.Join(dir, name))
	return string(text)
}

// confine makes a cgroup inside c, with those caps, and moves the process there.
// The caller removes it once the process has ended, even after an error.
func (c cgroup) confine(pid int, memory int64, tasks int) (cgroup, error) {
	name := cgroupPrefix + rand.Text()
	child := cgroup{filepath.Join(c.memory, name), filepath.Join(c.pids, name)}
	for _, dir := range child.dirs() {
		if err := os.Mkdir(dir, 0o755); err != nil {
			return child, err
		}
	}
	limit := "memory.max"
	swap := "memory.swap.max"
	swapLimit := int64(0)
	if c.version() == 1 {
		limit = "memory.limit_in_bytes"
		swap = "memory.memsw.limit_in_bytes"
		swapLimit = memory
	}
	err := errors.Join(writeNumber(child.memory, limit, memory), writeNumber(child.pids, "pids.max", int64(tasks)))
	_ = writeNumber(child.memory, swap, swapLimit) // Not every kernel accounts for swap.
	for _, dir := range child.dirs() {
		if err == nil {
			err = writeNumber(dir, "cgroup.procs", int64(pid))
		}
	}
	return child, err
}

func writeNumber(dir, name string, n int64) error {
	file, err := os.OpenFile(filepath.Join(dir, name), os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = file.WriteString(strconv.FormatInt(n, 10))
	return errors.Join(err, file.Close())
}

// exceeded returns the limit whose cap the kernel has had to enforce, if any.
func (c cgroup) exceeded() Limit {
	counted := func(text, name string) bool { return sumFields(strings.ReplaceAll(text, " ", ":"), name) > 0 }
	switch {
	case c == cgroup{}:
	case counted(readFile(c.pids, "pids.events"), "max"):
		return ProcessLimit
	case counted(readFile(c.memory, "memory.events")+readFile(c.memory, "memory.oom_control"), "oom_kill"):
		return MemoryLimit
	}
	return ""
}

// remove leaves what it cannot remove to a later sweep.
func (c cgroup) remove() {
	for _, dir := range c.dirs() {
		_ = unix.Rmdir(dir)
	}
}

// sweep removes the cgroups that killed callers have left inside c. The kernel refuses to remove
// one that has processes. A new one may have none yet, so it is left alone for a minute.
func (c cgroup) sweep() {
	for _, dir := range c.dirs() {
		names, _ := filepath.Glob(filepath.Join(dir, cgroupPrefix+"*"))
		for _, name := range names {
			if info, err := os.Stat(name); err == nil && time.Since(info.ModTime()) > time.Minute {
				_ = unix.Rmdir(name)
			}
		}
	}
}
