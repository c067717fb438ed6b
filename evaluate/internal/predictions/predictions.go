// Package predictions reads SWE-bench's predictions: JSON Lines, a list, or a map by id.
// It streams them, so its memory follows the limit of a patch and not the size of a file.
package predictions

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/fixmine/fixmine/internal/disk"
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
	// TooLarge says that the patch is past the limit. Patch is then empty.
	TooLarge bool
}

// Read gives each prediction to take, in the file's order. There is at least one, and an
// id may come twice. An error of take is returned as it is; the others are usage errors.
func Read(path string, patchLimit int64, take func(Prediction) error) error {
	text, err := disk.OpenText(path, maxSize)
	if err != nil {
		return usage.Errorf("reading the predictions: %w", err)
	}
	defer text.Close()
	var refusal error
	err = parse(text, patchLimit, func(p Prediction) error {
		refusal = take(p)
		return refusal
	})
	if refusal != nil {
		return refusal
	}
	if err != nil {
		return usage.Errorf("%s: %w", path, err)
	}
	return nil
}

type parser struct {
	source     *trimmer
	tokens     *jsontext.Decoder
	patchLimit int64
	take       func(Prediction) error
	taken      int
}

func parse(text io.Reader, patchLimit int64, take func(Prediction) error) error {
	const longestName = 4096
	source := newTrimmer(text, max(patchLimit, longestName))
	tokens := jsontext.NewDecoder(source, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	p := &parser{source: source, tokens: tokens, patchLimit: patchLimit, take: take}
	for {
		err := p.topValue()
		switch {
		case source.failure != nil:
			return source.failure
		case errors.Is(err, io.EOF) && p.taken == 0:
			return errors.New("it has no prediction; " + shape)
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
	}
}

// line is that of the token that was read last.
func (p *parser) line() int { return p.source.lineAt(p.tokens.InputOffset() - 1) }

// topValue reads a prediction, or a list or a map of them.
func (p *parser) topValue() error {
	token, err := p.tokens.ReadToken()
	if err != nil {
		return p.explain(err, 0)
	}
	start := p.line()
	switch token.Kind() {
	case '[':
		err = p.list()
	case '{':
		err = p.predictionOrMap()
	default:
		err = fmt.Errorf("line %d: %s", start, shape)
	}
	return p.explain(err, start)
}

// explain gives a syntax error its line. start is the line of the value that it is in, or zero.
func (p *parser) explain(err error, start int) error {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok {
		return err
	}
	line := p.source.lineAt(syntax.ByteOffset)
	if start > 0 && start < line {
		return fmt.Errorf("line %d: not JSON: %w, in the value that starts on line %d; %s", line, syntax.Err, start, shape)
	}
	return fmt.Errorf("line %d: not JSON: %w; %s", line, syntax.Err, shape)
}

func (p *parser) list() error {
	for p.tokens.PeekKind() != ']' {
		item, err := p.row()
		if err != nil {
			return err
		}
		if err := p.emit(item, ""); err != nil {
			return err
		}
	}
	_, err := p.tokens.ReadToken()
	return err
}

// predictionOrMap reads the rest of an object at the top. Its first patch or id tells
// which it is: one in a field of its own, or a patch one level down.
func (p *parser) predictionOrMap() error {
	own := row{line: p.line()}
	isMap := false
	// stray is the first member that would be no prediction in a map.
	var stray error
	for p.tokens.PeekKind() != '}' {
		key, err := p.name()
		if err != nil {
			return err
		}
		if own.hasID || own.hasPatch || !isMap && p.tokens.PeekKind() != '{' {
			if err := p.field(&own, key); err != nil {
				return err
			}
			if stray == nil {
				stray = fmt.Errorf("line %d: %s", p.line(), shape)
			}
			continue
		}
		member, err := p.row()
		if err != nil {
			return err
		}
		isMap = isMap || member.hasPatch
		switch {
		case isMap && stray != nil:
			return stray
		case isMap:
			if err := p.emit(member, key); err != nil {
				return err
			}
		case stray == nil:
			stray = member.check(key)
		}
	}
	if _, err := p.tokens.ReadToken(); err != nil {
		return err
	}
	if own.hasID || own.hasPatch {
		return p.emit(own, "")
	}
	return stray
}

// row is what an object says, before it is known to be a prediction.
type row struct {
	id, model, patch string
	line             int
	hasID, hasPatch  bool
	// misshapen and badPatch say that a value has the wrong type.
	misshapen, badPatch bool
}

// row reads an object.
func (p *parser) row() (row, error) {
	token, err := p.tokens.ReadToken()
	if err != nil {
		return row{}, err
	}
	r := row{line: p.line()}
	if token.Kind() != '{' {
		return r, fmt.Errorf("line %d: %s", r.line, shape)
	}
	for p.tokens.PeekKind() != '}' {
		key, err := p.name()
		if err != nil {
			return r, err
		}
		if err := p.field(&r, key); err != nil {
			return r, err
		}
	}
	_, err = p.tokens.ReadToken()
	return r, err
}

func (p *parser) name() (string, error) {
	token, err := p.tokens.ReadToken()
	return token.String(), err
}

// field reads the value of a key into the row.
func (p *parser) field(r *row, key string) (err error) {
	isText := true
	switch strings.ToLower(key) {
	case "instance_id":
		r.id, isText, err = p.text()
		r.hasID = true
	case "model_name_or_path":
		r.model, isText, err = p.text()
	case "model_patch":
		r.patch, isText, err = p.text()
		r.hasPatch = true
		r.badPatch = !isText
		return err
	default:
		err = p.tokens.SkipValue()
	}
	r.misshapen = r.misshapen || !isText
	return err
}

// text reads a value. It takes null for no text.
func (p *parser) text() (text string, isText bool, err error) {
	kind := p.tokens.PeekKind()
	if kind != '"' {
		return "", kind == 'n', p.tokens.SkipValue()
	}
	text, err = p.name()
	return text, true, err
}

// check says why the row is no prediction. key is its name in a map.
func (r row) check(key string) error {
	switch {
	case r.misshapen:
		return fmt.Errorf("line %d: %s", r.line, shape)
	case r.id == "" && key == "":
		return fmt.Errorf("line %d: no instance_id; %s", r.line, shape)
	case r.id != "" && key != "" && key != r.id:
		return fmt.Errorf("line %d: the instance_id %.200q stands under the key %.200q; make them agree", r.line, r.id, key)
	case !r.hasPatch || r.badPatch:
		return fmt.Errorf(`line %d: model_patch is missing, or is no text; give "" or null for no change`, r.line)
	}
	return nil
}

func (p *parser) emit(r row, key string) error {
	if err := r.check(key); err != nil {
		return err
	}
	found := Prediction{InstanceID: cmp.Or(key, r.id), Model: r.model, Patch: r.patch, Line: r.line}
	if int64(len(r.patch)) > p.patchLimit {
		found.Patch = ""
		found.TooLarge = true
	}
	p.taken++
	return p.take(found)
}
