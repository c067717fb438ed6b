package python

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/language"
)

// useOthers lets the project import those other projects of the change that it
// depends on. They come from the tree, and never from a registry.
func (p *plan) useOthers(others []language.Project) error {
	for _, other := range others {
		theirs, err := readSide(other.Fix)
		if err != nil {
			return err
		}
		if theirs.metadata == nil || !p.fix.dependsOn(theirs.metadata.name, other.Dir) {
			continue
		}
		p.used = append(p.used, other.Place)
		for _, s := range []*side{p.base, p.fix} {
			s.local = slices.Concat(s.local, theirs.local, []string{theirs.metadata.name})
			group := s.groups[testNames[0]]
			group.add(needs{requirements: theirs.metadata.requires})
			s.groups[testNames[0]] = group
		}
	}
	return nil
}

// dependsOn reports whether the side asks for a package, by its name or by its directory.
func (s *side) dependsOn(name, dir string) bool {
	asked := slices.Clone(s.local)
	lines := slices.Concat(cmp.Or(s.metadata, &metadata{}).requires, s.declared())
	for _, line := range lines {
		required, _ := parseRequirement(line)
		asked = append(asked, required)
	}
	if name != "" && slices.Contains(asked, name) {
		return true
	}
	for _, text := range s.manifests.Files {
		if strings.Contains(text, "../"+path.Base(dir)) {
			return true
		}
	}
	return false
}
