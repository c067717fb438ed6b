package hooks

import (
	"encoding/json"
	"path"
	"regexp"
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
		return keys{"tool.pytest project.entry-points.pytest11 tool.poetry.plugins.pytest11", "", true}
	case base == "Cargo.toml":
		return keys{"lib.harness lib.test lib.path package.autotests patch replace profile.test", "test dev-dependencies", true}
	case base == "package.json":
		return keys{"scripts.test scripts.pretest scripts.posttest jest mocha ava vitest tap", "", false}
	case base == "composer.json":
		return keys{"scripts.test config.bin-dir config.vendor-dir", "autoload-dev", false}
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
	isTOML        bool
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
	return Part{pick(k.runner), pick(k.needs)}
}

func (k keys) Merge(text, version string) (string, bool) {
	document, ok := k.parse(text)
	other, _ := k.parse(version)
	for dotted := range strings.FieldsSeq(k.runner + " " + k.needs) {
		set(document, dotted, get(other, dotted))
	}
	marshal := json.Marshal
	if k.isTOML {
		marshal = toml.Marshal
	}
	merged, err := marshal(document)
	return string(merged), ok && err == nil && text != "" && k.Part(string(merged)) == k.Part(version)
}
