package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"runtime"
	"slices"
	"sync"

	"github.com/fixmine/fixmine/internal/sandbox/internal/guest"
)

func (b *builtin) Run(ctx context.Context, spec Spec) (Result, error) {
	if len(spec.Argv) == 0 {
		return Result{}, errors.New("running the sandbox: no command was given")
	}
	result, err := b.run(ctx, spec)
	switch {
	case err == nil:
		return result, nil
	case ctx.Err() != nil:
		return Result{}, ctx.Err()
	}
	return Result{}, fmt.Errorf("running the sandbox: %w", err)
}

// run treats a spec without a command as a probe.
func (b *builtin) run(ctx context.Context, spec Spec) (Result, error) {
	if err := ctx.Err(); err != nil {
		return Result{}, err
	}
	spec.Limits.Memory = cmp.Or(spec.Limits.Memory, b.defaults.Memory)
	spec.Limits.Processes = cmp.Or(spec.Limits.Processes, b.defaults.Processes)
	plan, err := b.plan(spec)
	if err != nil {
		return Result{}, err
	}
	overlays := slices.ContainsFunc(plan.Mounts, func(m guest.Mount) bool { return m.Kind == guest.Overlay })
	if b.scratch == overlayOnDisk && (overlays || len(spec.Argv) == 0) {
		spill, err := newSpill(spillParent)
		if err != nil {
			return Result{}, fmt.Errorf("making a directory for scratch mounts: %w", err)
		}
		defer spill.remove()
		plan.Spill = spill.path()
	}

	// The guest is killed when the thread that started it ends. Locking the thread keeps it
	// from another goroutine, which might end it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	first, err := startProcess(spec, b.host)
	if err != nil {
		return Result{}, err
	}
	var group cgroup
	if b.cgroups != (cgroup{}) {
		made, err := b.cgroups.confine(first.cmd.Process.Pid, plan.StoreBytes+64<<20, plan.Tasks)
		defer made.remove()
		if err == nil {
			group = made
		} else if len(spec.Argv) == 0 {
			return Result{}, errors.Join(err, first.finish())
		}
	}
	result, err := supervise(ctx, first, group, plan, spec)
	outputErr := first.finish()
	return result, cmp.Or(err, outputErr)
}

// supervise sends the guest its plan, and kills it when the command ends, at a limit, or on cancellation.
func supervise(ctx context.Context, first *process, group cgroup, plan guest.Plan, spec Spec) (Result, error) {
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	context.AfterFunc(ctx, first.kill)

	handles, err := first.control.Start(plan)
	if err != nil {
		return Result{}, err
	}
	defer handles.Close()
	var serving sync.WaitGroup
	defer serving.Wait()
	for _, socket := range handles.Listeners {
		listener, err := net.FileListener(socket)
		if err != nil {
			return Result{}, err
		}
		serving.Go(func() { spec.Listener.Serve(listener) })
		defer listener.Close()
	}
	if spec.Terminal {
		restore, err := relayTerminal(handles.Terminal, spec)
		if err != nil {
			return Result{}, err
		}
		defer restore()
	}

	stopWatching := watch(handles, group, spec.Limits, func(limit Limit) { end(limitError(limit)) })
	code, err := first.control.Wait()
	stopWatching()
	first.kill()

	if limit, ok := errors.AsType[limitError](context.Cause(ctx)); ok {
		return killedAt(Limit(limit)), nil
	}
	return Result{ExitCode: code}, err
}
