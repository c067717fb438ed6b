package python

import (
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/fixmine/fixmine/internal/language"
)

// lockedPackage is an entry of uv.lock, poetry.lock, pdm.lock or pylock.toml.
type lockedPackage struct {
	Name, Version string
	Source        struct{ Editable, Virtual, Directory, Path, Git, Type string }
	// Git and Path are PDM's sources, and the other three pylock.toml's.
	Git, Path               string
	VCS, Directory, Archive any
	Resolution              []string `toml:"resolution-markers"`
	// Markers is Poetry's, a string or a table by group. Marker is the others'.
	Markers any
	Marker  string
}

// readPins turns the project's lock file into constraints. They pin whatever is
// installed to the versions that the project tested with, and install nothing.
func readPins(manifests *language.Manifests) []string {
	for _, name := range []string{"uv.lock", "poetry.lock", "pdm.lock", "pylock.toml"} {
		var lock struct{ Package, Packages []lockedPackage }
		if text, ok := manifests.Read(name); !ok || toml.Unmarshal([]byte(text), &lock) != nil {
			continue
		}
		return pinsOf(append(lock.Package, lock.Packages...))
	}
	return nil
}

func pinsOf(packages []lockedPackage) []string {
	versions := map[string]string{}
	forked := map[string]bool{} // These packages are locked at several versions.
	for _, p := range packages {
		if versions[p.Name] != "" && versions[p.Name] != p.Version {
			forked[p.Name] = true
		}
		versions[p.Name] = p.Version
	}
	var pins []string
	for _, p := range packages {
		switch {
		case !p.fromRegistry():
		case !forked[p.Name]:
			pins = append(pins, p.Name+"=="+p.Version)
		case p.marker() != "":
			pins = append(pins, p.Name+"=="+p.Version+" ; "+p.marker())
		}
	}
	return pins
}

func (p lockedPackage) fromRegistry() bool {
	source := p.Source
	return p.Version != "" && source.Editable+source.Virtual+source.Directory+source.Path+source.Git+p.Git+p.Path == "" &&
		p.VCS == nil && p.Directory == nil && p.Archive == nil &&
		(source.Type == "" || source.Type == "legacy")
}

// marker returns the condition for taking this version of a package that is locked at several.
func (p lockedPackage) marker() string {
	marker := p.Marker
	if text, ok := p.Markers.(string); ok {
		marker = text
	}
	if len(p.Resolution) > 0 {
		marker = "(" + strings.Join(p.Resolution, ") or (") + ")"
	}
	if strings.Contains(marker, "extra") || strings.Contains(marker, "dependency_groups") {
		return "" // These have no value outside the tool that wrote them.
	}
	return marker
}
