package testbed

import (
	"context"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/sandbox"
)

// BareMachine returns a machine for work that has no project: the host, or for a container the named image.
func (l *Host) BareMachine(ctx context.Context, image string) (*language.Machine, error) {
	if _, isEngine := l.sandbox.(sandbox.Engine); !isEngine {
		return &l.host, nil
	}
	return l.imageMachine(ctx, sandbox.Image{Name: image})
}

// RunBare runs a job's program offline and with no project, and returns its exit code.
func (l *Host) RunBare(ctx context.Context, job AgentRun) (int, error) {
	machine := job.Program.Machine
	sh := &shell{bed: &Workspace{lab: l, machine: machine, path: machine.Path(ctx)}}
	sh.spec = sandbox.Spec{
		Image:    machine.Image,
		Hide:     l.hide,
		Limits:   l.sandboxLimits(),
		Mounts:   []sandbox.Mount{{Source: job.Program.Dir, Target: ProgramDir}},
		Listener: job.Listener,
		Argv:     job.Argv,
		Stdin:    job.Stdin,
		Stdout:   job.Stdout,
		Stderr:   job.Stderr,
	}
	sh.grant(job.Program.Access)
	sh.spec.Env = sh.env(job.Env)
	sh.spec.Limits.Time = job.Time
	result, err := l.sandbox.Run(ctx, sh.spec)
	return result.ExitCode, err
}
