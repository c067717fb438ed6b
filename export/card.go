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
	// Months and Subsets are those that have a file.
	Months, Subsets []string
	tasks           int
	inSubset        map[string]int
	sources         map[[2]string]int
}

// source counts the tasks of a repository that are under one licence.
type source struct {
	Repo, License string
	Tasks         int
}

// split is a name for `datasets` to load.
type split struct {
	Name  string
	Files []string
}

func (c *card) count(t task.Task) {
	if c.tasks++; c.sources == nil {
		c.sources = map[[2]string]int{}
		c.inSubset = map[string]int{}
	}
	c.sources[[2]string{t.Repo, t.License}]++
	for _, subset := range t.Subsets {
		c.inSubset[subset]++
	}
}

func (*card) Columns() []dataset.Column { return dataset.Columns() }
func (*card) Reasons() []task.Reason    { return task.Reasons() }

func (c *card) Sources() (sources []source) {
	for _, key := range slices.SortedFunc(maps.Keys(c.sources), func(a, b [2]string) int { return slices.Compare(a[:], b[:]) }) {
		sources = append(sources, source{Repo: key[0], License: key[1], Tasks: c.sources[key]})
	}
	return sources
}

// Splits start with that of all tasks. A split's name has no dash, and is not "all".
func (c *card) Splits() []split {
	splits := []split{{Name: "test"}}
	for _, month := range c.Months {
		if splits[0].Files = append(splits[0].Files, dataset.DataName(month)); c.Published != nil {
			splits = append(splits, split{strings.ReplaceAll(month, "-", "_"), []string{dataset.DataName(month)}})
		}
	}
	for _, subset := range c.Subsets {
		splits = append(splits, split{subset, []string{dataset.SubsetName(subset)}})
	}
	return splits
}

func (c *card) write(w io.Writer) error {
	return cardTemplate.Execute(w, c)
}

// hubLicenses are common SPDX ids that Hugging Face knows, as it spells them.
// It refuses a card with an id that it does not know.
var hubLicenses = []string{
	"agpl-3.0", "apache-2.0", "bsd-2-clause", "bsd-3-clause", "bsl-1.0", "cc0-1.0", "epl-2.0",
	"gpl-2.0", "gpl-3.0", "isc", "lgpl-2.1", "lgpl-3.0", "mit", "mpl-2.0", "unlicense", "zlib",
}

// HubLicense returns the licence for the front matter.
func (c *card) HubLicense() string {
	sources := c.Sources()
	if len(sources) == 0 || slices.ContainsFunc(sources, func(s source) bool { return s.License == "" }) {
		return "unknown"
	}
	first := sources[0].License
	id := strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(first), "-only"), "-or-later")
	if !slices.Contains(hubLicenses, id) || slices.ContainsFunc(sources, func(s source) bool { return s.License != first }) {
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
