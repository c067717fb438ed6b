// Package manifests finds and replaces the part of a manifest that steers a test runner, in the formats that several
// languages share: TOML, JSON, and settings that are written as a program.
package manifests

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/fixmine/fixmine/internal/language"
)

// Squeeze joins texts, and evens out their white space.
func Squeeze(texts ...string) string {
	return strings.Join(strings.Fields(strings.Join(texts, " ")), " ")
}

// JSONName reads the key "name", for [language.NameReaders].
func JSONName(text string) []string {
	var manifest struct{ Name string }
	_ = json.Unmarshal([]byte(text), &manifest)
	return []string{manifest.Name}
}

// Keys is a TOML or JSON manifest whose part is the values at dotted paths. Spaces separate the paths of a field.
type Keys struct {
	Runner, Needs string
	// Catalogs are TOML tables of dependencies, in which the tests may need an entry that the fix adds.
	// Their other entries stay. In these paths, * stands for any key.
	Catalogs string
	TOML     bool
}

// table has the project's own shape. JSON's values stay raw until they are entered,
// since the order of keys in them can matter.
type table = map[string]any

func (k Keys) parse(text string) (table, bool) {
	if !k.TOML {
		document := enter(json.RawMessage(text))
		return document, text == "" || json.Valid([]byte(text))
	}
	document := table{}
	return document, toml.Unmarshal([]byte(text), &document) == nil
}

// enter returns the table that a value is, or else an empty one.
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

// split returns the keys of each path in a field of [Keys].
func split(paths string) [][]string {
	var all [][]string
	for dotted := range strings.FieldsSeq(paths) {
		all = append(all, strings.Split(dotted, "."))
	}
	return all
}

func get(value any, at []string) any {
	for _, key := range at {
		value = enter(value)[key]
	}
	return value
}

// set removes the key for a nil value.
func set(document table, at []string, value any) {
	key := at[0]
	switch {
	case len(at) > 1 && (value != nil || document[key] != nil):
		inside := enter(document[key])
		set(inside, at[1:], value)
		document[key] = inside
	case value == nil:
		delete(document, key)
	default:
		document[key] = value
	}
}

// entries returns the path of each value that a pattern of keys leads to, sorted.
func entries(document table, pattern []string) [][]string {
	if len(pattern) == 0 {
		return [][]string{nil}
	}
	var found [][]string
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

func (k Keys) catalogEntries(document table) [][]string {
	var found [][]string
	for _, catalog := range split(k.Catalogs) {
		found = append(found, entries(document, append(catalog, "*"))...)
	}
	return found
}

// Part takes a text that does not parse to be all the runner's.
func (k Keys) Part(text string) language.Part {
	document, ok := k.parse(text)
	pick := func(paths string) string {
		var values []any
		for _, at := range split(paths) {
			values = append(values, get(document, at))
		}
		encoded, _ := json.Marshal(values) // What cannot be encoded is empty, and so differs from the fix's.
		return string(encoded)
	}
	if !ok {
		return language.Part{Runner: text}
	}
	return language.Part{Runner: pick(k.Runner), Needs: pick(k.Needs) + fmt.Sprint(k.catalogEntries(document))}
}

// Merge implements [language.Manifest].
func (k Keys) Merge(text, version string) (string, bool) {
	document, ok := k.parse(text)
	other, _ := k.parse(version)
	for _, at := range split(k.Runner + " " + k.Needs) {
		set(document, at, get(other, at))
	}
	for _, at := range k.catalogEntries(other) {
		if get(document, at) == nil {
			set(document, at, get(other, at))
		}
	}
	marshal := json.Marshal
	if k.TOML {
		marshal = toml.Marshal
	}
	merged, err := marshal(document)
	k.Catalogs = "" // The text may have more entries than the other version.
	return string(merged), ok && err == nil && text != "" && k.Part(string(merged)) == k.Part(version)
}
