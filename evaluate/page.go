package evaluate

import (
	"bufio"
	"cmp"
	"embed"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/disk"
	"github.com/fixmine/fixmine/task"
)

//go:embed page
var pageFiles embed.FS

// colours is how many the style sheet has for runs.
const colours = 8

// shownPatch is how many bytes of a patch the page has.
const shownPatch = 32 << 10

// SaveHTML writes the page to a file. It replaces an earlier page, and nothing else.
func (r *Report) SaveHTML(path string) error {
	place, err := dataset.OutputFile(path, "page of a report", isPage)
	if err != nil {
		return err
	}
	return disk.Write(place, r.WriteHTML)
}

// isPage recognises a report's page by its head.
func isPage(file *bufio.Reader) bool {
	start, _ := file.Peek(1024) // A shorter file gives what it has.
	return strings.HasPrefix(string(start), "<!doctype html>\n") &&
		strings.Contains(string(start), `content="default-src 'none'; style-src 'unsafe-inline'">`+"\n<title>Agents on ")
}

// WriteHTML writes the report as one page that loads nothing and has no script.
func (r *Report) WriteHTML(w io.Writer) error {
	page, err := template.New("report.html").Funcs(template.FuncMap{
		"percent": percent, "signed": signed, "count": count, "seconds": seconds,
		"clean": cleanScore, "patch": patchLines, "mark": mark, "has": slices.Contains[[]string],
		"subject": subject, "beyond": beyondModel, "cautions": cautions, "months": plotMonths,
		"scoreTable": scoreTable, "groupTable": groupTable, "harnessTable": harnessTable,
		"at":     func(share float64) string { return fmt.Sprintf("%.2f%%", 100*share) },
		"around": func(gap float64) string { return fmt.Sprintf("%.2f%%", 50+50*gap) },
		"colour": func(run int) string { return fmt.Sprint("run", run%colours) },
	}).ParseFS(pageFiles, "page/*")
	if err != nil {
		return err
	}
	return page.Execute(w, r)
}

// styled is a text with the class that it is shown in.
type styled struct{ Class, Text string }

func mark(trial Audited) styled {
	switch {
	case trial.Clean():
		return styled{"pass", "✓"}
	case trial.Status == task.Resolved && trial.NotAudited():
		return styled{"unaudited", "✓"}
	case trial.Status == task.Resolved:
		return styled{"flagged", "!"}
	case !isScored(trial.Status):
		return styled{"errored", "?"}
	case len(trial.Findings) > 0:
		return styled{"fail found", "!"}
	}
	return styled{"fail", "×"}
}

// patchLines cuts a long patch short, and joins neighbouring lines of one class.
func patchLines(trial Audited) []styled {
	var lines []styled
	shown := trial.patch[:min(len(trial.patch), shownPatch)]
	for line := range strings.Lines(strings.ToValidUTF8(shown, "\ufffd")) {
		class := lineClass(line)
		if last := len(lines) - 1; last >= 0 && lines[last].Class == class {
			lines[last].Text += line
		} else {
			lines = append(lines, styled{class, line})
		}
	}
	if len(trial.patch) > shownPatch {
		lines = append(lines, styled{"head", "\nThe rest is in the trial's patch.diff."})
	}
	return lines
}

func lineClass(line string) string {
	switch {
	case slices.Contains([]string{"+++", "---", "dif", "@@ "}, line[:min(len(line), 3)]):
		return "head"
	case line[0] == '+':
		return "add"
	case line[0] == '-':
		return "del"
	}
	return ""
}

// monthPlot shows pass@1 by month. Its coordinates are shares of the width and the height, from the top left.
type monthPlot struct {
	Labels, Cutoffs, Points []plotted
}

type plotted struct {
	Run int
	// A point is joined to the one before it, at FromX and FromY.
	X, Y, Low, High, FromX, FromY float64
	Text                          string
}

const monthLayout = "2006-01"

func plotMonths(r *Report) monthPlot {
	var plot monthPlot
	var months []time.Time
	for _, value := range groupValues(r, "month") {
		if month, err := time.Parse(monthLayout, value); err == nil {
			months = append(months, month)
		}
	}
	if len(months) == 0 {
		return plot
	}
	start := months[0]
	end := months[len(months)-1].AddDate(0, 1, 0)
	at := func(t time.Time) float64 { return t.Sub(start).Hours() / end.Sub(start).Hours() }
	width := at(start.AddDate(0, 0, 30))
	const labelWidth = 0.19
	for month := start; month.Before(end); month = month.AddDate(0, 1+int(labelWidth/width), 0) {
		plot.Labels = append(plot.Labels, plotted{X: at(month) + width/2, Text: month.Format(monthLayout)})
	}
	for i, run := range r.Runs {
		// The runs stand side by side in the middle of each month.
		offset := width * (0.3 + 0.4*(float64(i)+0.5)/float64(len(r.Runs)))
		var last *plotted
		for _, month := range months {
			g := findGroup(run, "month", month.Format(monthLayout))
			if g.Tasks == 0 {
				continue
			}
			p := plotted{Run: i, X: at(month) + offset, Y: 1 - g.PassAt1, Low: 1 - g.CILow, High: 1 - g.CIHigh}
			p.Text = fmt.Sprintf("%s, %s: %s (%s) of %s",
				run.Name, g.Value, percent(g.PassAt1), interval(g.CILow, g.CIHigh), count(g.Tasks, "task"))
			from := cmp.Or(last, &p)
			p.FromX = from.X
			p.FromY = from.Y
			plot.Points = append(plot.Points, p)
			last = &p
		}
		if cutoff, err := time.Parse(time.RFC3339, run.Cutoff); err == nil {
			c := plotted{Run: i, X: min(max(at(cutoff), 0), 1), Text: run.Name + " cutoff " + cutoff.Format(time.DateOnly)}
			c.Y = 0.5 + 0.08*float64(len(plot.Cutoffs)%6) // Each label has a line of its own.
			plot.Cutoffs = append(plot.Cutoffs, c)
		}
	}
	return plot
}
