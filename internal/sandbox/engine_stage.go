package sandbox

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// stage is the directory of one run, with the copies that it mounts.
type stage struct {
	*containers
	dir   string
	flags []string
}

// mountAll shows a source itself where it can, and else a copy: for scratch, for
// what the engine may not see, and to make room for a mount inside a read-only one.
func (s *stage) mountAll(mounts []Mount) error {
	sources := make([]string, len(mounts))
	for i, m := range mounts {
		if m.Target = filepath.Clean(m.Target); m.Source == "" || !filepath.IsAbs(m.Target) || m.Target == "/" {
			return errors.New("a mount needs a source and an absolute target")
		}
		source, err := filepath.Abs(m.Source)
		if err == nil {
			source, err = filepath.EvalSymlinks(source)
		}
		if err == nil && (m.Access == Scratch || m.Access == ReadOnly && !strings.HasPrefix(source, s.shared+"/")) {
			source, err = s.copy(source)
		}
		if err == nil && m.Access != ReadOnly {
			err = s.handOver(source)
		}
		if mounts[i], sources[i] = m, source; err == nil {
			err = s.makePoint(mounts[:i+1], sources)
		}
		if err != nil {
			return fmt.Errorf("showing %s at %s: %w", m.Source, m.Target, err)
		}
	}
	for i, m := range mounts {
		// The engine sorts mounts, so one that a later one covers must go.
		if !slices.ContainsFunc(mounts[i+1:], func(later Mount) bool { return strings.HasPrefix(m.Target+"/", later.Target+"/") }) {
			s.bind(sources[i], m.Target, m.Access == ReadOnly)
		}
	}
	return nil
}

// makePoint makes the place for the last mount in the one around it. The engine
// would fail to in a read-only one, and do it as root in another.
func (s *stage) makePoint(mounts []Mount, sources []string) (err error) {
	last := len(mounts) - 1
	for i, outer := range slices.Backward(mounts[:last]) {
		inside, ok := strings.CutPrefix(mounts[last].Target, outer.Target+"/")
		if !ok {
			continue
		} else if _, err := os.Lstat(filepath.Join(sources[i], inside)); err == nil {
			return nil
		}
		if outer.Access == ReadOnly && !strings.HasPrefix(sources[i], s.dir+"/") {
			if sources[i], err = s.copy(sources[i]); err != nil {
				return err
			}
		}
		root, err := os.OpenRoot(sources[i])
		if err != nil {
			return err
		}
		defer root.Close()
		if info, err := os.Stat(sources[last]); err == nil && info.IsDir() {
			return root.MkdirAll(inside, 0o755)
		}
		return errors.Join(root.MkdirAll(filepath.Dir(inside), 0o755), root.WriteFile(inside, nil, 0o644))
	}
	return nil
}

// copy keeps modes, links and times, on which build tools depend.
func (s *stage) copy(source string) (string, error) {
	dir, err := os.MkdirTemp(s.dir, "")
	if err != nil {
		return "", err
	}
	if out, err := exec.Command("cp", "-pPR", source, dir+"/copy").CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, out)
	}
	return dir + "/copy", s.handOver(dir + "/copy")
}

// handOver gives root's files to the command's user. Once the top is that user's, so is the rest.
func (s *stage) handOver(top string) error {
	info, err := os.Lstat(top)
	if err != nil || !s.handsOver || int(info.Sys().(*syscall.Stat_t).Uid) == s.uid {
		return err
	}
	err = filepath.WalkDir(top, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || path == top {
			return err
		}
		return os.Lchown(path, s.uid, s.gid)
	})
	return errors.Join(err, os.Lchown(top, s.uid, s.gid))
}

func (s *stage) bind(source, target string, readOnly bool) {
	fields := []string{"type=bind", "source=" + source, "target=" + target}
	if readOnly {
		fields = append(fields, "readonly")
	}
	var flag strings.Builder
	_ = csv.NewWriter(&flag).WriteAll([][]string{fields}) // A builder takes all.
	s.flags = append(s.flags, "--mount="+strings.TrimSpace(flag.String()))
}
