package testbed

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/sandbox"
)

// Submitted is the side that [Workspace.Submit] lays down.
const Submitted Side = "with the patch"

// submission is what the runs of a submitted patch get in place of validation's.
type submission struct {
	patch string
	// cache starts with compiled dependencies alone, and is gone with the bed.
	cache  sandbox.Mount
	hidden []string
}

// Submit lays down the base with a patch that is not trusted. From then on, the
// bed's runs see nothing that was built from the fix, and leave nothing for others.
// With hideCopies they also see no copy of the project among the dependencies.
func (b *Workspace) Submit(ctx context.Context, patch string, hideCopies bool) (err error) {
	if b.tested {
		return errors.New("this testbed has run tests, so it may hold the fix; prepare a new one")
	}
	own := sandbox.Mount{Source: filepath.Join(b.dir, "cache"), Target: language.CacheDir, Access: sandbox.Writable}
	b.tested = true
	b.submission = &submission{patch: patch, cache: own}
	if hideCopies {
		b.submission.hidden, err = b.copies()
	}
	if err := errors.Join(err, os.Mkdir(own.Source, 0o755)); err != nil {
		return err
	}
	if _, err := b.checkout(ctx, Submitted); err != nil || len(b.submission.hidden) > 0 {
		return err
	}
	return b.seed(ctx, own)
}

// HidesCopies reports whether the submission's runs lack something.
func (b *Workspace) HidesCopies() bool { return len(b.submission.hidden) > 0 }

// Plant adds sentinels to a unit of the submitted tree, before its first run. It
// returns their ids even on an error, unless the toolchain has no sentinels.
func (b *Workspace) Plant(unit string) (language.Sentinels, error) {
	for _, p := range b.parts {
		inside, ok := strings.CutPrefix(unit, p.prefix())
		if ok && p.plan.Owns(inside) {
			root, err := b.trees[Submitted].root.OpenRoot(p.dir)
			if err != nil {
				return language.NewSentinels().In(unit, ""), err
			}
			defer root.Close()
			ids, err := p.plan.Plant(root, inside, language.NewSentinels())
			return language.Sentinels{Passes: p.prefix() + ids.Passes, Fails: p.prefix() + ids.Fails}, err
		}
	}
	return language.Sentinels{}, errors.New("its toolchain has no sentinels")
}

// ProcessPerUnit reports whether each unit's tests report from a process of their own.
func (b *Workspace) ProcessPerUnit() bool { return b.facts().ProcessPerUnit }

// GradeFile is where the cache keeps a grade under a key.
func (l *Host) GradeFile(key string) string { return filepath.Join(l.work, cache.Grades, key+".json") }

// SandboxName is "builtin", "docker" or "podman".
func (l *Host) SandboxName() string {
	if engine, ok := l.sandbox.(sandbox.Engine); ok {
		return engine.Name()
	}
	return "builtin"
}
