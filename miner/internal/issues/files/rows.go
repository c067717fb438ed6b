package files

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strings"
)

// rows reads a CSV. It keeps the text of the row at hand, to bound it and to read it a second time.
type rows struct {
	source io.Reader
	reader *csv.Reader
	// text is what has been read from the offset start on.
	text  []byte
	start int64
}

func newRows(source io.Reader, separator rune) *rows {
	r := &rows{source: source}
	r.reader = newCSV(r, separator)
	r.reader.ReuseRecord = true
	return r
}

// Read feeds r.reader, and records the text that it passes on.
func (r *rows) Read(p []byte) (int, error) {
	r.forget(len(r.text) - len(bytes.TrimLeft(r.text, "\n")))
	if len(r.text) > maxIssue {
		return 0, errIssueTooLarge
	}
	n, err := r.source.Read(p)
	r.text = append(r.text, p[:n]...)
	return n, err
}

func (r *rows) forget(length int) {
	r.text = r.text[length:]
	r.start += int64(length)
}

var errOpenQuote = errors.New("a cell's quotes do not match; close the quote, and double those inside a cell")

// next returns a row, and the line on which it starts if that is known.
func (r *rows) next() (cells []string, line int, err error) {
	cells, err = r.reader.Read()
	text := r.text[:max(0, r.reader.InputOffset()-r.start)]
	r.forget(len(text))
	if err == nil {
		line, _ = r.reader.FieldPos(0)
		return cells, line, nil
	}
	if errors.Is(err, errIssueTooLarge) {
		return nil, 0, fmt.Errorf("%w; is a quote left open?", err)
	}
	malformed, ok := errors.AsType[*csv.ParseError](err)
	if !ok {
		return nil, 0, err
	}
	if !errors.Is(err, csv.ErrBareQuote) {
		return nil, malformed.StartLine, errOpenQuote
	}
	// People do not quote a cell just because it has a quote inside.
	again := newCSV(bytes.NewReader(text), r.reader.Comma)
	again.LazyQuotes = true
	cells, err = again.Read()
	if err != nil || strings.HasSuffix(cells[len(cells)-1], "\n") && !bytes.HasSuffix(bytes.TrimSpace(text), []byte("\n\"")) {
		return nil, malformed.StartLine, errOpenQuote
	}
	return cells, malformed.StartLine, nil
}
