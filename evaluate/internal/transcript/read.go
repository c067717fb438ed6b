package transcript

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"sync"
)

// maxRecord bounds one event, message or step, which is in memory whole.
const maxRecord = 16 << 20

// ErrFormat is the error for a text that is no transcript.
var ErrFormat = errors.New("it is no transcript of Claude Code, Codex, Gemini CLI or mini-swe-agent, and no ATIF")

var errRecord = fmt.Errorf("one of its messages is larger than %d MiB, the limit; is it the right file?", maxRecord>>20)

// Parse reads a transcript in any of the formats. Lines that are no JSON are passed
// over, since an agent that is ended stops in the middle of one.
func Parse(text []byte) (*Transcript, error) {
	t := &Transcript{}
	return t, t.read(context.Background(), bytes.NewReader(text))
}

// Stream is [Parse] for a transcript of any size. It keeps no call. It calls begin once, when the transcript
// has its Dir and its InstanceID, and hands the calls in order to the function that begin returns.
func Stream(ctx context.Context, text io.Reader, begin func(*Transcript) func(Call)) (*Transcript, error) {
	// A trajectory names its task after its messages, so the text is read more than once.
	copied, err := os.CreateTemp("", "fixmine-transcript-")
	if err != nil {
		return nil, err
	}
	defer copied.Close()
	if err := os.Remove(copied.Name()); err != nil { // It lasts while it is open.
		return nil, err
	}
	squeezed := &squeezer{Reader: text}
	if _, err := io.Copy(copied, squeezed); err != nil {
		return nil, err
	}
	t := &Transcript{Cut: squeezed.cut}
	t.visitor = sync.OnceValue(func() func(Call) { return begin(t) })
	if err := t.read(ctx, copied); err != nil {
		return nil, err
	}
	t.handOn(len(t.Calls))
	return t, nil
}

func (t *Transcript) read(ctx context.Context, text io.ReaderAt) error {
	err := t.document(ctx, text)
	if err == nil && t.Format == "" {
		err = t.events(ctx, text)
	}
	if err == nil && t.Format == "" {
		return ErrFormat
	}
	return err
}

// events reads a list of events, or one event after another.
func (t *Transcript) events(ctx context.Context, text io.ReaderAt) error {
	list := valuesAt(ctx, text, 0)
	if list.list(func(json.RawMessage) {}) == nil && list.atEnd() {
		return valuesAt(ctx, text, 0).list(t.event)
	}
	for offset := int64(0); ; {
		start, err := nextObject(text, offset)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		offset, err = t.eventsFrom(valuesAt(ctx, text, start))
		if err != nil {
			return err
		}
	}
}

// eventsFrom reads until a value is no JSON, and returns an offset on that value's first line.
func (t *Transcript) eventsFrom(events *values) (int64, error) {
	for {
		events.More() // It passes over white space.
		start := events.offset()
		event, err := events.next()
		if err == nil {
			t.event(event)
			continue
		}
		if err := events.ctx.Err(); err != nil {
			return 0, err
		}
		first := make([]byte, 1)
		if _, err := events.text.ReadAt(first, start); err == nil && first[0] == '{' {
			t.Damaged++
		}
		return start + 1, nil
	}
}

// nextObject finds the first line from an offset on that starts with a brace.
func nextObject(text io.ReaderAt, offset int64) (int64, error) {
	rest := bufio.NewReader(io.NewSectionReader(text, offset, math.MaxInt64-offset))
	for atStart := offset == 0; ; offset++ {
		b, err := rest.ReadByte()
		if err != nil || atStart && b == '{' {
			return offset, err
		}
		atStart = b == '\n' || atStart && (b == ' ' || b == '\t')
	}
}

// values decodes the JSON at an offset, one bounded value at a time.
type values struct {
	*json.Decoder
	ctx   context.Context
	text  io.ReaderAt
	start int64
	room  *io.LimitedReader
}

func valuesAt(ctx context.Context, text io.ReaderAt, offset int64) *values {
	room := &io.LimitedReader{R: bufio.NewReader(io.NewSectionReader(text, offset, math.MaxInt64-offset)), N: maxRecord}
	return &values{Decoder: json.NewDecoder(room), ctx: ctx, text: text, start: offset, room: room}
}

func (v *values) offset() int64 { return v.start + v.InputOffset() }

func (v *values) next() (value json.RawMessage, err error) {
	if err := v.ctx.Err(); err != nil {
		return nil, err
	}
	v.room.N = maxRecord
	err = v.Decode(&value)
	if err != nil && v.room.N == 0 {
		return nil, errRecord
	}
	v.room.N = maxRecord
	return value, err
}

func (v *values) expect(delimiter json.Delim) error {
	if token, err := v.Token(); err != nil || token != delimiter {
		return ErrFormat
	}
	return nil
}

func (v *values) list(visit func(json.RawMessage)) error {
	if err := v.expect('['); err != nil {
		return err
	}
	return v.elements(visit)
}

// elements reads the rest of a list that has been opened.
func (v *values) elements(visit func(json.RawMessage)) error {
	for v.More() {
		value, err := v.next()
		if err != nil {
			return err
		}
		visit(value)
	}
	return v.expect(']')
}

func (v *values) atEnd() bool {
	_, err := v.Token()
	return errors.Is(err, io.EOF)
}
