package testbed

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

// project is a toolchain and the directory that it works in.
type project struct {
	language.Language
	dir string
	// version is the toolchain's in the task's record, if there is one.
	version string
	// detected says that the config's commands are for another language.
	detected bool
}

func (p project) holds(file string) bool { return language.Paths{p.dir}.Hold(file) }

func (p project) sameLanguage(other project) bool { return p.Name() == other.Name() }

// projects returns those that the subject records, or else those that its files touch.
func (s Subject) projects(tree fs.FS) ([]project, error) {
	if s.Recorded.Language != "" {
		return recordedProjects(s.Recorded)
	}
	if s.Recipe.Report != "" {
		return []project{{Language: custom.Language{}, dir: "."}}, nil
	}
	candidates := all.Languages()
	if s.Recipe.Language != "" {
		named, err := all.Named(s.Recipe.Language)
		if err != nil {
			return nil, err
		}
		candidates = []language.Language{named}
	}
	files := slices.DeleteFunc(slices.Clone(s.Files), func(file string) bool { return !language.Paths(s.Recipe.Paths).Hold(file) })
	if found := touched(tree, files, candidates); len(found) > 0 {
		found = append(found, s.inOtherLanguages(tree, files)...)
		return withConfigured(tree, found, s.Recipe), nil
	}
	if found := nearest(tree, slices.Concat(folders(files), s.Recipe.Paths, []string{"."}), candidates); len(found) > 0 {
		return found, nil
	}
	if s.Recipe.Language != "" {
		return []project{{Language: candidates[0], dir: "."}}, nil
	}
	// A script or two can be tested without any manifest.
	if slices.ContainsFunc(files, python.Language{}.Claims) {
		return []project{{Language: python.Language{}, dir: "."}}, nil
	}
	return nil, errors.New("found no project in a known language; set `language`, or `test` and `report`, in the config")
}

func recordedProjects(env task.Environment) (found []project, _ error) {
	records := env.Projects
	if len(records) == 0 {
		for name := range strings.SplitSeq(env.Language, "+") {
			records = append(records, task.Project{Language: name, Folder: cmp.Or(env.Folders[name], "."), ToolchainVersion: env.Versions()[name]})
		}
	}
	for _, record := range records {
		language, err := all.Named(record.Language)
		if err != nil {
			return nil, err
		}
		if !fs.ValidPath(record.Folder) {
			return nil, fmt.Errorf("%q is no folder of the repository", record.Folder)
		}
		found = append(found, project{language, record.Folder, record.ToolchainVersion, record.Detected})
	}
	return found, nil
}

func folders(files []string) (dirs []string) {
	for _, file := range files {
		dirs = append(dirs, path.Dir(file))
	}
	return dirs
}

// touched finds the project of each file that is code. Fixtures and docs do not count.
func touched(tree fs.FS, files []string, candidates []language.Language) (found []project) {
	seen := map[[2]string]bool{}
	for _, file := range files {
		for _, candidate := range candidates {
			key := [2]string{candidate.Name(), path.Dir(file)}
			if seen[key] || !candidate.Claims(file) || !layout.IsCode(file) {
				continue
			}
			seen[key] = true
			dir, ok := candidate.Root(tree, path.Dir(file))
			if p := (project{Language: candidate, dir: dir}); ok && p.addsTests(tree, found) {
				found = append(found, p)
			}
		}
	}
	return found
}

// addsTests reports whether the project has tests that the earlier ones do not run.
func (p project) addsTests(tree fs.FS, earlier []project) bool {
	if !slices.ContainsFunc(earlier, p.sameLanguage) {
		return true
	}
	for _, other := range earlier {
		if !p.sameLanguage(other) || !other.holds(p.dir) {
			continue
		}
		inside := strings.Split(strings.TrimPrefix(p.dir, other.dir+"/"), "/")
		above := inside[:len(inside)-1]
		isFixture := slices.Contains(above, "tests") || slices.Contains(above, "test")
		if p.dir == other.dir || isFixture {
			return false
		}
	}
	own, _ := fs.Sub(tree, p.dir) // The path is valid.
	hasTests := false
	language.Walk(own, func(name string) {
		if p.Claims(name) && ((layout.Layout{}).Role(name) == layout.Test || layout.MayHoldTests(name)) {
			hasTests = true
		}
	}, all.ThirdParty...)
	return hasTests
}

// inOtherLanguages finds the projects that the config's language would leave
// untested, although the change mends them and tests them.
func (s Subject) inOtherLanguages(tree fs.FS, files []string) (found []project) {
	if s.Recipe.Language == "" {
		return nil
	}
	tests := s.changedCode(s.Task.TestPatch)
	sources := s.changedCode(s.Task.Patch)
	for _, p := range touched(tree, files, all.Languages()) {
		isOwn := func(file string) bool { return p.Claims(file) && p.holds(file) }
		if p.Name() != s.Recipe.Language && slices.ContainsFunc(tests, isOwn) && slices.ContainsFunc(sources, isOwn) {
			found = append(found, p)
		}
	}
	return found
}

// withConfigured leaves the config's commands to the projects of one language.
func withConfigured(tree fs.FS, projects []project, recipe task.Recipe) []project {
	if recipe.Test == "" && len(recipe.Install) == 0 {
		return projects
	}
	language := cmp.Or(recipe.Language, configuredLanguage(tree, projects, recipe))
	for i, p := range projects {
		projects[i].detected = p.Name() != language
	}
	return projects
}

// configuredLanguage is that of a program which the commands name, or else the
// repository's own, or else the first project's.
func configuredLanguage(tree fs.FS, projects []project, recipe task.Recipe) string {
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

// nearest takes the project that lies closest around the first directory that is in one.
func nearest(tree fs.FS, dirs []string, candidates []language.Language) []project {
	for _, dir := range dirs {
		for dir != "." && !layout.IsCode(dir+"/x") {
			dir = path.Dir(dir)
		}
		var around []project
		for _, candidate := range candidates {
			if root, ok := candidate.Root(tree, dir); ok {
				around = append(around, project{Language: candidate, dir: root})
			}
		}
		if len(around) > 0 {
			return []project{slices.MaxFunc(around, func(a, b project) int { return len(a.dir) - len(b.dir) })}
		}
	}
	return nil
}
