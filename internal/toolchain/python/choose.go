package python

import (
	"slices"
	"strings"
)

// The names that projects give to the list of what their tests need, and to the
// wider list for all development.
var (
	testNames = []string{"test", "tests", "testing"}
	devNames  = []string{"dev", "develop", "development"}
)

// choose picks what to install: the project's dependencies and those listed for
// its tests. Where no such list names pytest it goes on to tox's list, and then
// to the development list, which brings linters and more along.
func (s *side) choose(project *metadata) needs {
	chosen := needs{requirements: slices.Clone(project.requires)}
	if s.backend == nil {
		chosen.add(s.groups[runtimeGroup])
		chosen.add(s.plain)
	}
	for _, names := range [][]string{testNames, {toxGroup}, devNames} {
		for _, name := range names {
			chosen.add(s.groups[name])
			chosen.extras = append(chosen.extras, name)
		}
		if s.expand(chosen, project).hasPytest() {
			return s.expand(chosen, project)
		}
	}
	if s.plain.hasPytest() {
		chosen.add(s.plain)
	}
	chosen.requirements = append(chosen.requirements, "pytest")
	return s.expand(chosen, project)
}

func (n needs) hasPytest() bool {
	return slices.ContainsFunc(n.requirements, func(line string) bool {
		name, _ := parseRequirement(line)
		return name == "pytest" || strings.HasPrefix(name, "pytest-")
	})
}

// expand replaces each mention of the project by the extras that it asks for,
// so that the installer is never asked for the project's own code.
func (s *side) expand(chosen needs, project *metadata) needs {
	var result needs
	own := func(name string) bool { return name != "" && (name == project.name || slices.Contains(s.local, name)) }
	lines, extras := slices.Clone(chosen.requirements), slices.Clone(chosen.extras)
	done := map[string]bool{}
	for len(lines) > 0 || len(extras) > 0 {
		for _, extra := range extras {
			if !done[extra] {
				done[extra], lines = true, append(lines, project.extras[extra]...)
			}
		}
		extras = nil
		for _, line := range lines {
			if name, wanted := parseRequirement(line); name != "" && name == project.name {
				extras = append(extras, wanted...)
			} else if !own(name) && !localPackage.MatchString(line) && (name != "" || remote.MatchString(line)) {
				result.requirements = append(result.requirements, strings.TrimSpace(line))
			}
		}
		lines = nil
	}
	for _, line := range slices.Concat(chosen.constraints, s.pins) {
		// pip refuses a constraint that has extras or a URL.
		if name, wanted := parseRequirement(line); name != "" && !own(name) && len(wanted) == 0 && !strings.Contains(line, "@") {
			result.constraints = append(result.constraints, line)
		}
	}
	slices.Sort(result.requirements)
	result.requirements = slices.Compact(result.requirements)
	return result
}
