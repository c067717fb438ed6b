// Package setup decides what a change needs in order to be built and tested: which of the
// repository's projects it touches, and each one's toolchain, dependencies and services.
// The config has the first word, and the projects' manifests the next.
//
// It reads trees as data and runs none of their code. Package testbed carries a [Plan] out.
package setup

import (
	"cmp"
	"io/fs"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/language/layout"
	"github.com/fixmine/fixmine/internal/sandbox"
	"github.com/fixmine/fixmine/task"
)

// Change is all that is known of a change before it is set up.
type Change struct {
	// Task gives the patches, the version and the date.
	Task task.Task
	// Base is the tree before the change, and Fix the tree after it.
	Base, Fix fs.FS
	// Files are the changed paths, tests first.
	Files  []string
	Recipe task.Recipe
	// Recorded is the environment of a task that was validated before, which is then repeated.
	Recorded task.Environment
	// Preferred gives a toolchain version for each language, to take where the project allows it.
	Preferred map[string]string
	// ReportDepth is how deeply a test report may be nested.
	ReportDepth int
}

// IsRecorded reports whether the change is a stored task.
func (c Change) IsRecorded() bool { return c.Recorded.Language != "" }

// InSuite reports whether a file lies in the paths that the config limits the suite to.
func (c Change) InSuite(file string) bool { return language.Paths(c.Recipe.Paths).Hold(file) }

// CodeIn lists the files of one of the change's patches that are code, lie in the suite and are not deleted.
func (c Change) CodeIn(patch string) []string {
	var names []string
	files, _, _ := gitdiff.Parse(strings.NewReader(patch)) // It has been applied, so it parses.
	for _, file := range files {
		if !file.IsDelete && layout.IsCode(file.NewName) && c.InSuite(file.NewName) {
			names = append(names, file.NewName)
		}
	}
	return names
}

// Image chooses a container image: the one that the config names, that the task records, or
// that all of the projects have by default. It has neither a name nor a Dockerfile if there is none.
func (c Change) Image(projects []Project) sandbox.Image {
	image := sandbox.Image{Dockerfile: c.Recipe.Dockerfile, Packages: c.Recipe.Packages}
	if image.Dockerfile == "" {
		image.Name = cmp.Or(c.Recipe.Image, c.Recorded.Image, defaultImage(projects, c.Fix))
	}
	return image
}

// defaultImage is empty unless all the projects have the same one.
func defaultImage(projects []Project, tree fs.FS) string {
	name := projects[0].Image(projects[0].Tree(tree))
	for _, p := range projects[1:] {
		if p.Image(p.Tree(tree)) != name {
			return ""
		}
	}
	return name
}
