package patches

import (
	"path"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/dataset/seal"
	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/internal/language"
)

// files is the tree as the sections so far have left it.
type files struct {
	entries seal.Files
	read    func(git.Entry) (string, error)
	changed map[string]string
}

func (f *files) has(name string) bool { return f.entries[name].Mode != "" }

func (f *files) hasDir(dir string) bool {
	for name := range f.entries {
		if strings.HasPrefix(name, dir+"/") {
			return true
		}
	}
	return false
}

func (f *files) text(name string) (string, error) {
	if text, changed := f.changed[name]; changed || name == "" {
		return text, nil
	}
	return f.read(f.entries[name])
}

func (f *files) move(from, to, mode, text string, copied bool) {
	if !copied {
		delete(f.entries, from)
	}
	if to != "" {
		f.entries[to] = git.Entry{Mode: mode}
		f.changed[to] = text
	}
}

func (s *section) hasUsualPrefixes() bool {
	if s.exact {
		return !s.named || len(s.hunks) > 0 && s.hunks[0].start != unknown
	}
	return (s.oldName == devNull || strings.HasPrefix(s.oldName, "a/")) &&
		(s.newName == devNull || strings.HasPrefix(s.newName, "b/"))
}

// paths returns the file's path before and after. from is empty for a new file, and to for a deleted one.
func (s *section) paths(f *files) (from, to string, err error) {
	names := s.readings(f)
	if s.created || s.stub && !s.deleted {
		if f.has(names[0]) && !s.stub {
			return "", "", unfit("%q is to be made, but is there already", names[0])
		}
		return "", names[0], nil
	}
	if s.exact && s.oldName != s.newName {
		names = []string{inTestbed(s.oldName)}
	}
	at := slices.IndexFunc(names, f.has)
	switch {
	case at < 0 && len(s.hunks) == 1 && s.hunks[0].start == 0 && len(s.hunks[0].side('-')) == 0:
		return "", names[0], nil // A new file, whose header does not say so.
	case at < 0:
		return "", "", unfit("the repository has no file %q", names[0])
	case s.deleted:
		return names[at], "", nil
	case s.exact:
		return names[at], inTestbed(s.newName), nil
	}
	return names[at], names[at], nil
}

// readings returns the paths in the tree that the section's names can stand for, the likeliest first.
func (s *section) readings(f *files) []string {
	oldName := inTestbed(s.oldName)
	newName := inTestbed(s.newName)
	switch {
	case s.exact:
		return []string{newName}
	case s.oldName == devNull:
		return []string{withoutLonePrefix(newName, f)}
	case s.newName == devNull:
		return []string{withoutLonePrefix(oldName, f)}
	}
	if strings.HasPrefix(oldName, "a/") && strings.HasPrefix(newName, "b/") {
		oldName = oldName[len("a/"):]
		newName = newName[len("b/"):]
		if !f.hasDir(path.Base(language.TestbedDir)) { // Git drops the first slash of an absolute path.
			oldName = strings.TrimPrefix(oldName, language.TestbedDir[1:]+"/")
			newName = strings.TrimPrefix(newName, language.TestbedDir[1:]+"/")
		}
		if oldName == newName {
			return []string{newName}
		}
	}
	if oldName == newName && !path.IsAbs(newName) {
		return []string{withoutLonePrefix(newName, f)}
	}
	// A file was compared with its copy: x.orig with x, or old/x with new/x.
	names := []string{newName, oldName}
	if shared := sharedEnd(oldName, newName); shared != "" {
		if s.created {
			return []string{shared}
		}
		names = append(names, shared)
	}
	return slices.Concat(names, endings(newName), endings(oldName))
}

// inTestbed makes a path of the agent's sandbox relative. A path that climbs stays as it is, for git to refuse.
func inTestbed(name string) string {
	if slices.Contains(strings.Split(name, "/"), "..") {
		return name
	}
	return strings.TrimPrefix(path.Clean(name), language.TestbedDir+"/")
}

// withoutLonePrefix cuts off a prefix such as b/, unless the tree has a directory of that name.
func withoutLonePrefix(name string, f *files) string {
	prefix, rest, found := strings.Cut(name, "/")
	if found && (prefix == "a" || prefix == "b") && !f.hasDir(prefix) {
		return inTestbed(rest)
	}
	return name
}

// sharedEnd returns the directories and the file's name in which two paths end alike.
func sharedEnd(a, b string) string {
	aParts := strings.Split(a, "/")
	bParts := strings.Split(b, "/")
	n := 0
	for n < min(len(aParts), len(bParts)) && aParts[len(aParts)-1-n] == bParts[len(bParts)-1-n] {
		n++
	}
	return path.Join(aParts[len(aParts)-n:]...)
}

// endings returns what an absolute path leaves without its first directories, the longest first.
func endings(name string) (names []string) {
	if !path.IsAbs(name) {
		return nil
	}
	parts := strings.Split(name, "/")
	for i := 1; i < len(parts); i++ {
		names = append(names, path.Join(parts[i:]...))
	}
	return names
}
