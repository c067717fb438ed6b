package rust

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"github.com/fixmine/fixmine/internal/language"
)

const manifestName = "Cargo.toml"

// table maps crates to a version or to a table, as Cargo lets them be written.
type table map[string]any

type packageKeys struct {
	Name      string
	Autotests *bool
	// These are a string, or a table that points to the workspace.
	Version     any
	RustVersion any `toml:"rust-version"`
}

type manifest struct {
	Package   *packageKeys
	Workspace *struct {
		Package      packageKeys
		Dependencies table
		Exclude      []string
	}
	Dependencies table
	Dev          table `toml:"dev-dependencies"`
	Build        table `toml:"build-dependencies"`
}

func parseManifest(text string) (m manifest, err error) {
	err = toml.Unmarshal([]byte(text), &m)
	return m, err
}

// side is the manifests of one tree, by their directories.
type side struct {
	manifests *language.Manifests
	crates    map[string]manifest
	locked    bool
}

func readSide(tree fs.FS) *side {
	s := &side{manifests: language.NewManifests(tree), crates: map[string]manifest{}}
	language.Walk(tree, func(name string) {
		if path.Base(name) == manifestName {
			text, _ := s.manifests.Read(name)
			if m, err := parseManifest(text); err == nil {
				s.crates[path.Dir(name)] = m
			}
		}
	}, "target", "node_modules")
	_, s.locked = s.manifests.Read("Cargo.lock")
	s.manifests.ReadGlobs([]string{".cargo/config*"})
	return s
}

// inherited reads a key that a package may take from its workspace.
func (s *side) inherited(m manifest, key func(packageKeys) any) (text string) {
	if m.Package != nil {
		text, _ = key(*m.Package).(string)
	}
	if workspace := s.crates["."].Workspace; text == "" && workspace != nil {
		text, _ = key(workspace.Package).(string)
	}
	return text
}

func (s *side) oldestRust() string {
	return s.inherited(s.crates["."], func(p packageKeys) any { return p.RustVersion })
}

// declared lists the third-party crates that the side asks for, sorted.
func (s *side) declared() (lines []string) {
	for _, m := range s.crates {
		tables := []table{m.Dependencies, m.Dev, m.Build}
		if m.Workspace != nil {
			tables = append(tables, m.Workspace.Dependencies)
		}
		for _, t := range tables {
			for name, wanted := range t {
				if detailed, _ := wanted.(map[string]any); detailed["path"] == nil && detailed["workspace"] == nil {
					lines = append(lines, fmt.Sprint(name, " ", wanted))
				}
			}
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

// Align gives each manifest the fix's new dependencies and test targets, and its
// versions of those that only tests use.
func (p *plan) Align(tree *os.Root) error {
	for _, dir := range slices.Sorted(maps.Keys(p.base.crates)) {
		name := path.Join(dir, manifestName)
		var current, fixed table
		text := language.Text(tree.FS(), name)
		if fixedText := p.fix.manifests.Files[name]; text == fixedText || toml.Unmarshal([]byte(text), &current) != nil || toml.Unmarshal([]byte(fixedText), &fixed) != nil {
			continue
		}
		align(current, fixed)
		if tests, ok := fixed["test"]; ok {
			current["test"] = tests
		}
		data, err := toml.Marshal(current)
		if err == nil {
			err = tree.WriteFile(name, data, 0o644)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func align(current, fixed table) {
	for key, value := range fixed {
		theirs, isTable := value.(map[string]any)
		ours, _ := current[key].(map[string]any)
		if !isTable || key != "dependencies" && key != "dev-dependencies" {
			if isTable && ours != nil {
				align(ours, theirs) // As in [workspace.dependencies] and [target.X.dev-dependencies].
			}
			continue
		}
		merged := map[string]any{}
		maps.Copy(merged, ours)
		for name, wanted := range theirs {
			// A crate of the repository's own may not be there yet.
			detailed, _ := wanted.(map[string]any)
			if _, has := ours[name]; detailed["path"] == nil && (!has || key == "dev-dependencies") {
				merged[name] = wanted
			}
		}
		current[key] = merged
	}
}
