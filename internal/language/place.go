package language

import "path"

// Place is a directory, in DepsDir and in BuildDir, for what a project cannot share
// with another of its language. The first project of a language has the empty one.
type Place string

// Deps is the sandbox's path for a name among the project's dependencies.
func (p Place) Deps(name string) string { return path.Join(DepsDir, string(p), name) }

// Build is the sandbox's path for a name among what is built from the project.
func (p Place) Build(name string) string { return path.Join(BuildDir, string(p), name) }

// InDeps is [Place.Deps], from DepsDir.
func (p Place) InDeps(name string) string { return path.Join(string(p), name) }

// InSite is [Place.Deps], from [Site.Root].
func (p Place) InSite(name string) string { return path.Join(SiteDeps, string(p), name) }
