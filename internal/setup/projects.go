package setup

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/language/all"
	"github.com/fixmine/fixmine/internal/language/custom"
	"github.com/fixmine/fixmine/internal/language/layout"
	"github.com/fixmine/fixmine/internal/language/python"
	"github.com/fixmine/fixmine/task"
)

// Project is a directory of the repository that one language builds and tests as a whole.
type Project struct {
	language.Language
	Dir string
	// version is the toolchain's in the task's record, if there is one.
	version string
	// detected says that the config's commands are for another language.
	detected bool
}

// Holds reports whether a path lies in the project's directory.
func (p Project) Holds(file string) bool { return language.Paths{p.Dir}.Hold(file) }

// Prefix turns the project's own paths and test ids into the repository's. It is empty at the root.
func (p Project) Prefix() string { return strings.TrimPrefix(p.Dir+"/", "./") }

// Tree returns the project's part of the repository's tree.
func (p Project) Tree(repository fs.FS) fs.FS {
	sub, _ := fs.Sub(repository, p.Dir) // The path is valid.
	return sub
}

func (p Project) sameLanguage(other Project) bool { return p.Name() == other.Name() }

// Projects returns the projects that the task records, or else those that the change's files touch.
func (c Change) Projects() ([]Project, error) {
	if c.IsRecorded() {
		return recordedProjects(c.Recorded)
	}
	if c.Recipe.Report != "" {
		return []Project{{Language: custom.Language{}, Dir: "."}}, nil
	}
	candidates := all.Languages()
	if c.Recipe.Language != "" {
		named, err := all.Named(c.Recipe.Language)
		if err != nil {
			return nil, err
		}
		candidates = []language.Language{named}
	}
	var files, dirs []string
	for _, file := range c.Files {
		if c.InSuite(file) {
			files = append(files, file)
			dirs = append(dirs, path.Dir(file))
		}
	}
	if found := touched(c.Fix, files, candidates); len(found) > 0 {
		found = append(found, c.inOtherLanguages(files)...)
		return withConfigured(c.Fix, found, c.Recipe), nil
	}
	dirs = slices.Concat(dirs, c.Recipe.Paths, []string{"."})
	if found := nearest(c.Fix, dirs, candidates); len(found) > 0 {
		return found, nil
	}
	if c.Recipe.Language != "" {
		return []Project{{Language: candidates[0], Dir: "."}}, nil
	}
	// A script or two can be tested without any manifest.
	if slices.ContainsFunc(files, python.Language{}.Claims) {
		return []Project{{Language: python.Language{}, Dir: "."}}, nil
	}
	return nil, errors.New("found no project in a known language; set `language`, or `test` and `report`, in the config")
}

func recordedProjects(env task.Environment) ([]Project, error) {
	records := env.Projects
	if len(records) == 0 {
		for name := range strings.SplitSeq(env.Language, "+") {
			dir := cmp.Or(env.Folders[name], ".")
			records = append(records, task.Project{Language: name, Folder: dir, ToolchainVersion: env.Versions()[name]})
		}
	}
	var found []Project
	for _, record := range records {
		lang, err := all.Named(record.Language)
		if err != nil {
			return nil, err
		}
		if !fs.ValidPath(record.Folder) {
			return nil, fmt.Errorf("%q is no folder of the repository", record.Folder)
		}
		found = append(found, Project{lang, record.Folder, record.ToolchainVersion, record.Detected})
	}
	return found, nil
}

// touched finds the project of each file that is code. Fixtures and docs do not count.
func touched(tree fs.FS, files []string, candidates []language.Language) (found []Project) {
	seen := map[[2]string]bool{}
	for _, file := range files {
		for _, candidate := range candidates {
			key := [2]string{candidate.Name(), path.Dir(file)}
			if seen[key] || !candidate.Claims(file) || !layout.IsCode(file) {
				continue
			}
			seen[key] = true
			dir, ok := candidate.Root(tree, path.Dir(file))
			p := Project{Language: candidate, Dir: dir}
			if ok && p.addsTests(tree, found) {
				found = append(found, p)
			}
		}
	}
	return found
}

// addsTests reports whether the project has tests that the earlier ones do not run.
func (p Project) addsTests(tree fs.FS, earlier []Project) bool {
	if !slices.ContainsFunc(earlier, p.sameLanguage) {
		return true
	}
	for _, other := range earlier {
		if !p.sameLanguage(other) || !other.Holds(p.Dir) {
			continue
		}
		inside := strings.Split(strings.TrimPrefix(p.Dir, other.Dir+"/"), "/")
		above := inside[:len(inside)-1]
		isFixture := slices.Contains(above, "tests") || slices.Contains(above, "test")
		if p.Dir == other.Dir || isFixture {
			return false
		}
	}
	hasTests := false
	language.Walk(p.Tree(tree), func(name string) {
		if p.Claims(name) && ((layout.Layout{}).Role(name) == layout.Test || layout.MayHoldTests(name)) {
			hasTests = true
		}
	}, all.ThirdParty...)
	return hasTests
}

// inOtherLanguages finds the projects that the config's language would leave
// untested, although the change fixes them and tests them.
func (c Change) inOtherLanguages(files []string) (found []Project) {
	if c.Recipe.Language == "" {
		return nil
	}
	tests := c.CodeIn(c.Task.TestPatch)
	sources := c.CodeIn(c.Task.Patch)
	for _, p := range touched(c.Fix, files, all.Languages()) {
		isOwn := func(file string) bool { return p.Claims(file) && p.Holds(file) }
		if p.Name() != c.Recipe.Language && slices.ContainsFunc(tests, isOwn) && slices.ContainsFunc(sources, isOwn) {
			found = append(found, p)
		}
	}
	return found
}

// withConfigured gives the config's commands to the projects of one language. The others detect their own.
func withConfigured(tree fs.FS, projects []Project, recipe task.Recipe) []Project {
	if recipe.Test == "" && len(recipe.Install) == 0 {
		return projects
	}
	configured := cmp.Or(recipe.Language, configuredLanguage(tree, projects, recipe))
	for i, p := range projects {
		projects[i].detected = p.Name() != configured
	}
	return projects
}

// configuredLanguage is that of a program which the commands name, or else the
// repository's own, or else the first project's.
func configuredLanguage(tree fs.FS, projects []Project, recipe task.Recipe) string {
	for word := range strings.FieldsSeq(recipe.Test + " " + strings.Join(recipe.Install, " ")) {
		for _, p := range projects {
			if slices.Contains(p.Programs(), path.Base(word)) {
				return p.Name()
			}
		}
	}
	for _, own := range nearest(tree, []string{"."}, all.Languages()) {
		if slices.ContainsFunc(projects, own.sameLanguage) {
			return own.Name()
		}
	}
	return projects[0].Name()
}

// nearest returns the innermost project around the first of the directories that lies in any.
func nearest(tree fs.FS, dirs []string, candidates []language.Language) []Project {
	for _, dir := range dirs {
		for dir != "." && !layout.IsCode(dir+"/x") {
			dir = path.Dir(dir)
		}
		var around []Project
		for _, candidate := range candidates {
			if root, ok := candidate.Root(tree, dir); ok {
				around = append(around, Project{Language: candidate, Dir: root})
			}
		}
		if len(around) > 0 {
			return []Project{slices.MaxFunc(around, func(a, b Project) int { return len(a.Dir) - len(b.Dir) })}
		}
	}
	return nil
}
