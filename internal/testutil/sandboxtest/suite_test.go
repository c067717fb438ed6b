package sandboxtest

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/fixmine/fixmine/internal/sandbox"
)

func TestEveryPromiseFailsWithoutIsolation(t *testing.T) {
	// A machine that refuses namespaces keeps some of the promises by itself.
	Open(t)
	for _, p := range promises {
		t.Run(p.name, func(t *testing.T) {
			home := os.Getenv(callerVariable) // a caller ends without cleaning up
			if home == "" {
				home = t.TempDir()
			}
			err := p.check(subject{t, unisolated{home}})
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
	if err := cmd.Wait(); cmd.ProcessState == nil {
		return sandbox.Result{}, err
	}
	return sandbox.Result{ExitCode: cmd.ProcessState.ExitCode()}, ctx.Err()
}
