package config

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"
)

// lineError is an error whose message already names its line.
type lineError struct{ error }

// atLine adds the line of node to an error, unless the error has a more exact one.
func atLine(node *yaml.Node, err error) error {
	if errors.As(err, &lineError{}) {
		return err
	}
	return lineError{fmt.Errorf("line %d: %w", node.Line, err)}
}

var plainKey = regexp.MustCompile(`^[\w.-]{1,40}$`)

// eachPair visits the pairs of a mapping, refuses a repeated key, and adds the line and the key to an error.
func eachPair(node *yaml.Node, visit func(key string, value *yaml.Node) error) error {
	if node.Tag == "!!null" {
		return nil
	}
	if node.Kind != yaml.MappingNode {
		return atLine(node, errors.New("expected lines of the form `key: value`"))
	}
	seen := map[string]int{}
	for pair := range slices.Chunk(node.Content, 2) {
		key := pair[0]
		var err error
		if line, twice := seen[key.Value]; twice {
			err = fmt.Errorf("line %d has this key already; keep one of them", line)
		} else {
			seen[key.Value] = key.Line
			err = visit(key.Value, resolve(pair[1]))
		}
		switch {
		case errors.As(err, &lineError{}):
			return err
		case err != nil && plainKey.MatchString(key.Value):
			return atLine(key, fmt.Errorf("%s: %w", key.Value, err))
		case err != nil:
			return atLine(key, fmt.Errorf("%.40q: %w", key.Value, err))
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

// expandedSize estimates the size of node with its aliases written out. It stops counting
// just past maxExpanded. sizes remembers the anchors that were measured.
func expandedSize(node *yaml.Node, sizes map[*yaml.Node]int) int {
	node = resolve(node)
	if size, known := sizes[node]; known {
		return size
	}
	if node.Anchor != "" {
		sizes[node] = maxExpanded + 1 // An alias inside its own anchor expands forever.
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
