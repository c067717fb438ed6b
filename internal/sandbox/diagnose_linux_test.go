package sandbox

import (
	"strings"
	"testing"
	"testing/fstest"
)

func TestDiagnose(t *testing.T) {
	const (
		status   = "proc/self/status"
		apparmor = "proc/sys/kernel/apparmor_restrict_unprivileged_userns"
		clone    = "proc/sys/kernel/unprivileged_userns_clone"
	)
	for _, c := range []struct {
		files  map[string]string
		isRoot bool
		want   string
	}{
		{map[string]string{"proc/sys/user/max_user_namespaces": "0\n"}, true, "user.max_user_namespaces="},
		{map[string]string{clone: "0\n"}, false, "unprivileged_userns_clone=1"},
		{map[string]string{clone: "0\n"}, true, "unshare"},
		{map[string]string{apparmor: "1\n"}, false, "AppArmor"},
		{map[string]string{apparmor: "1\n", ".dockerenv": "", status: "Seccomp:\t2\n"}, true, "seccomp=unconfined"},
		{map[string]string{"proc/self/mountinfo": "2 1 0:5 /sys /proc/sys ro - proc proc rw\n"}, false, "masked"},
		{map[string]string{status: "Seccomp:\t2\n"}, false, "outside the service"},
		{map[string]string{apparmor: "0\n", clone: "1\n"}, false, "unshare"},
	} {
		machine := fstest.MapFS{status: {}}
		for name, text := range c.files {
			machine[name] = &fstest.MapFile{Data: []byte(text)}
		}
		if got := diagnose(machine, c.isRoot); !strings.Contains(got, c.want) || strings.Contains(got, "\n") {
			t.Errorf("%v: got %q, want one line with %q", c.files, got, c.want)
		}
	}
}
