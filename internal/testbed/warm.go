package testbed

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/internal/disk"
	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/sandbox"
)

// pool is the build cache in which a repository's dependencies are compiled. No
// project code is built there, and none runs there.
const pool = "pool"

// warmCache returns a build cache with the environment's compiled dependencies
// and nothing else. It is made once, while the others that need it wait.
func (b *Workspace) warmCache(ctx context.Context) (string, error) {
	if !slices.ContainsFunc(b.parts, func(p part) bool { _, ok := p.plan.(language.Warmer); return ok }) {
		return b.lab.empty, nil
	} else if b.env.compiled != "" {
		return b.env.compiled, nil
	}
	defer beginPhase(ctx, "compiling dependencies")()
	compiled := filepath.Join(b.lab.work, cache.Compiled)
	own := filepath.Join(compiled, b.env.key)
	if _, err := os.Stat(own); err == nil {
		return own, nil
	}
	turn, err := disk.Lock(ctx, compiled+".lock")
	if err != nil {
		return "", err
	}
	defer turn.Close()
	if _, err := os.Stat(own); err == nil {
		return own, nil
	}
	root, err := os.OpenRoot(compiled)
	if err != nil {
		return "", err
	}
	defer root.Close()
	// A build cache marks the entries that it uses by their time.
	unused := time.Now().Add(-24 * time.Hour)
	err = errors.Join(root.MkdirAll(pool, 0o755), eachFile(root, pool, func(name string, _ fs.FileInfo) error { return root.Chtimes(name, unused, unused) }))
	if err != nil {
		return "", err
	}
	if err := b.warm(ctx, filepath.Join(compiled, pool)); err != nil {
		return "", err
	}
	fresh := rand.Text()
	err = errors.Join(root.Mkdir(fresh, 0o755), eachFile(root, pool, func(name string, info fs.FileInfo) error {
		if info.ModTime().Sub(unused) < time.Hour {
			return nil
		}
		target := fresh + name[len(pool):]
		return errors.Join(root.MkdirAll(path.Dir(target), 0o755), root.Link(name, target))
	}))
	if err != nil {
		return "", err
	}
	return own, root.Rename(fresh, b.env.key)
}

// warm passes over a failure of the project's: the tests will meet it too.
func (b *Workspace) warm(ctx context.Context, dir string) error {
	defer b.flushLog()
	sh := b.shell(b.trees[Base], sandbox.Scratch, sandbox.Mount{Source: dir, Target: language.CacheDir, Access: sandbox.Writable})
	sh.label = "dependencies"
	sh.spec.Limits.Time = b.lab.installTimeout
	sh.timeSetting = "install_timeout"
	for _, p := range b.parts {
		if warmer, ok := p.plan.(language.Warmer); ok {
			if _, _, err := language.Ended(warmer.Warm(ctx, p.shell(sh))); err != nil {
				return err
			}
		}
	}
	return nil
}

func eachFile(root *os.Root, dir string, visit func(name string, info fs.FileInfo) error) error {
	return fs.WalkDir(root.FS(), dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		return visit(name, info)
	})
}

// seed copies the compiled dependencies to a build cache, once for each
// environment. Links would let a test write to what agents are shown.
func (b *Workspace) seed(ctx context.Context, builds sandbox.Mount) error {
	done := filepath.Join(builds.Source, b.env.key)
	if _, err := os.Lstat(done); err == nil {
		return nil
	}
	warm, err := b.warmCache(ctx)
	if err != nil || warm == b.lab.empty {
		return err
	}
	sh := b.shell(b.trees[Base], sandbox.Scratch, builds)
	sh.label = "dependencies"
	sh.spec.Limits.Time = b.lab.installTimeout
	sh.timeSetting = "install_timeout"
	sh.spec.Mounts = append(sh.spec.Mounts, sandbox.Mount{Source: warm, Target: "/compiled"})
	command := language.Script("cp -Rn /compiled/. " + language.CacheDir + " 2>/dev/null || true; : >" + language.CacheDir + "/" + b.env.key)
	command.Title = "copy the compiled dependencies"
	return sh.Run(ctx, command)
}
