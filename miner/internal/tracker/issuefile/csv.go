package issuefile

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/fixmine/fixmine/miner/internal/jira"
)

// The names that a column can have, the likeliest meant first.
var (
	idNames     = []string{"issuekey", "key", "number", "issuenumber", "iid", "id", "issueid", "ticket", "ticketid", "issue", "#"}
	titleNames  = []string{"title", "summary", "subject"}
	bodyNames   = []string{"body", "description"}
	openedNames = []string{"created", "createdat", "createdatutc", "createddate", "opened"}
	closedNames = []string{"closedat", "closedatutc", "resolved"}
	labelNames  = []string{"labels", "label", "issuetype", "type", "tracker"}
)

// header holds the columns' names, in lower case and without spaces or signs.
type header []string

func newHeader(cells []string) (h header) {
	for _, cell := range cells {
		h = append(h, strings.Map(func(r rune) rune {
			if unicode.IsLetter(r) || r == '#' {
				return unicode.ToLower(r)
			}
			return -1
		}, cell))
	}
	return h
}

func (h header) find(names ...string) int {
	for _, name := range names {
		if i := slices.Index(h, name); i >= 0 {
			return i
		}
	}
	return -1
}

// findHeader tries each separator, and passes over a few lines of titles.
func findHeader(text string) (*csv.Reader, header, error) {
	const maxTitles = 20
	for _, separator := range ",;\t|" {
		reader := csv.NewReader(strings.NewReader(text))
		reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
		for range maxTitles {
			cells, _ := reader.Read() // A line that does not parse is no header.
			if h := newHeader(cells); h.find(idNames...) >= 0 && h.find(slices.Concat(titleNames, bodyNames)...) >= 0 {
				return reader, h, nil
			}
		}
	}
	return nil, nil, errors.New("it is not JSON, and has no row of column names; a CSV needs the columns id, title and body, or Jira's in English")
}

func parseCSV(text string) ([]entry, error) {
	reader, h, err := findHeader(text)
	if err != nil {
		return nil, err
	}
	var drafts []draft
	for line := 1 + strings.Count(text[:reader.InputOffset()], "\n"); ; {
		start := reader.InputOffset()
		cells, err := reader.Read()
		if errors.Is(err, csv.ErrBareQuote) { // People do not quote a cell just because it has a quote inside.
			again := csv.NewReader(strings.NewReader(text[start:reader.InputOffset()]))
			again.Comma, again.LazyQuotes, again.TrimLeadingSpace = reader.Comma, true, reader.TrimLeadingSpace
			cells, err = again.Read()
		}
		if errors.Is(err, io.EOF) {
			return finish(drafts)
		} else if err != nil {
			return nil, fmt.Errorf("%w; close the quote, and double those inside a cell", err)
		}
		filled := slices.DeleteFunc(slices.Clone(cells), func(cell string) bool { return strings.TrimSpace(cell) == "" })
		row := text[start:reader.InputOffset()]
		place := fmt.Sprintf("line %d", line+len(row)-len(strings.TrimLeft(row, "\n")))
		line += strings.Count(row, "\n")
		d := h.draft(cells, place)
		switch {
		case len(filled) == 0, keyOf(d.id) == "" && len(filled) == 1, slices.Equal(newHeader(cells), h):
			// An empty row, a footer, or the head of an export that was appended.
		case len(cells) > len(h) && strings.TrimSpace(strings.Join(cells[len(h):], "")) != "":
			return nil, fmt.Errorf("%s has more cells than there are columns; put quotes around a cell that holds %q", place, reader.Comma)
		default:
			drafts = append(drafts, d)
		}
	}
}

func (h header) draft(cells []string, place string) draft {
	cell := func(names ...string) string {
		if i := h.find(names...); i >= 0 && i < len(cells) {
			return cells[i]
		}
		return ""
	}
	markdown := func(text string) string { return text }
	if h.find("issuekey") >= 0 {
		markdown = jira.FromWiki
	}
	d := draft{
		place: place, id: cell(idNames...), url: cell("url", "link"), title: cell(titleNames...), body: markdown(cell(bodyNames...)),
		opened: cell(openedNames...), closed: cell(closedNames...),
	}
	// Jira repeats a column for each label and comment. A comment is DATE;AUTHOR;TEXT.
	for i, name := range h[:min(len(h), len(cells))] {
		if slices.Contains(labelNames, name) {
			d.labels = append(d.labels, strings.FieldsFunc(cells[i], func(r rune) bool { return r == ',' || r == ';' })...)
		} else if parts := strings.SplitN(cells[i], ";", 3); name == "comment" && len(parts) == 3 && clock.MatchString(spaces.Replace(parts[0])) {
			d.comments = append(d.comments, note{parts[0], new(markdown(parts[2]))})
		}
	}
	return d
}
