package export

import (
	_ "embed"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/template"
	"unicode"

	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/task"
)

//go:embed card.md.tmpl
var cardText string

var cardTemplate = template.Must(template.New("card").Funcs(template.FuncMap{"code": codeSpan}).Parse(cardText))

// card is what the dataset's README.md says. No text from a repository reaches
// its front matter, and in the body such text is always in a code span.
type card struct {
	dataset.Manifest
	Columns   []dataset.Column
	Reasons   []task.Reason
	DataFiles []string
	Sources   []source
}

// source counts the tasks of a repository that are under one licence.
type source struct {
	Repo, License string
	Tasks         int
}

func newCard(manifest dataset.Manifest, tasks []task.Task, dataFiles []string) card {
	c := card{Manifest: manifest, Columns: dataset.Columns(), Reasons: task.Reasons(), DataFiles: dataFiles}
	counts := map[[2]string]int{}
	for _, t := range tasks {
		counts[[2]string{t.Repo, t.License}]++
	}
	for _, key := range slices.SortedFunc(maps.Keys(counts), func(a, b [2]string) int { return slices.Compare(a[:], b[:]) }) {
		c.Sources = append(c.Sources, source{Repo: key[0], License: key[1], Tasks: counts[key]})
	}
	return c
}

func (c card) write(w io.Writer) error {
	return cardTemplate.Execute(w, c)
}

// hubLicenses are common SPDX ids that Hugging Face knows, as it spells them.
// It refuses a card with an id that it does not know.
var hubLicenses = []string{
	"agpl-3.0", "apache-2.0", "bsd-2-clause", "bsd-3-clause", "bsl-1.0", "cc0-1.0", "epl-2.0",
	"gpl-2.0", "gpl-3.0", "isc", "lgpl-2.1", "lgpl-3.0", "mit", "mpl-2.0", "unlicense", "zlib",
}

// HubLicense returns the licence for the front matter.
func (c card) HubLicense() string {
	if len(c.Sources) == 0 || slices.ContainsFunc(c.Sources, func(s source) bool { return s.License == "" }) {
		return "unknown"
	}
	first := c.Sources[0].License
	id := strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(first), "-only"), "-or-later")
	if !slices.Contains(hubLicenses, id) || slices.ContainsFunc(c.Sources, func(s source) bool { return s.License != first }) {
		return "other"
	}
	return id
}

// codeSpan shows text as it is. The characters that could end the span, its
// line or its table cell are spelled as Go escapes.
func codeSpan(text string) string {
	var span strings.Builder
	for _, r := range text {
		if r == '`' || r == '|' || !unicode.IsPrint(r) {
			fmt.Fprintf(&span, `\u%04x`, r)
		} else {
			span.WriteRune(r)
		}
	}
	if span.Len() == 0 {
		return "unknown"
	}
	return "`" + span.String() + "`"
}
