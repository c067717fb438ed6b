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

// The directories of Out become the layers of the image: first what tasks may have in common.
const (
	Out    = "/out"
	Shared = Out + "/shared"
	Own    = Out + "/own"
)

// Work are the directories that an agent writes to.
var Work = []string{language.TestbedDir, language.BuildDir, language.CacheDir, sandbox.Home}

func ofSystem(path string) bool {
	return !slices.ContainsFunc(append([]string{language.DepsDir, "/node_modules"}, Work...), func(dir string) bool { return inside(path, dir) })
}

// Freeze copies what the mounts would show into [Shared] and [Own]. It returns the
// directories of the base image that they would hide, for [Box.Finish].
func (b *Box) Freeze(mounts []sandbox.Mount) (hidden []string, _ error) {
	if err := errors.Join(os.MkdirAll(Own+sandbox.Home, 0o755), os.MkdirAll(Own+Dir, 0o755), os.MkdirAll(Shared+Dir, 0o755)); err != nil {
		return nil, err
	}
	for _, m := range mounts {
		target := Own + m.Target
		if inside(m.Target, language.DepsDir) || m.Target == language.CacheDir {
			target = Shared + m.Target
		}
		var err error
		switch {
		case m.Source == m.Target:
		case isBlank(m) && ofSystem(m.Target):
			hidden = append(hidden, m.Target)
		case isBlank(m) && exists(target):
			if err = direct(target); err == nil {
				err = empty(target)
			}
		case isBlank(m):
		case m.Target == language.CacheDir: // The agent's is made of links, in folders of its own.
			err = errors.Join(cp("-a", m.Source, Shared+Compiled), hand(Shared+Compiled, false), cp("-al", Shared+Compiled, target))
		default:
			if err = errors.Join(os.MkdirAll(filepath.Dir(target), 0o755), direct(filepath.Dir(target))); err == nil {
				err = errors.Join(os.RemoveAll(target), cp("-a", m.Source, target), hand(target, m.Access != sandbox.ReadOnly))
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return hidden, nil
}

// Finish makes the image that those layers were copied to an agent's.
func (b *Box) Finish(hidden []string) (err error) {
	for _, dir := range hidden {
		if exists(dir) {
			err = errors.Join(err, empty(dir))
		}
	}
	// Not every builder keeps the owners of what it copies.
	err = errors.Join(err, hand(language.TestbedDir, true), hand(language.BuildDir, true), hand(sandbox.Home, true))
	return errors.Join(err, filepath.WalkDir(language.CacheDir, func(name string, entry os.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		return os.Lchown(name, userID, userID)
	}))
}

// Vacate takes the agent's directories out of the way of a series of runs. restore puts its tree back.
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
