package config

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"
)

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
		key := pair[0]
		value := resolve(pair[1])
		var err error
		if line, twice := seen[key.Value]; twice {
			err = fmt.Errorf("line %d has this key already; keep one of them", line)
		} else {
			seen[key.Value] = key.Line
			err = visit(key.Value, value)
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

// expandedSize is about the size of node with its aliases written out, or anything
// above maxExpanded once it is past that. sizes holds the anchors that were measured.
func expandedSize(node *yaml.Node, sizes map[*yaml.Node]int) int {
	node = resolve(node)
	if size, known := sizes[node]; known {
		return size
	}
	if node.Anchor != "" {
		sizes[node] = maxExpanded + 1 // An alias inside its own anchor has no end.
	}
	size := len(node.Value) + 1
	for _, child := range node.Content {
		size = min(size+expandedSize(child, sizes), maxExpanded+1)
	}
	if node.Anchor != "" {
		sizes[node] = size
	}
	return size
}
