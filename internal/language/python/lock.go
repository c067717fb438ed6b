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
func readPins(manifests *language.Manifests) (pins []string) {
	for _, name := range []string{"uv.lock", "poetry.lock", "pdm.lock", "pylock.toml"} {
		var lock struct{ Package, Packages []lockedPackage }
		if text, ok := manifests.Read(name); !ok || toml.Unmarshal([]byte(text), &lock) != nil {
			continue
		}
		packages := append(lock.Package, lock.Packages...)
		versions := map[string]string{}
		forked := map[string]bool{}
		for _, p := range packages {
			forked[p.Name] = forked[p.Name] || versions[p.Name] != "" && versions[p.Name] != p.Version
			versions[p.Name] = p.Version
		}
		for _, p := range packages {
			if pin := p.Name + "==" + p.Version; !p.fromRegistry() {
				continue
			} else if !forked[p.Name] {
				pins = append(pins, pin)
			} else if marker := p.marker(); marker != "" {
				pins = append(pins, pin+" ; "+marker)
			}
		}
		return pins
	}
	return nil
}

func (p lockedPackage) fromRegistry() bool {
	source := p.Source
	return p.Version != "" && source.Editable+source.Virtual+source.Directory+source.Path+source.Git+p.Git+p.Path == "" &&
		p.VCS == nil && p.Directory == nil && p.Archive == nil &&
		(source.Type == "" || source.Type == "legacy")
}

// marker says where this is the version to take, of several that are locked.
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
