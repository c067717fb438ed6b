package hooks

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// Part is what a manifest says about tests. Texts that say the same have equal parts.
type Part struct {
	// Runner steers the runner. Needs is what the tests depend on.
	Runner, Needs string
}

// Manifest is a kind of file that is partly a runner's.
type Manifest interface {
	Part(text string) Part
	// Merge gives text the part of another version. It reports false if it cannot.
	Merge(text, version string) (string, bool)
}

var (
	iniSection = regexp.MustCompile(`(?m)^\[(?:tool:)?pytest\].*(?:\n(?:[^\[\n].*)?)*`)
	plugIn     = regexp.MustCompile(`(?m)^.*pytest11.*$`)
)

// ManifestOf is nil for any other file.
func ManifestOf(name string) Manifest {
	switch base := path.Base(name); {
	case base == "setup.cfg", base == "tox.ini":
		return ini{}
	case base == "setup.py":
		return lines{pattern: plugIn}
	case base == "go.mod":
		return goMod{}
	case strings.HasPrefix(base, "vite.config."):
		return viteConfig{}
	case base == "pom.xml":
		return pom{}
	case strings.HasSuffix(base, ".gradle"), strings.HasSuffix(base, ".gradle.kts"):
		return gradle{}
	case base == "pyproject.toml":
		return keys{runner: "tool.pytest project.entry-points.pytest11 tool.poetry.plugins.pytest11", isTOML: true}
	case base == "Cargo.toml":
		return keys{
			runner:   "lib.harness lib.test lib.path package.autotests patch replace profile.test",
			needs:    "test dev-dependencies",
			catalogs: "workspace.dependencies target.*.dev-dependencies",
			isTOML:   true,
		}
	case strings.HasSuffix(base, ".versions.toml"):
		return keys{catalogs: "versions libraries bundles", isTOML: true}
	case base == "package.json":
		return keys{runner: "scripts.test scripts.pretest scripts.posttest jest mocha ava vitest tap"}
	case base == "composer.json":
		return keys{runner: "scripts.test config.bin-dir config.vendor-dir", needs: "autoload-dev"}
	}
	return nil
}

// lines is a file whose part is what a pattern matches.
type lines struct {
	pattern *regexp.Regexp
}

func (l lines) Part(text string) Part {
	return Part{Runner: squeeze(l.pattern.FindAllString(text, -1)...)}
}

// squeeze joins texts, and evens out their white space.
func squeeze(texts ...string) string {
	return strings.Join(strings.Fields(strings.Join(texts, " ")), " ")
}

func (lines) Merge(_, _ string) (string, bool) { return "", false }

type ini struct{}

func (ini) Part(text string) Part {
	return Part{Runner: lines{pattern: iniSection}.Part(text).Runner + lines{pattern: plugIn}.Part(text).Runner}
}

func (i ini) Merge(text, version string) (string, bool) {
	merged := iniSection.ReplaceAllString(text, "") + "\n" + strings.Join(iniSection.FindAllString(version, -1), "\n") + "\n"
	return merged, i.Part(merged) == i.Part(version)
}

// keys is a TOML or JSON file whose part is the values at dotted paths.
type keys struct {
	runner, needs string
	// catalogs are TOML tables of dependencies, in which the tests may need an entry that the fix adds.
	// Their other entries stay. In these paths, * stands for any key.
	catalogs string
	isTOML   bool
}

// table has the project's own shape. JSON's values stay raw until they are entered,
// since the order of keys in them can matter.
type table = map[string]any

func (k keys) parse(text string) (table, bool) {
	if !k.isTOML {
		document := enter(json.RawMessage(text))
		return document, text == "" || json.Valid([]byte(text))
	}
	document := table{}
	return document, toml.Unmarshal([]byte(text), &document) == nil
}

// enter gives an empty table for what is none.
func enter(value any) table {
	inside := table{}
	switch value := value.(type) {
	case table:
		return value
	case json.RawMessage:
		var raw map[string]json.RawMessage
		_ = json.Unmarshal(value, &raw)
		for key, item := range raw {
			inside[key] = item
		}
	}
	return inside
}

func get(value any, dotted string) any {
	for key := range strings.SplitSeq(dotted, ".") {
		value = enter(value)[key]
	}
	return value
}

// set removes the key for a nil value.
func set(document table, dotted string, value any) {
	key, rest, deeper := strings.Cut(dotted, ".")
	switch {
	case deeper && (value != nil || document[key] != nil):
		inside := enter(document[key])
		set(inside, rest, value)
		document[key] = inside
	case value == nil:
		delete(document, key)
	default:
		document[key] = value
	}
}

// entries returns the path of each value that a pattern of keys leads to, sorted.
func entries(document table, pattern []string) (found [][]string) {
	if len(pattern) == 0 {
		return [][]string{nil}
	}
	for _, key := range slices.Sorted(maps.Keys(document)) {
		if pattern[0] != "*" && pattern[0] != key {
			continue
		}
		for _, rest := range entries(enter(document[key]), pattern[1:]) {
			found = append(found, append([]string{key}, rest...))
		}
	}
	return found
}

func (k keys) catalogEntries(document table) (found [][]string) {
	for dotted := range strings.FieldsSeq(k.catalogs) {
		found = append(found, entries(document, strings.Split(dotted+".*", "."))...)
	}
	return found
}

// takeMissing gives document the value that other has at a path, unless it has one there.
func takeMissing(document, other table, at []string) {
	key := at[0]
	if len(at) > 1 {
		inside := enter(document[key])
		takeMissing(inside, enter(other[key]), at[1:])
		document[key] = inside
	} else if document[key] == nil {
		document[key] = other[key]
	}
}

// Part takes a text that does not parse to be all the runner's.
func (k keys) Part(text string) Part {
	document, ok := k.parse(text)
	pick := func(paths string) string {
		var values []any
		for dotted := range strings.FieldsSeq(paths) {
			values = append(values, get(document, dotted))
		}
		encoded, _ := json.Marshal(values) // What cannot be encoded is empty, and so differs from the fix's.
		return string(encoded)
	}
	if !ok {
		return Part{Runner: text}
	}
	return Part{Runner: pick(k.runner), Needs: pick(k.needs) + fmt.Sprint(k.catalogEntries(document))}
}

func (k keys) Merge(text, version string) (string, bool) {
	document, ok := k.parse(text)
	other, _ := k.parse(version)
	for dotted := range strings.FieldsSeq(k.runner + " " + k.needs) {
		set(document, dotted, get(other, dotted))
	}
	for _, entry := range k.catalogEntries(other) {
		takeMissing(document, other, entry)
	}
	marshal := json.Marshal
	if k.isTOML {
		marshal = toml.Marshal
	}
	merged, err := marshal(document)
	k.catalogs = "" // The text may have more entries than the other version.
	return string(merged), ok && err == nil && text != "" && k.Part(string(merged)) == k.Part(version)
}
