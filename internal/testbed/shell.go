package testbed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/sandbox"
	"github.com/fixmine/fixmine/task"
)

// shell implements [toolchain.Shell].
type shell struct {
	bed  *Workspace
	tree *tree
	// spec is what every command starts from.
	spec sandbox.Spec
	// label heads a command's output in the log, and timeSetting names the
	// setting that bounds its time.
	label, timeSetting string
	// dir is the root of the project that the shell is for.
	dir string
	// path is what goes before and after the machine's PATH.
	path, latePath []string
	services       []task.Service
	// online is set for an install.
	online *online
	// ended, if set, may restate how a command has ended.
	ended func(sandbox.Result, error) (sandbox.Result, error)
}

// bareShell shows the toolchain and the tree.
func (b *Workspace) bareShell(t *tree, access sandbox.Access) *shell {
	sh := &shell{bed: b, tree: t, label: string(t.side), timeSetting: "timeout", dir: language.TestbedDir}
	sh.spec = sandbox.Spec{Image: b.machine.Image, Hide: b.lab.hide, Limits: b.lab.sandboxLimits(), Mounts: []sandbox.Mount{
		{Source: t.files, Target: language.TestbedDir, Access: access},
		{Source: t.build, Target: language.BuildDir, Access: access},
	}}
	sh.grant(b.facts().Access)
	return sh
}

// shell is offline, and sees the dependencies read-only.
func (b *Workspace) shell(t *tree, access sandbox.Access, cache sandbox.Mount) *shell {
	sh := b.bareShell(t, access)
	sh.spec.Mounts = append(sh.spec.Mounts, sandbox.Mount{Source: b.env.dir, Target: language.DepsDir}, cache)
	for _, graft := range b.env.Binds {
		mount := sandbox.Mount{Source: filepath.Join(b.env.dir, graft.From), Target: graft.To}
		if graft.From == "" {
			mount.Source = b.lab.empty
			mount.Access = sandbox.Scratch
		}
		sh.spec.Mounts = append(sh.spec.Mounts, mount)
	}
	return sh
}

func (s *shell) grant(access language.Access) {
	s.spec.Env = append(s.spec.Env, access.Env...)
	s.spec.Mounts = append(s.spec.Mounts, access.Mounts...)
	s.path = append(s.path, access.Path...)
	s.latePath = append(s.latePath, access.LatePath...)
	for _, folder := range access.Blank {
		s.spec.Mounts = append(s.spec.Mounts, sandbox.Mount{Source: s.bed.lab.empty, Target: folder})
	}
}

// env puts the config's variables last, so that they win. In their values,
// $NAME is the sandbox's variable and never the host's.
func (s *shell) env(more []string) []string {
	env := slices.Concat([]string{"PATH=" + strings.Join(slices.Concat(s.path, []string{s.bed.path}, s.latePath), ":")}, s.spec.Env, more)
	known := map[string]string{"HOME": sandbox.Home, "$": "$"}
	for _, pair := range env {
		name, value, _ := strings.Cut(pair, "=")
		known[name] = value
	}
	configured := s.bed.subject.Recipe.Env
	for _, name := range slices.Sorted(maps.Keys(configured)) {
		env = append(env, name+"="+os.Expand(configured[name], func(name string) string { return known[name] }))
	}
	return env
}

// Log writes to the output of whichever command was started last.
func (s *shell) Log() io.Writer { return &s.bed.output }

func (s *shell) Run(ctx context.Context, command language.Command) error {
	s.bed.flushLog()
	fmt.Fprintf(s.bed.subject.Log, "\n==> %s: %s\n", s.label, command.Title)
	spec, way, err := s.specFor(ctx, command.Env)
	if err != nil {
		return &Failure{Reason: task.InfraError, Err: err}
	}
	defer way.close()
	spec.Argv = withServices(s.services, command.Argv)
	spec.Dir = command.Dir
	if !path.IsAbs(spec.Dir) {
		spec.Dir = path.Join(s.dir, spec.Dir)
	}
	spec.Stdout = cmp.Or[io.Writer](command.Stdout, s.Log())
	spec.Stderr = s.Log()
	if inside, ok := strings.CutPrefix(spec.Dir, language.TestbedDir+"/"); ok {
		if _, err := s.tree.root.Stat(inside); err != nil {
			return &language.ExitError{Title: command.Title, Code: 1, Tail: "this tree has no folder " + inside}
		}
	}
	exchange, err := s.bed.folderOf(command.Inputs)
	if err != nil {
		return err
	}
	defer func() { _ = cache.Remove(exchange) }()
	spec.Mounts = append(slices.Clip(spec.Mounts), sandbox.Mount{Source: exchange, Target: language.ExchangeDir, Access: sandbox.Writable})
	start := time.Now()
	result, err := s.bed.lab.runGuarded(ctx, spec, exchange)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if s.ended != nil {
		result, err = s.ended(result, err)
	}
	way.explain(&s.bed.output, result)
	fmt.Fprintf(s.bed.subject.Log, "    took %v\n", time.Since(start).Round(10*time.Millisecond))
	printed := s.bed.printed()
	tail := LastLines(printed)
	// A build that fails for want of room must not pass for a failing test.
	if full := cache.CheckRoom(s.bed.lab.work, printed); full != nil {
		return &Failure{Reason: task.InfraError, Err: full}
	}
	if err == nil && result.Exceeded == "" {
		if err = readOutput(exchange, command.Output); err != nil {
			err = fmt.Errorf("reading the result of `%s`: %w", command.Title, err)
		}
	}
	switch limit, past := errors.AsType[*language.LimitError](err); {
	case past:
		return &Failure{Reason: task.TooLarge, Err: fmt.Errorf("%s, `%s` %w\n%s", s.label, command.Title, limit, tail)}
	case err != nil:
		return &Failure{Reason: task.InfraError, Err: err}
	case result.Exceeded == sandbox.IdleLimit:
		return errStalled
	case result.Exceeded == sandbox.TimeLimit:
		return &Failure{Reason: task.Timeout, Err: fmt.Errorf("%s, `%s` ran for more than %v; raise `%s` if it is only slow\n%s",
			s.label, command.Title, spec.Limits.Time, s.timeSetting, tail)}
	}
	if _, err := os.Lstat(filepath.Join(exchange, notReadyFile)); err == nil {
		return &Failure{Reason: task.SetupFailed, Err: fmt.Errorf("a service did not get ready; check `services` in the config\n%s", tail)}
	}
	if result.ExitCode != 0 {
		return &language.ExitError{Title: command.Title, Code: result.ExitCode, Tail: tail}
	}
	return nil
}

// readOutput runs after the sandbox has ended, so what Lstat finds stays true.
func readOutput(exchange string, read func(io.Reader) error) error {
	name := outputIn(exchange)
	info, err := os.Lstat(name)
	if read == nil || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return errors.New("it is not a regular file")
	}
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	return read(file)
}
