package sandbox

import (
	"context"
	"fmt"
	"os"

	"golang.org/x/sys/unix"

	"github.com/fixmine/fixmine/internal/sandbox/internal/guest"
)

// builtin isolates with Linux namespaces. It does not change once it is open.
type builtin struct {
	host    guest.Host
	scratch scratchMode
	// system and private are the host paths that every run shows and hides.
	system, private []string
	defaults        Limits
	// cgroups is where each run gets a cgroup, if anywhere.
	cgroups cgroup
}

// scratchMode is how Scratch mounts are made, best first.
type scratchMode int

const (
	overlayInMemory scratchMode = iota
	overlayOnDisk
	copyInMemory
)

func openBuiltin(ctx context.Context) (Sandbox, error) {
	root := os.Geteuid() == 0
	b := &builtin{
		host:     guest.Host{Root: root, HasNobody: root, Kernel: kernelVersion()},
		system:   systemPaths(),
		private:  privatePaths,
		defaults: defaultLimits(),
	}
	overlays, err := b.probe(ctx)
	if err != nil && root {
		// The root of a user namespace may have no second id to map.
		b.host.HasNobody = false
		overlays, err = b.probe(ctx)
	}
	if err == nil && !overlays {
		sweepSpills(spillParent)
		b.scratch = overlayOnDisk
		if overlays, _ := b.probe(ctx); !overlays {
			b.scratch = copyInMemory
		}
	}
	b.cgroups = cgroupParent(cgroupRoot, readFile("/proc/self", "cgroup"))
	if err == nil && b.cgroups != (cgroup{}) {
		b.cgroups.sweep()
		if _, refused := b.probe(ctx); refused != nil {
			b.cgroups = cgroup{}
		}
	}
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		return nil, fmt.Errorf("cannot start the sandbox: %w; %s", err, diagnose(os.DirFS("/"), root))
	}
	return b, nil
}

// probe builds an empty sandbox, and reports whether overlays work in it.
func (b *builtin) probe(ctx context.Context) (bool, error) {
	result, err := b.run(ctx, Spec{})
	return err == nil && result.ExitCode == 0, err
}

func (b *builtin) describe() []string {
	scratch := map[scratchMode]string{
		overlayInMemory: "overlays, with writes in memory",
		overlayOnDisk:   "overlays, with writes in " + spillParent + " (Linux 6.6 keeps them in memory)",
		copyInMemory:    "copies in memory, which is slow for large trees (overlays need Linux 5.11)",
	}
	backstop := "no cgroups, so a watcher, and an rlimit on processes"
	if b.cgroups != (cgroup{}) {
		backstop = fmt.Sprintf("cgroups v%d and a watcher", b.cgroups.version())
	} else if !b.host.Kernel.AtLeast(5, 14) || (b.host.Root && !b.host.Kernel.AtLeast(6, 14)) {
		backstop = "no cgroups, so a watcher alone"
	}
	return []string{
		fmt.Sprintf("back end: builtin, with the namespaces of Linux %d.%d", b.host.Kernel.Major, b.host.Kernel.Minor),
		"scratch mounts: " + scratch[b.scratch],
		fmt.Sprintf("limits: %s; by default %d MiB and %d processes", backstop, b.defaults.Memory>>20, b.defaults.Processes),
		installsReach,
	}
}

// kernelVersion returns zero if the version is unknown, which selects the methods that work on every kernel.
func kernelVersion() guest.Version {
	var version guest.Version
	var names unix.Utsname
	if unix.Uname(&names) == nil {
		_, _ = fmt.Sscanf(unix.ByteSliceToString(names.Release[:]), "%d.%d", &version.Major, &version.Minor)
	}
	return version
}
