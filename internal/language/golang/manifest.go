package golang

import (
	"fmt"
	"go/version"
	"io/fs"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/fixmine/fixmine/internal/language"
)

// side holds the modules of one tree.
type side struct {
	manifests *language.Manifests
	// modules are those that have tests, and all holds the others too.
	modules, all []module
	// tests are the test files.
	tests []string
}

type module struct {
	dir  string
	file *modfile.File
	// workspace is the directory of the go.work that uses the module, or empty.
	workspace string
	vendored  bool
	// label goes before the module's units if an earlier module with tests has the same path.
	label string
}

func (m module) path() string { return m.file.Module.Mod.Path }

func (m module) goVersion() string {
	if m.file.Go == nil {
		return "go1"
	}
	return "go" + m.file.Go.Version
}

// vendorDir is where the module's vendored code is, if it has any.
func (m module) vendorDir() string {
	if m.workspace != "" {
		return path.Join(m.workspace, "vendor")
	}
	return path.Join(m.dir, "vendor")
}

// usesVendor reports whether the go command builds from a vendor directory whose modules.txt has this text.
func (m module) usesVendor(list string) bool {
	if m.workspace != "" {
		return strings.HasPrefix(list, "## workspace")
	}
	return !strings.HasPrefix(list, "## workspace") && version.Compare(m.goVersion(), "go1.14") >= 0
}

// at makes command run in the module. One that no workspace uses must not see
// the go.work above it.
func (m module) at(command language.Command) language.Command {
	command.Dir = m.dir
	if m.workspace == "" {
		command.Env = append(command.Env, "GOWORK=off")
	}
	return command
}

// ignored reports whether the go command skips a file or directory of this name.
func ignored(name string) bool {
	return name == "testdata" || name == "vendor" || name != "." && strings.IndexAny(name, "._") == 0
}

// walkGo visits each file of tree that the go command would look at.
func walkGo(tree fs.FS, visit func(name string)) error {
	return fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && ignored(entry.Name()):
			return fs.SkipDir
		case !entry.IsDir() && !ignored(entry.Name()):
			visit(name)
		}
		return nil
	})
}

func readSide(tree fs.FS) (*side, error) {
	s := &side{manifests: language.NewManifests(tree)}
	var dirs []string
	err := walkGo(tree, func(name string) {
		if path.Base(name) == "go.mod" {
			dirs = append(dirs, path.Dir(name))
		} else if strings.HasSuffix(name, "_test.go") {
			s.tests = append(s.tests, name)
		}
	})
	if err != nil {
		return nil, fmt.Errorf("looking for Go modules: %w", err)
	}
	for _, dir := range slices.Sorted(slices.Values(dirs)) {
		name := path.Join(dir, "go.mod")
		text, _ := s.manifests.Read(name)
		file, err := parseMod(name, text)
		if err != nil && dir == "." {
			return nil, err
		}
		if err != nil {
			continue // A template or a broken example: the go command would not run it either.
		}
		s.manifests.Read(path.Join(dir, "go.sum"))
		m := module{dir: dir, file: file, workspace: s.workspaceOf(dir)}
		if list, ok := s.manifests.Read(path.Join(m.vendorDir(), "modules.txt")); ok {
			m.vendored = m.usesVendor(list)
		}
		s.all = append(s.all, m)
	}
	s.findTested()
	return s, nil
}

// findTested fills s.modules with the root module and those that have tests.
func (s *side) findTested() {
	tested := map[string]bool{".": true}
	for _, test := range s.tests {
		if m, ok := s.moduleOfFile(test); ok {
			tested[m.dir] = true
		}
	}
	for i, m := range s.all {
		if !tested[m.dir] {
			continue
		}
		if slices.ContainsFunc(s.modules, func(other module) bool { return other.path() == m.path() }) {
			s.all[i].label = m.dir + ":"
		}
		s.modules = append(s.modules, s.all[i])
		// A module's first test changes what is installed, though no manifest changes.
		s.manifests.Files[m.dir+"/"] = "tested"
	}
}

// parseMod also reads a file with directives that are newer than this program.
func parseMod(name, text string) (*modfile.File, error) {
	file, err := modfile.Parse(name, []byte(text), nil)
	if err != nil {
		file, err = modfile.ParseLax(name, []byte(text), nil)
	}
	if err == nil && file.Module == nil {
		err = fmt.Errorf("%s has no module line", name)
	}
	return file, err
}

// workspaceOf returns the directory of the nearest go.work if that uses the module in dir, and otherwise "".
func (s *side) workspaceOf(dir string) string {
	for above := dir; ; above = path.Dir(above) {
		if text, ok := s.manifests.Read(path.Join(above, "go.work")); ok {
			s.manifests.Read(path.Join(above, "go.work.sum"))
			work, err := modfile.ParseWork("go.work", []byte(text), nil)
			isModule := func(use *modfile.Use) bool { return path.Join(above, use.Path) == dir }
			if err == nil && slices.ContainsFunc(work.Use, isModule) {
				return above
			}
			return ""
		}
		if above == "." {
			return ""
		}
	}
}

func (s *side) moduleOfFile(file string) (module, bool) {
	for dir := path.Dir(file); ; dir = path.Dir(dir) {
		if m, ok := s.moduleAt(dir); ok || dir == "." {
			return m, ok
		}
	}
}

func (s *side) moduleAt(dir string) (module, bool) {
	return language.Prefer(s.all, func(m module) bool { return m.dir == dir })
}

// moduleOfPackage finds the module with the longest path that holds the package.
func (s *side) moduleOfPackage(importPath string) (found module, ok bool) {
	for _, m := range s.modules {
		if within(importPath, m.label+m.path()) && (!ok || len(m.path()) > len(found.path())) {
			found = m
			ok = true
		}
	}
	return found, ok
}

// within reports whether a name that is separated by slashes is parent, or lies below it.
func within(name, parent string) bool { return strings.HasPrefix(name+"/", parent+"/") }

// requirements lists the third-party modules that the side asks for, sorted.
func (s *side) requirements() []string {
	var lines []string
	for _, m := range s.all {
		for _, require := range m.file.Require {
			if !s.owns(require.Mod.Path) {
				lines = append(lines, require.Mod.String())
			}
		}
		for _, replace := range m.file.Replace {
			if replace.New.Version != "" {
				lines = append(lines, replace.New.String())
			}
		}
	}
	return language.SortedSet(lines)
}

// owns reports whether the repository itself holds the module.
func (s *side) owns(modulePath string) bool {
	return slices.ContainsFunc(s.all, func(m module) bool { return m.path() == modulePath })
}
