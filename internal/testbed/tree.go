package testbed

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/sandbox"
)

// tree is one side on disk. Once it is built, sandboxed code has written to it,
// so the host reads it through root alone and runs no git there.
type tree struct {
	side Side
	// files is shown at the testbed, and build at the build directory.
	files, build string
	root         *os.Root
	built        bool
	buildErr     error
	// unbuilt holds, by index, the output of those of several parts that failed to build.
	unbuilt map[int]string
}

func (b *Workspace) checkout(ctx context.Context, side Side) (*tree, error) {
	if t := b.trees[side]; t != nil {
		return t, nil
	}
	defer beginPhase(ctx, "laying down trees")()
	dir, err := os.MkdirTemp(b.dir, "")
	if err != nil {
		return nil, err
	}
	t := &tree{side: side, files: filepath.Join(dir, "files"), build: filepath.Join(dir, "build")}
	patches := map[Side][]string{
		Before: {b.subject.Task.TestPatch},
		After:  {b.subject.Task.TestPatch, b.subject.Task.Patch},
		Varied: {b.subject.Task.TestPatch, b.varied},
	}
	if side == Submitted {
		patches[side] = []string{b.submission.patch}
	}
	if err := b.subject.Snapshot.Checkout(ctx, t.files, patches[side]...); err != nil {
		return nil, fmt.Errorf("laying down the tree %s: %w", side, err)
	}
	if err := os.Mkdir(t.build, 0o755); err != nil {
		return nil, err
	}
	if t.root, err = os.OpenRoot(t.files); err != nil {
		return nil, err
	}
	b.trees[side] = t
	return t, nil
}

// built returns the side's tree, built once. cache is what the build may keep
// intermediate results in.
func (b *Workspace) built(ctx context.Context, side Side, cache sandbox.Mount) (*tree, error) {
	t, err := b.checkout(ctx, side)
	if err != nil {
		return nil, err
	}
	if !t.built {
		t.built, t.buildErr = true, b.build(ctx, t, cache)
	}
	return t, t.buildErr
}

func (b *Workspace) build(ctx context.Context, t *tree, cache sandbox.Mount) error {
	defer beginPhase(ctx, "building")()
	if t.side == Before || t.side == Submitted {
		if err := b.align(t); err != nil {
			return setupFailure("adding the fix's dependencies", err)
		}
	}
	for _, p := range b.parts { // No sandbox has written to the folder yet.
		if err := os.MkdirAll(filepath.Join(t.build, string(p.place)), 0o755); err != nil {
			return err
		}
	}
	defer b.flushLog()
	sh := b.shell(t, sandbox.Writable, cache)
	sh.spec.Limits.Time = b.lab.installTimeout
	sh.timeSetting = "install_timeout"
	if err := language.RunScripts(ctx, sh, b.subject.Recipe.Build); err != nil {
		return setupFailure("building the project", err)
	}
	t.unbuilt = map[int]string{}
	for i, p := range b.parts {
		err := p.plan.Build(ctx, p.shell(sh), p.tree(t))
		if tail, failed, _ := language.Ended(err); failed && len(b.parts) > 1 {
			t.unbuilt[i] = tail // The others can still be tested.
		} else if err != nil {
			return setupFailure("building the project", err)
		}
	}
	return nil
}

func (b *Workspace) align(t *tree) error {
	for _, p := range b.parts {
		root, err := t.root.OpenRoot(p.dir)
		if err == nil {
			err = errors.Join(p.plan.Align(root), root.Close())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// validationCache holds what was built from the repository's commits, fixes included.
func (l *Host) validationCache() sandbox.Mount {
	return sandbox.Mount{Source: l.builds(), Target: language.CacheDir, Access: sandbox.Writable}
}

// scratchCache starts as the directory is, and what one command adds is gone after it.
func scratchCache(folder string) sandbox.Mount {
	return sandbox.Mount{Source: folder, Target: language.CacheDir, Access: sandbox.Scratch}
}
