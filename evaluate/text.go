package evaluate

import (
	"fmt"
	"regexp"
	"strings"
	"text/tabwriter"
)

// Text is the report for a terminal. It can hold a repository's or an agent's control characters.
func (r *Report) Text() string {
	return r.plain(func(text string) string { return text }, "%s\n", func(rows table) string {
		var out strings.Builder
		columns := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
		for _, row := range rows {
			fmt.Fprintln(columns, strings.Join(row, "\t"))
		}
		_ = columns.Flush() // A builder takes all.
		return out.String()
	})
}

// markup matches what Markdown, or a forge that shows it, would act on.
var markup = regexp.MustCompile("[\\\\`*\\[\\]<>|&~#@!$]|\\b_|_\\b|://|www\\.")

// Markdown is the report for a pull request or a wiki.
func (r *Report) Markdown() string {
	escape := func(text string) string {
		return markup.ReplaceAllStringFunc(strings.Join(strings.Fields(text), " "), func(found string) string {
			if at := strings.IndexAny(found, ":."); at >= 0 {
				return found[:at] + `\` + found[at:]
			}
			return `\` + found
		})
	}
	return r.plain(escape, "## %s\n\n", func(rows table) string {
		var out strings.Builder
		for i, row := range rows {
			for _, cell := range row {
				out.WriteString("| " + strings.ReplaceAll(escape(cell), `pass\@`, "pass@") + " ")
			}
			if out.WriteString("|\n"); i == 0 {
				out.WriteString(strings.Repeat("| --- ", len(row)) + "|\n")
			}
		}
		return out.String()
	})
}

// subject names what the agents were run on.
func (r *Report) subject() string {
	if repos := r.values("repo"); r.Repo == "" && len(repos) == 1 {
		return repos[0]
	} else if r.Repo == "" {
		return fmt.Sprint(len(repos), " repositories")
	}
	return r.Repo
}

func (r *Report) plain(escape func(string) string, heading string, layOut func(table) string) string {
	var out strings.Builder
	fmt.Fprintf(&out, heading+"%s", escape(fmt.Sprintf("%s, revision %d", r.subject(), r.Revision)), layOut(r.scoreTable()))
	for i, line := range r.cautions() {
		if i == 0 {
			out.WriteString("\n")
		}
		fmt.Fprintf(&out, "- %s\n", escape(line))
	}
	for i, c := range r.Comparisons {
		if i == 0 {
			fmt.Fprintf(&out, "\n"+heading, "Differences")
		}
		fmt.Fprintf(&out, "- %s\n", escape(c.Sentence))
		if lead := r.beyondModel(i); lead != "" {
			fmt.Fprintf(&out, "  %s:\n", lead)
			for _, difference := range c.HarnessDifferences {
				fmt.Fprintf(&out, "  - %s\n", escape(difference))
			}
		}
	}
	if groups := r.groupTable(); len(groups) > 1 {
		fmt.Fprintf(&out, "\n"+heading+"%s", "By group, with the interval and the number of tasks", layOut(groups))
	}
	return out.String()
}
