package python

import (
	"cmp"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/language"
)

// side is what the manifests of one tree say.
type side struct {
	manifests      *language.Manifests
	requiresPython string
	// backend is nil for a project that is not a package, and runs from its tree.
	backend *backend
	// metadata is nil where only the back end can tell it.
	metadata *metadata
	// groups are lists of dependencies for development, by name.
	groups map[string]needs
	// plain is requirements.txt.
	plain needs
	pins  []string
	// local names packages that the repository holds, besides the project.
	local []string
	// indirect is what the files hold that a back end reads the dependencies from.
	indirect []string
	// hints holds the modules that the tests import, and "/" and each word of their paths.
	hints map[string]bool
}

// metadata is what a package declares.
type metadata struct {
	name     string
	requires []string
	extras   map[string][]string
}

var pythonRequires = regexp.MustCompile(`python_requires\s*=\s*["']?([<>=!~][^"'\n]*)`)

func readSide(tree fs.FS) (*side, error) {
	s := &side{manifests: language.NewManifests(tree)}
	text, _ := s.manifests.Read("pyproject.toml")
	file, err := parsePyproject(text)
	if err != nil {
		return nil, err
	}
	setupPy, hasSetup := s.manifests.Read("setup.py")
	setupCfg, _ := s.manifests.Read("setup.cfg")
	if match := pythonRequires.FindStringSubmatch(setupPy + "\n" + setupCfg); match != nil {
		s.requiresPython = match[1]
	}
	s.backend = chooseBackend(file, hasSetup || parseINI(setupCfg)["metadata.name"] != "")
	s.groups, s.pins, s.local = file.groups(), readPins(s.manifests), file.Tool.UV.Sources.local()
	s.readMetadata(file)
	s.readLists()
	if s.metadata == nil {
		s.readIndirect(text + "\n" + setupPy + "\n" + setupCfg)
	}
	s.readHints(tree)
	return s, nil
}

func (s *side) readMetadata(file *pyproject) {
	declared := &metadata{extras: map[string][]string{}}
	static := false
	if project := file.Project; project != nil {
		s.requiresPython = cmp.Or(project.RequiresPython, s.requiresPython)
		declared.name = normalize(project.Name)
		declared.requires = project.Dependencies
		for name, lines := range project.Optional {
			declared.extras[normalize(name)] = lines
		}
		static = !slices.Contains(project.Dynamic, "dependencies") && !slices.Contains(project.Dynamic, "optional-dependencies")
	}
	if poetry := file.Tool.Poetry; poetry != nil && len(poetry.Dependencies) > 0 {
		declared.name = cmp.Or(declared.name, normalize(poetry.Name))
		constraint, _ := poetry.Dependencies["python"].(string)
		s.requiresPython = cmp.Or(s.requiresPython, constraint)
		s.local = append(s.local, poetry.Dependencies.local()...)
		s.groups[runtimeGroup] = needs{requirements: poetry.Dependencies.requirements()}
		static = static && len(declared.requires) > 0
	}
	if static || s.backend == nil {
		s.metadata = declared
	}
}

// runtimeGroup holds Poetry's own dependencies. No group has a name like it.
const runtimeGroup = "(runtime)"

// toxCondition matches a line of tox.ini that holds only for some environments.
var toxCondition = regexp.MustCompile(`(?m)^(\S+: |.*\{).*$`)

// readLists finds requirements files, and tox's list, by their usual names.
func (s *side) readLists() {
	read := func(name string) needs { return readRequirements(s.manifests, name) }
	s.plain = read("requirements.txt")
	for _, name := range slices.Concat(testNames, devNames) {
		group := s.groups[name]
		for _, pattern := range []string{"requirements-*.txt", "requirements_*.txt", "*-requirements.txt", "*_requirements.txt",
			"requirements/*.txt", "requirements/requirements-*.txt", "*/requirements.txt"} {
			group.add(read(strings.Replace(pattern, "*", name, 1)))
		}
		s.groups[name] = group
	}
	if text, ok := s.manifests.Read("tox.ini"); ok {
		tox := parseINI(strings.ReplaceAll(text, "{toxinidir}", "."))
		group := parseRequirements(s.manifests, toxCondition.ReplaceAllString(tox["testenv.deps"], ""))
		group.extras = append(group.extras, splitExtras(strings.ReplaceAll(toxCondition.ReplaceAllString(tox["testenv.extras"], ""), "\n", ","))...)
		s.groups[toxGroup] = group
	}
}

const toxGroup = "(tox)"
