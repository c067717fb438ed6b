package files

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

// header is the row of column names.
type header struct {
	*columns
	cells     []string
	separator rune
	// end is its offset in the file.
	end int64
}

func newCSV(text io.Reader, separator rune) *csv.Reader {
	reader := csv.NewReader(text)
	reader.Comma = separator
	reader.FieldsPerRecord = -1
	reader.TrimLeadingSpace = separator != '\t'
	return reader
}

// findHeader tries each separator, and passes over a few lines of titles.
func findHeader(head []byte) (header, error) {
	const maxTitles = 20
	var bodiless []string
	for _, separator := range ",;\t|" {
		reader := newCSV(bytes.NewReader(head), separator)
		for range maxTitles {
			cells, _ := reader.Read() // A line that does not parse is no header.
			c := newColumns(cells)
			if len(c.id) > 0 && c.hasBody() && bodiless == nil {
				return header{c, cells, separator, reader.InputOffset()}, nil
			}
			if len(c.id) > 0 && len(c.title) > 0 && bodiless == nil {
				bodiless = cells
			}
		}
	}
	if bodiless != nil {
		return header{}, fmt.Errorf("none of its columns (%.300s) is the issues' body; "+
			"export the description too, in a column named body or description", strings.Join(bodiless, ", "))
	}
	return header{}, errors.New("it is not JSON, and has no row of column names; a CSV needs the columns id, title and body")
}

func readCSV(text io.Reader, head []byte, kept *collection) error {
	h, err := findHeader(head)
	if err != nil {
		return err
	}
	linesAbove := bytes.Count(head[:h.end], []byte("\n"))
	if _, err := io.CopyN(io.Discard, text, h.end); err != nil {
		return err
	}
	rows := newRows(text, h.separator)
	for {
		cells, line, err := rows.next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = h.add(cells, linesAbove+line, kept)
		}
		if err != nil && line > 0 {
			return fmt.Errorf("line %d: %w", linesAbove+line, err)
		}
		if err != nil {
			return err
		}
	}
}

func (h header) add(cells []string, line int, kept *collection) error {
	r := row{h.columns, func(column int) string {
		if column >= len(cells) {
			return ""
		}
		return withoutGuard(cells[column])
	}}
	filled := 0
	for _, cell := range cells {
		if !isBlank(cell) {
			filled++
		}
	}
	// Skip an empty row, a footer, or the header of a second export that was appended.
	if keyOf(r.first(r.id)) == "" && (filled <= 1 || slices.Equal(newColumns(cells).names, h.names)) {
		return nil
	}
	if len(cells) > len(h.cells) && !isBlank(strings.Join(cells[len(h.cells):], "")) {
		return fmt.Errorf("it has more cells than there are columns; put quotes around a cell that holds %q", h.separator)
	}
	return kept.add(r, func() (draft, error) { return h.draft(r, fmt.Sprintf("line %d", line)) })
}

func isBlank(cell string) bool { return strings.TrimSpace(cell) == "" }

// guard is the apostrophe by which an export keeps a spreadsheet from taking a cell for a formula.
var guard = regexp.MustCompile(`^'[-+=@<>]`)

func withoutGuard(cell string) string {
	// A text can also start with a quotation, such as '-v'.
	if strings.HasPrefix(cell, "'") && guard.MatchString(cell) && !strings.Contains(strings.Fields(cell)[0][1:], "'") {
		return cell[1:]
	}
	return cell
}

func (h header) draft(r row, place string) (draft, error) {
	markdown := func(text string) (string, error) {
		if h.has("issuekey") && !richText.MatchString(text) {
			return fromJiraWiki(text), nil
		}
		return h.fromHTML(text)
	}
	d, err := r.draft(place, func(column int) (string, error) { return markdown(r.cell(column)) })
	if err != nil {
		return d, err
	}
	// Jira repeats a column for each comment, which is DATE;AUTHOR;TEXT.
	for _, column := range h.find("comment") {
		parts := strings.SplitN(r.cell(column), ";", 3)
		if len(parts) < 3 || !clock.MatchString(spaces.Replace(parts[0])) {
			continue
		}
		text, err := markdown(parts[2])
		if err != nil {
			return d, err
		}
		d.comments = append(d.comments, note{parts[0], &text})
	}
	isAzureBug := strings.EqualFold(r.first(r.find("workitemtype")), "bug")
	if isAzureBug && d.body == "" && !r.has("reprosteps") {
		return d, errors.New("the bug has no description, and there is no column Repro Steps, which holds a bug's; " +
			"add it to the query")
	}
	return d, nil
}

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
