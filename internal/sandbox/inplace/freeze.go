package inplace

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/sandbox"
)

// Compiled is the build cache as it was before any agent could write to it.
const Compiled = Dir + "/compiled"

// These directories become the image's layers. Shared comes first, since tasks may have it in common.
const (
	Shared = "/out/shared"
	Own    = "/out/own"
)

// Work are the directories that an agent writes to.
var Work = []string{language.TestbedDir, language.BuildDir, language.CacheDir, sandbox.Home}

// isSystemPath reports whether a path belongs to the base image, and not to the task.
func isSystemPath(path string) bool {
	taskDirs := append([]string{language.DepsDir, "/node_modules"}, Work...)
	return !slices.ContainsFunc(taskDirs, func(dir string) bool { return inside(path, dir) })
}

// Freeze copies what the mounts would show into [Shared] and [Own]. It returns the
// directories of the base image that they would hide, for [Box.Finish].
func (b *Box) Freeze(mounts []sandbox.Mount) ([]string, error) {
	err := errors.Join(os.MkdirAll(Own+sandbox.Home, 0o755), os.MkdirAll(Own+Dir, 0o755), os.MkdirAll(Shared+Dir, 0o755))
	if err != nil {
		return nil, err
	}
	var hidden []string
	for _, m := range mounts {
		target := Own + m.Target
		if inside(m.Target, language.DepsDir) || m.Target == language.CacheDir {
			target = Shared + m.Target
		}
		switch {
		case m.Source == m.Target:
		case isBlank(m) && isSystemPath(m.Target):
			hidden = append(hidden, m.Target)
		case isBlank(m) && exists(target):
			if err = checkNoLinks(target); err == nil {
				err = empty(target)
			}
		case isBlank(m):
		case m.Target == language.CacheDir: // The agent's cache is made of hard links, in directories of its own.
			err = errors.Join(cp("-a", m.Source, Shared+Compiled), setOwner(Shared+Compiled, false), cp("-al", Shared+Compiled, target))
		default:
			if err = errors.Join(os.MkdirAll(filepath.Dir(target), 0o755), checkNoLinks(filepath.Dir(target))); err == nil {
				writable := m.Access != sandbox.ReadOnly
				err = errors.Join(os.RemoveAll(target), cp("-a", m.Source, target), setOwner(target, writable))
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return hidden, nil
}

// Finish prepares the image for an agent, once the layers from [Box.Freeze] have been copied into it.
func (b *Box) Finish(hidden []string) error {
	var err error
	for _, dir := range hidden {
		if exists(dir) {
			err = errors.Join(err, empty(dir))
		}
	}
	// Not every builder keeps the owners of what it copies.
	err = errors.Join(err, setOwner(language.TestbedDir, true), setOwner(language.BuildDir, true), setOwner(sandbox.Home, true))
	return errors.Join(err, filepath.WalkDir(language.CacheDir, func(name string, entry os.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		return os.Lchown(name, userID, userID)
	}))
}

// Vacate moves the agent's tree aside and removes its other directories, before a series of runs.
// restore puts the tree back.
func (b *Box) Vacate() (restore func() error, err error) {
	kept := filepath.Join(Private, "testbed-"+rand.Text())
	err = move(language.TestbedDir, kept)
	for _, dir := range Work {
		if err == nil {
			err = os.RemoveAll(dir)
		}
	}
	return func() error { return move(kept, language.TestbedDir) }, errors.Join(err, sweep())
}
