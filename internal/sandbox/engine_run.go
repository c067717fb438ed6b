package sandbox

import (
	"cmp"
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/fixmine/fixmine/internal/cache"
)

//go:embed engine_init.sh
var initScript string

// controlDir holds the command's script, and the empty files by which the container says how the run ended.
const controlDir = "/.fixmine"

func (c *containers) Run(ctx context.Context, spec Spec) (Result, error) {
	result, err := c.run(ctx, spec)
	if ctx.Err() != nil {
		return Result{}, ctx.Err()
	}
	if err != nil {
		return Result{}, fmt.Errorf("running the sandbox: %w", err)
	}
	return result, nil
}

func (c *containers) run(ctx context.Context, spec Spec) (Result, error) {
	if len(spec.Argv) == 0 || spec.Image == "" {
		return Result{}, errors.New("no command or no image was given")
	}
	spec.Limits.Memory = cmp.Or(spec.Limits.Memory, c.memory)
	spec.Limits.Processes = cmp.Or(spec.Limits.Processes, defaultProcesses)
	dir, err := os.MkdirTemp(c.dir, "run")
	if err != nil {
		return Result{}, err
	}
	defer func() { _ = cache.Remove(dir) }()
	s := &stage{containers: c, dir: dir}
	if err := s.prepare(spec); err != nil {
		return Result{}, err
	}
	// The container is created first and started later, so that it can be removed from the moment anything runs.
	name := "fixmine-" + strings.ToLower(rand.Text())
	uncancelled := context.WithoutCancel(ctx)
	remove := sync.OnceFunc(func() { _, _ = c.call(uncancelled, "", append(c.removeArgs(), name)...) })
	defer remove()
	create := slices.Concat([]string{"create", "--name=" + name}, s.flags, []string{spec.Image, controlDir + "/init"})
	if _, err := c.call(uncancelled, "", create...); err != nil {
		return Result{}, fmt.Errorf("%w; if the engine cannot mount %s, set FIXMINE_CACHE to a path that it can", err, c.shared)
	}
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	if spec.Limits.Time > 0 {
		defer time.AfterFunc(spec.Limits.Time, func() { end(limitError(TimeLimit)) }).Stop()
	}
	for _, port := range spec.Listener.ports() {
		defer c.startRelay(ctx, name, port, spec.Listener.Serve)()
	}
	code, err := c.attach(ctx, name, spec, end, remove)
	cause := context.Cause(ctx)
	if limit, ok := errors.AsType[limitError](cause); ok {
		return killedAt(Limit(limit)), nil
	}
	if cause != nil {
		return Result{}, cause
	}
	if err != nil {
		return Result{}, err
	}
	return s.result(ctx, name, code)
}

// result works out how a container ended from its exit code and the files that its scripts have left.
func (s *stage) result(ctx context.Context, name string, code int) (Result, error) {
	marked := func(file string) bool {
		_, err := os.Lstat(filepath.Join(s.dir, "control", file))
		return err == nil
	}
	for _, limit := range []Limit{MemoryLimit, ProcessLimit, IdleLimit, DiskLimit} {
		if marked(string(limit)) {
			return killedAt(limit), nil
		}
	}
	if code == 0 {
		return Result{}, nil
	}
	state, _ := s.call(ctx, "", "inspect", "--format", "{{.State.OOMKilled}} {{.State.Error}}", name)
	oomKilled, cause, _ := strings.Cut(state, " ")
	switch {
	case oomKilled == "true":
		return killedAt(MemoryLimit), nil
	case marked("started"):
		return Result{ExitCode: code}, nil
	case marked("no-perl"):
		return Result{}, errors.New("the image has no perl, which relays connections out of a container; add it")
	}
	cause = cmp.Or(cause, "its working directory is missing, or the image has no /bin/sh")
	return Result{}, fmt.Errorf("the command did not start: %s", cause)
}

// attach starts the container and relays its streams until it ends.
func (c *containers) attach(ctx context.Context, name string, spec Spec, fail func(error), remove func()) (int, error) {
	cmd := c.command(ctx, "start", "--attach", "--interactive", name)
	cmd.WaitDelay = 5 * time.Second
	cmd.Dir = c.dir // Podman leaves a file in its working directory when memory runs out.
	cmd.Cancel = func() error {
		remove()
		return nil
	}
	var input io.WriteCloser
	var err error
	if spec.Terminal {
		cmd.Stdin = spec.Stdin
		cmd.Stdout = spec.Stdout
		cmd.Stderr = spec.Stdout
	} else {
		var mu sync.Mutex
		cmd.Stdout = &engineOutput{spec.Stdout, &mu, fail}
		cmd.Stderr = &engineOutput{spec.Stderr, &mu, fail}
		if input, err = cmd.StdinPipe(); err != nil {
			return 0, err
		}
	}
	resized := make(chan os.Signal, 1)
	signal.Notify(resized, syscall.SIGWINCH)
	defer close(resized)
	defer signal.Stop(resized)
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	go func() {
		for range resized {
			// Just after its start the client does not handle the signal yet, so it is sent twice.
			for _, delay := range []time.Duration{0, time.Second} {
				time.AfterFunc(delay, func() { _ = cmd.Process.Signal(syscall.SIGWINCH) })
			}
		}
	}()
	if input != nil {
		go func() {
			if spec.Stdin != nil {
				_, _ = io.Copy(input, spec.Stdin) // The command need not read it all.
			}
			_ = input.Close()
		}()
	}
	err = cmd.Wait()
	if code := cmd.ProcessState.ExitCode(); code >= 0 {
		return code, nil
	}
	return 0, err
}

// engineOutput passes a container's output on, and ends the run if that fails.
type engineOutput struct {
	to   io.Writer
	mu   *sync.Mutex
	fail func(error)
}

func (r *engineOutput) Write(data []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.to != nil {
		if _, err := r.to.Write(data); err != nil {
			r.fail(err)
		}
	}
	return len(data), nil
}
