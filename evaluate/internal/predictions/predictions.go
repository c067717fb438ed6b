// Package predictions reads SWE-bench's predictions: JSON Lines, a list, or a map by id.
package predictions

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/fixmine/fixmine/internal/textfile"
	"github.com/fixmine/fixmine/internal/usage"
)

const (
	maxSize = 1 << 30
	shape   = `each prediction is an object like {"instance_id": "…", "model_patch": "diff --git …"}`
)

// Prediction is one patch, and the line on which it starts.
type Prediction struct {
	InstanceID, Model, Patch string
	Line                     int
}

// Read returns at least one prediction, and no id twice. Its errors are usage errors.
func Read(path string) ([]Prediction, error) {
	text, err := textfile.ReadData(path, maxSize)
	if err != nil {
		return nil, usage.Errorf("reading the predictions: %w", err)
	}
	found, err := parse(textfile.FromWindows(text))
	if err != nil {
		return nil, usage.Errorf("%s: %w", path, err)
	}
	return found, nil
}

type parser struct {
	text  []byte
	found []Prediction
	seen  map[string]int
	// line is that of the offset counted.
	counted, line int
}

func parse(text []byte) ([]Prediction, error) {
	p := &parser{text: text, seen: map[string]int{}, line: 1}
	values := json.NewDecoder(bytes.NewReader(text))
	for {
		var value json.RawMessage
		start := p.skipSpace(int(values.InputOffset()))
		switch err := values.Decode(&value); {
		case errors.Is(err, io.EOF) && len(p.found) == 0:
			return nil, errors.New("it has no prediction; " + shape)
		case errors.Is(err, io.EOF):
			return p.found, nil
		case err != nil:
			if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text[start:], &value)); ok && syntax.Offset > 0 && !oneLine(text[start:]) {
				start += int(syntax.Offset) - 1
			}
			return nil, fmt.Errorf("line %d: not JSON: %w; %s", p.lineAt(start), err, shape)
		}
		if err := p.take(value, start, "", true); err != nil {
			return nil, err
		}
	}
}

// oneLine reports whether text starts as a line of JSON Lines does, so that its first line is to blame.
func oneLine(text []byte) bool {
	first, rest, _ := bytes.Cut(text, []byte("\n"))
	return bytes.HasPrefix(first, []byte(`{"`)) && !bytes.HasPrefix(rest, []byte(" "))
}

func (p *parser) skipSpace(offset int) int {
	return len(p.text) - len(bytes.TrimLeft(p.text[offset:], " \t\n,:"))
}

// lineAt is given offsets in order.
func (p *parser) lineAt(offset int) int {
	p.line, p.counted = p.line+bytes.Count(p.text[p.counted:offset], []byte("\n")), offset
	return p.line
}

// take reads a prediction, or at the top a list or map of them. key is its name in a map.
func (p *parser) take(value []byte, offset int, key string, top bool) error {
	var row struct {
		ID    *string         `json:"instance_id"`
		Model string          `json:"model_name_or_path"`
		Patch json.RawMessage `json:"model_patch"`
	}
	line, err := p.lineAt(offset), json.Unmarshal(value, &row)
	if top && (value[0] == '[' || value[0] == '{' && row.ID == nil && row.Patch == nil) {
		return p.takeEach(value, offset)
	}
	found := Prediction{InstanceID: *cmp.Or(row.ID, &key), Model: row.Model, Line: line}
	switch {
	case err != nil || value[0] != '{':
		return fmt.Errorf("line %d: %s", line, shape)
	case found.InstanceID == "":
		return fmt.Errorf("line %d: no instance_id; %s", line, shape)
	case key != "" && key != found.InstanceID:
		return fmt.Errorf("line %d: the instance_id %q stands under the key %q; make them agree", line, found.InstanceID, key)
	case json.Unmarshal(row.Patch, &found.Patch) != nil:
		return fmt.Errorf("line %d: model_patch is missing, or is no text; give \"\" or null for no change", line)
	case p.seen[found.InstanceID] > 0:
		return fmt.Errorf("line %d: %q has a prediction on line %d already; keep one of them", line, found.InstanceID, p.seen[found.InstanceID])
	}
	p.found, p.seen[found.InstanceID] = append(p.found, found), line
	return nil
}

// takeEach is given valid JSON, so reading it cannot fail.
func (p *parser) takeEach(value []byte, offset int) error {
	items := json.NewDecoder(bytes.NewReader(value))
	_, _ = items.Token()
	for items.More() {
		var key string
		if value[0] == '{' {
			token, _ := items.Token()
			key, _ = token.(string)
		}
		var item json.RawMessage
		start := p.skipSpace(offset + int(items.InputOffset()))
		_ = items.Decode(&item)
		if err := p.take(item, start, key, false); err != nil {
			return err
		}
	}
	return nil
}
