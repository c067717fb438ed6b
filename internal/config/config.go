// Package config reads the YAML file that overrides what fixmine detects, and
// the dates and time limits that it shares with the flags. A config comes from
// the user alone: nothing looks for one in a mined tree.
package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/fixmine/fixmine/internal/textfile"
	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/task"
)

const (
	// Version is the newest config format that this release reads.
	Version = 1
	maxSize = 1 << 20
)

// Load reads a config file. Its errors are usage errors that name the line.
func Load(path string) (task.Settings, error) {
	if info, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return task.Settings{}, usage.Errorf("there is no config at %s; `fixmine init REPO` prints one to start from", path)
	} else if err == nil && info.Size() > maxSize {
		return task.Settings{}, usage.Errorf("%s is larger than 1 MiB, the limit for a config; is it the right file?", path)
	}
	text, err := textfile.Read(path)
	if err != nil {
		return task.Settings{}, usage.Errorf("reading the config: %w", err)
	}
	settings, err := parse(text)
	if err != nil {
		return task.Settings{}, usage.Errorf("%s: %w", path, err)
	}
	return settings, nil
}

func parse(text []byte) (task.Settings, error) {
	var settings task.Settings
	var document, second yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return settings, nil
	} else if err != nil {
		return settings, fmt.Errorf("%s; the file must be YAML, indented with spaces", strings.TrimPrefix(err.Error(), "yaml: "))
	}
	if err := decoder.Decode(&second); !errors.Is(err, io.EOF) && (err != nil || second.Content[0].Tag != "!!null") {
		return settings, errors.New("it holds a second YAML document; remove the `---` line between them")
	}
	readers := keys(&settings)
	err := eachPair(document.Content[0], func(key string, value *yaml.Node) error {
		read, ok := readers[key]
		if !ok {
			return fmt.Errorf("unknown key; the keys are %s", strings.Join(slices.Sorted(maps.Keys(readers)), ", "))
		}
		if value.Tag == "!!null" {
			return nil
		}
		return read(value)
	})
	return settings, err
}

func keys(s *task.Settings) map[string]reader {
	var version int
	date := func(text string) error { _, _, err := ParseDate(text, time.Now()); return err }
	return map[string]reader{
		"version": func(node *yaml.Node) error {
			if err := count(&version)(node); err != nil || version <= Version {
				return err
			}
			return fmt.Errorf("this fixmine reads configs up to version %d; upgrade fixmine", Version)
		},
		"name":            word(&s.Repo, nil),
		"since":           word(&s.Since, date),
		"until":           word(&s.Until, date),
		"ref":             word(&s.Ref, nil),
		"branches":        list(&s.Branches, checkGlob),
		"allow_early":     boolean(&s.AllowEarly),
		"kind":            word(&s.Kind, CheckKind),
		"test_globs":      list(&s.TestGlobs, checkGlob),
		"source_globs":    list(&s.SourceGlobs, checkGlob),
		"limit":           count(&s.Limit),
		"repeats":         count(&s.Repeats),
		"timeout":         timeout(&s.TimeoutSeconds),
		"install_timeout": timeout(&s.InstallTimeoutSeconds),
		"language":        word(&s.Recipe.Language, checkLanguage),
		"install":         list(&s.Recipe.Install, checkScript),
		"build":           list(&s.Recipe.Build, checkScript),
		"test":            word(&s.Recipe.Test, checkScript),
		"env":             variables(&s.Recipe.Env),
	}
}

// lineError is an error that already says where it is.
type lineError struct{ error }

var plainKey = regexp.MustCompile(`^[\w.-]{1,40}$`)

func eachPair(node *yaml.Node, visit func(key string, value *yaml.Node) error) error {
	if node.Tag == "!!null" {
		return nil
	} else if node.Kind != yaml.MappingNode {
		return lineError{fmt.Errorf("line %d: expected lines of the form `key: value`", node.Line)}
	}
	seen := map[string]int{}
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := pair[0], resolve(pair[1])
		var err error
		if line, twice := seen[key.Value]; twice {
			err = fmt.Errorf("line %d has this key already; keep one of them", line)
		} else {
			seen[key.Value], err = key.Line, visit(key.Value, value)
		}
		if errors.As(err, &lineError{}) {
			return err
		} else if err != nil && plainKey.MatchString(key.Value) {
			return lineError{fmt.Errorf("line %d: %s: %w", key.Line, key.Value, err)}
		} else if err != nil {
			return lineError{fmt.Errorf("line %d: %.40q: %w", key.Line, key.Value, err)}
		}
	}
	return nil
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}
