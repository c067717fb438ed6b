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
	place, err := outputPlace(path, "page of a report", isPage)
	if err != nil {
		return err
	}
	return disk.Write(place, r.WriteHTML)
}

// isPage knows a page by its head, which ends with the start of its title.
func isPage(file *bufio.Reader) bool {
	start, _ := file.Peek(1024) // A shorter file gives what it has.
	return strings.HasPrefix(string(start), "<!doctype html>\n") &&
		strings.Contains(string(start), `content="default-src 'none'; style-src 'unsafe-inline'">`+"\n<title>Agents on ")
}

// WriteHTML writes the report as one page that loads nothing and has no script.
func (r *Report) WriteHTML(w io.Writer) error {
	page, err := template.New("report.html").Funcs(template.FuncMap{
		"percent": percent, "interval": interval, "signed": signed, "seconds": seconds, "count": count, "patch": patchLines, "mark": mark,
		"at":     func(share float64) string { return fmt.Sprintf("%.2f%%", 100*share) },
		"around": func(gap float64) string { return fmt.Sprintf("%.2f%%", 50+50*gap) },
		"colour": func(run int) string { return fmt.Sprint("run", run%colours) },
		"clean":  cleanScore, "value": func(share *float64) float64 { return *share },
		"subject": r.subject, "beyond": r.beyondModel, "has": slices.Contains[[]string],
		"of": func(run string, trials []Audited) []Audited {
			return slices.DeleteFunc(slices.Clone(trials), func(trial Audited) bool { return trial.Run != run })
		},
	}).ParseFS(pageFiles, "page/*")
	if err != nil {
		return err
	}
	return page.Execute(w, struct {
		*Report
		Scores, Groups, Harnesses table
		Cautions                  []string
		Months                    monthPlot
	}{r, r.scoreTable(), r.groupTable(), r.harnessTable(), r.cautions(), r.monthPlot()})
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

// patchLines joins neighbours of one kind, and cuts a long patch short.
func patchLines(trial Audited) (lines []styled) {
	shown := trial.patch[:min(len(trial.patch), shownPatch)]
	for line := range strings.Lines(strings.ToValidUTF8(shown, "\ufffd")) {
		class := cmp.Or(map[string]string{"+++": "head", "---": "head", "dif": "head", "@@ ": "head"}[line[:min(len(line), 3)]], map[byte]string{'+': "add", '-': "del"}[line[0]])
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

// monthPlot has its places as shares of the width and the height, from the top left.
type monthPlot struct {
	Labels, Cutoffs []plotted
	Points          []plotted
}

type plotted struct {
	Run int
	// A point is joined to the one before it, at FromX and FromY.
	X, Y, Low, High, FromX, FromY float64
	Text, Anchor                  string
}

func (r *Report) monthPlot() (plot monthPlot) {
	var months []time.Time
	for _, value := range r.values("month") {
		if month, err := time.Parse("2006-01", value); err == nil {
			months = append(months, month)
		}
	}
	if len(months) == 0 {
		return plot
	}
	start := months[0]
	end := months[len(months)-1].AddDate(0, 1, 0)
	at := func(t time.Time) float64 { return t.Sub(start).Hours() / end.Sub(start).Hours() }
	width := 24 * 30 / end.Sub(start).Hours()
	for month, i := start, 0; month.Before(end); month, i = month.AddDate(0, 1, 0), i+1 {
		if i%(1+int(0.19/width)) == 0 {
			plot.Labels = append(plot.Labels, plotted{X: at(month) + width/2, Text: month.Format("2006-01")})
		}
	}
	for i, run := range r.Runs {
		var last *plotted
		for _, month := range months {
			if g, ok := run.group("month", month.Format("2006-01")); ok && g.Tasks > 0 {
				p := plotted{Run: i, X: at(month) + width*(0.3+0.4*(float64(i)+0.5)/float64(len(r.Runs))), Y: 1 - g.PassAt1, Low: 1 - g.CILow, High: 1 - g.CIHigh}
				p.Text = fmt.Sprintf("%s, %s: %s (%s) of %s", run.Name, g.Value, percent(g.PassAt1), interval(g.CILow, g.CIHigh), count(g.Tasks, "task"))
				p.FromX, p.FromY = cmp.Or(last, &p).X, cmp.Or(last, &p).Y
				plot.Points = append(plot.Points, p)
				last = &p
			}
		}
		if cutoff, err := time.Parse(time.RFC3339, run.Cutoff); err == nil {
			c := plotted{Run: i, X: min(max(at(cutoff), 0), 1), Y: 0.5 + 0.08*float64(len(plot.Cutoffs)%6), Text: run.Name + " cutoff " + cutoff.Format(time.DateOnly)}
			c.Anchor = "start"
			if c.X > 0.5 {
				c.Anchor = "end"
			}
			plot.Cutoffs = append(plot.Cutoffs, c)
		}
	}
	return plot
}
