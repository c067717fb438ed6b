package sandboxtest

import (
	"context"
	"crypto/rand"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/fixmine/fixmine/internal/cache"

	"github.com/fixmine/fixmine/internal/sandbox"
	"github.com/fixmine/fixmine/internal/testutil"
)

var open = sync.OnceValues(func() (sandbox.Sandbox, error) {
	return sandbox.Open(context.Background(), "builtin", nil)
})

// Open returns the built-in sandbox, or skips the test where it cannot be had.
func Open(t testing.TB) sandbox.Sandbox {
	t.Helper()
	s, err := open()
	if err != nil {
		testutil.Lacks(t, "the built-in sandbox: "+err.Error())
	}
	return s
}

// importScript makes an image of the machine's own basic programs, and of the
// directories given, so that no registry is needed.
const importScript = `set -e; engine=$1 name=$2 path=$3; shift 3
programs=$(for p in sh cat chmod cp date env find grep head id ls mkdir mv nproc perl readlink rm sed seq sleep sort \
	stty tail tar touch tr true uname yes; do ls /usr/bin/$p 2>/dev/null || ls /bin/$p; done)
libraries=$(ldd $programs "$SELF" 2>/dev/null | grep -o '/[^ :]*\.so[^ :]*' | sort -u)
tar -chf - --hard-dereference /bin/sh $programs $libraries "$@" 2>/dev/null |
	"$engine" import --change "ENV PATH=$path" - "$name"`

// Engine returns a container engine and the name of an image that it has, or skips the test. The image
// contains dirs, whose bin directories are on its PATH. The test gets a new cache directory.
func Engine(t *testing.T, program string, dirs ...string) (sandbox.Engine, string) {
	t.Helper()
	const inherited = "SANDBOXTEST_IMAGE"
	testutil.NeedProgram(t, "ldd")
	if os.Getenv(callerVariable) == "" {
		dir := t.TempDir()
		t.Cleanup(func() { _ = cache.Remove(dir) })
		t.Setenv("FIXMINE_CACHE", dir)
		t.Setenv(inherited, "localhost/fixmine-test:"+strings.ToLower(rand.Text()))
	}
	box, err := sandbox.Open(t.Context(), program, nil)
	if err != nil {
		testutil.Lacks(t, program+": "+err.Error())
	}
	name := os.Getenv(inherited)
	if os.Getenv(callerVariable) == "" {
		self, _ := os.Executable()
		path := strings.Join(append(slices.Clone(dirs), "/usr", ""), "/bin:") + "/bin"
		cmd := exec.CommandContext(t.Context(), "sh", append([]string{"-c", importScript, "sh", program, name, path}, dirs...)...)
		cmd.Env = append(os.Environ(), "SELF="+self)
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("importing an image: %v\n%s", err, out)
		}
		t.Cleanup(func() { _ = exec.Command(program, "rmi", "--force", name).Run() })
	}
	return box.(sandbox.Engine), name
}
