package export

import (
	"cmp"
	_ "embed"
	"fmt"
	"io"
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
	// Sources are sorted by repository and licence.
	Sources  []source
	tasks    int
	inSubset map[string]int
}

// source counts the tasks of a repository that are under one licence.
type source struct {
	Repo, License string
	Tasks         int
}

// split is a group of files that Hugging Face's datasets library loads by name.
type split struct {
	Name  string
	Files []string
}

func (c *card) count(t task.Task) {
	c.tasks++
	for _, subset := range t.Subsets {
		c.inSubset[subset]++
	}
	own := source{Repo: t.Repo, License: t.License}
	at, found := slices.BinarySearchFunc(c.Sources, own, func(a, b source) int {
		return cmp.Or(cmp.Compare(a.Repo, b.Repo), cmp.Compare(a.License, b.License))
	})
	if !found {
		c.Sources = slices.Insert(c.Sources, at, own)
	}
	c.Sources[at].Tasks++
}

func (*card) Columns() []dataset.Column { return dataset.Columns() }
func (*card) Reasons() []task.Reason    { return task.Reasons() }

// Splits start with "test", which has all tasks. Hugging Face allows no dash in a name, and not the name "all".
func (c *card) Splits() []split {
	splits := []split{{Name: "test"}}
	for _, month := range c.Months {
		splits[0].Files = append(splits[0].Files, dataset.DataName(month))
		if c.Published != nil {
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
	sources := c.Sources
	if len(sources) == 0 || slices.ContainsFunc(sources, func(s source) bool { return s.License == "" }) {
		return "unknown"
	}
	first := sources[0].License
	id := strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(first), "-only"), "-or-later")
	mixed := slices.ContainsFunc(sources, func(s source) bool { return s.License != first })
	if mixed || !slices.Contains(hubLicenses, id) {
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
