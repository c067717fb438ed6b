package inplace

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/fixmine/fixmine/internal/sandbox"
)

// stage stands in for the mounts of one run.
type stage struct {
	// moved are the mounts whose source is at its target for now.
	moved []sandbox.Mount
	// undos reverse the changes, and run last to first.
	undos []func() error
}

func (s *stage) arrange(mounts []sandbox.Mount) error {
	if err := errors.Join(s.clear(sandbox.Home), os.Mkdir(sandbox.Home, 0o755), setOwner(sandbox.Home, true)); err != nil {
		return err
	}
	for _, m := range mounts {
		if err := s.mount(m); err != nil {
			return err
		}
	}
	return nil
}

func (s *stage) mount(m sandbox.Mount) error {
	if m.Source == m.Target {
		return nil
	}
	for _, earlier := range s.moved {
		if inside(m.Source, earlier.Source) {
			m.Source = earlier.Target + strings.TrimPrefix(m.Source, earlier.Source)
		}
	}
	blank := isBlank(m)
	if blank && !exists(m.Target) {
		return nil
	}
	if blank && isSystemPath(m.Target) {
		return empty(m.Target) // This is not undone, because no command may ever see the contents.
	}
	if err := s.clear(m.Target); err != nil {
		return err
	}
	switch {
	case blank:
		return os.Mkdir(m.Target, 0o755)
	case m.Access == sandbox.Scratch:
		return errors.Join(cp("-a", m.Source, m.Target), setOwner(m.Target, true))
	case m.Access == sandbox.ReadOnly && inside(m.Source, Dir):
		return os.Symlink(m.Source, m.Target)
	case m.Access == sandbox.ReadOnly && !inside(m.Source, Private):
		return errors.Join(cp("-al", m.Source, m.Target), setOwner(m.Target, false))
	}
	if err := move(m.Source, m.Target); err != nil {
		return err
	}
	s.moved = append(s.moved, m)
	s.undos = append(s.undos, func() error { return move(m.Target, m.Source) })
	return setOwner(m.Target, m.Access == sandbox.Writable)
}

// clear makes room at target until the run ends.
func (s *stage) clear(target string) error {
	parent := filepath.Dir(target)
	if !exists(parent) {
		if err := errors.Join(s.clear(parent), os.Mkdir(parent, 0o755)); err != nil {
			return err
		}
		if inside(parent, sandbox.Home) {
			_ = setOwner(parent, true) // At worst, the command cannot write to it.
		}
	}
	if err := checkNoLinks(parent); err != nil {
		return err
	}
	aside := filepath.Join(Private, "aside-"+rand.Text())
	if exists(target) {
		if err := move(target, aside); err != nil {
			return err
		}
	}
	s.undos = append(s.undos, func() error {
		if !exists(parent) { // The command has removed it.
			return os.RemoveAll(aside)
		}
		if err := checkNoLinks(parent); err != nil {
			return err
		}
		if err := os.RemoveAll(target); err != nil || !exists(aside) {
			return err
		}
		return move(aside, target)
	})
	return nil
}

func (s *stage) undo() error {
	var err error
	for _, step := range slices.Backward(s.undos) {
		err = errors.Join(err, step())
	}
	return err
}

// checkNoLinks keeps a symbolic link that the project made from redirecting what root does.
func checkNoLinks(dir string) error {
	if resolved, err := filepath.EvalSymlinks(dir); err != nil || resolved != dir {
		return fmt.Errorf("%s lies behind a link", dir)
	}
	return nil
}

// isBlank reports whether a mount only hides its target: it is empty and read-only.
// An empty mount directly below / is an ordinary one.
func isBlank(m sandbox.Mount) bool {
	entries, err := os.ReadDir(m.Source)
	return m.Access == sandbox.ReadOnly && err == nil && len(entries) == 0 && filepath.Dir(m.Target) != "/"
}

// move renames, or copies and removes what is in a lower layer of the image, which cannot be renamed.
func move(from, to string) error {
	if err := os.Rename(from, to); !errors.Is(err, syscall.EXDEV) {
		return err
	}
	if err := cp("-a", from, to); err != nil {
		return err
	}
	return os.RemoveAll(from)
}

func cp(flags, from, to string) error {
	if out, err := exec.Command("/bin/cp", flags, "--", from, to).CombinedOutput(); err != nil {
		return fmt.Errorf("copying %s: %w: %s", from, err, out)
	}
	return nil
}

func empty(dir string) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		err = errors.Join(err, os.RemoveAll(filepath.Join(dir, entry.Name())))
	}
	return err
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

func inside(path, dir string) bool { return strings.HasPrefix(path+"/", dir+"/") }
