package sandbox_test

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/fixmine/fixmine/internal/sandbox"
	"github.com/fixmine/fixmine/internal/testutil"
	"github.com/fixmine/fixmine/internal/testutil/sandboxtest"
)

func TestEveryPromiseFailsWithoutIsolation(t *testing.T) {
	testutil.Slow(t)
	// A machine that refuses namespaces keeps some of the promises by itself.
	sandboxtest.Open(t)
	// Some checks run this test again in a process that ends without cleaning up, so it inherits the directory.
	const homeVariable = "UNISOLATED_HOME"
	for name, check := range sandboxtest.Promises {
		t.Run(name, func(t *testing.T) {
			if os.Getenv(homeVariable) == "" {
				t.Setenv(homeVariable, t.TempDir())
			}
			err := check(sandboxtest.Subject{T: t, Box: unisolated{os.Getenv(homeVariable)}})
			if err == nil {
				t.Fatal("the check passes where nothing is isolated")
			}
			t.Log(err)
		})
	}
}

// unisolated runs a command on the host, as a careless runner would.
type unisolated struct{ home string }

func (u unisolated) Run(ctx context.Context, spec sandbox.Spec) (sandbox.Result, error) {
	for _, m := range spec.Mounts {
		if m.Target != m.Source {
			if err := os.MkdirAll(m.Target, 0o755); err != nil {
				return sandbox.Result{}, err
			}
		}
	}
	cmd := exec.CommandContext(ctx, spec.Argv[0], spec.Argv[1:]...)
	cmd.Dir = u.home
	cmd.Env = slices.Concat(os.Environ(), []string{"HOME=" + u.home}, spec.Env)
	cmd.Stdin = spec.Stdin
	cmd.Stdout = spec.Stdout
	cmd.Stderr = spec.Stderr
	cmd.WaitDelay = 200 * time.Millisecond
	// What a limit should have ended is cleared away after a while.
	runaway := spec.Limits != sandbox.Limits{}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: runaway}
	if err := cmd.Start(); err != nil {
		return sandbox.Result{}, err
	}
	if runaway {
		time.Sleep(500 * time.Millisecond)
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
	}
	err := cmd.Wait()
	if cmd.ProcessState == nil {
		return sandbox.Result{}, err
	}
	return sandbox.Result{ExitCode: cmd.ProcessState.ExitCode()}, ctx.Err()
}
