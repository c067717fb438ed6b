package sandbox

import (
	"io/fs"
	"slices"
	"strings"
)

// diagnose says why a machine may refuse namespaces, and what to do. machine is its root directory.
// The kernel's error is much the same for every cause, so this looks at the machine's settings.
func diagnose(machine fs.FS, isRoot bool) string {
	read := func(name string) string {
		text, _ := fs.ReadFile(machine, name)
		return strings.TrimSpace(string(text))
	}
	exists := func(name string) bool {
		_, err := fs.Stat(machine, name)
		return err == nil
	}
	inContainer := slices.ContainsFunc([]string{".dockerenv", "run/.containerenv", "run/secrets/kubernetes.io"}, exists)
	filtered := strings.Contains(read("proc/self/status"), "Seccomp:\t2")
	masked := strings.Contains(read("proc/self/mountinfo"), " /proc/sys ")
	const containerFlags = "`--security-opt seccomp=unconfined --security-opt apparmor=unconfined " +
		"--security-opt systempaths=unconfined` (Podman: `--security-opt unmask=ALL`)"

	switch {
	case !exists("proc/self/status"):
		return "/proc is not mounted: mount it"
	case read("proc/sys/user/max_user_namespaces") == "0":
		return "user namespaces are turned off: run `sudo sysctl -w user.max_user_namespaces=15000`"
	case !isRoot && read("proc/sys/kernel/unprivileged_userns_clone") == "0":
		return "user namespaces are for root only: run `sudo sysctl -w kernel.unprivileged_userns_clone=1`"
	case inContainer && filtered:
		return "this container's seccomp filter may forbid namespaces: start it with " + containerFlags
	case masked:
		return "parts of /proc are masked, as in a container, which forbids a new one: start it with " + containerFlags
	case (!isRoot || inContainer) && read("proc/sys/kernel/apparmor_restrict_unprivileged_userns") == "1":
		return "AppArmor restricts user namespaces: run `sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0`, " +
			"or give fixmine the profile in docs/sandbox.md"
	case filtered:
		return "a seccomp filter may forbid namespaces: run fixmine outside the service or sandbox that sets it"
	}
	return "check that `unshare --user --map-root-user --mount --pid --net --fork --mount-proc true` works here, " +
		"and see docs/sandbox.md"
}
