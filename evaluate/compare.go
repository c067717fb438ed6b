package evaluate

import (
	"fmt"
	"math"
	"slices"

	"github.com/fixmine/fixmine/evaluate/internal/stats"
	"github.com/fixmine/fixmine/task"
)

// smallGap is the least difference that is worth sizing a dataset for.
const smallGap = 0.05

// compareAll pairs each run with each later one.
func compareAll(stored []*storedRun, tasks []task.Task) []Comparison {
	var plain, clean []Comparison
	for i, a := range stored {
		for _, b := range stored[i+1:] {
			if shared := a.tried(b.tried(tasks)); len(shared) > 0 {
				plain, clean = append(plain, compare(a, b, shared, false)), append(clean, compare(a, b, shared, true))
			}
		}
	}
	conclude(plain)
	conclude(clean)
	all := []Comparison{}
	for i := range plain {
		if all = append(all, plain[i]); clean[i].Difference != plain[i].Difference || clean[i].Verdict != plain[i].Verdict {
			all = append(all, clean[i])
		}
	}
	return all
}

func compare(a, b *storedRun, tasks []task.Task, clean bool) Comparison {
	var gaps []float64
	for _, t := range tasks {
		gaps = append(gaps, a.tally(t, clean).Rate()-b.tally(t, clean).Rate())
	}
	d := stats.Compare(gaps)
	return Comparison{
		A: a.Name, B: b.Name, Clean: clean, Tasks: len(tasks), Difference: d.Value, CILow: d.Low, CIHigh: d.High, P: d.P,
		TasksNeeded:        stats.TasksNeeded(max(math.Abs(d.Value), smallGap), d.Variance),
		HarnessDifferences: differences(a.Harness, b.Harness, "model"),
	}
}

// conclude gives the verdicts of one family of comparisons.
func conclude(family []Comparison) {
	var ps []float64
	for _, c := range family {
		ps = append(ps, c.P)
	}
	for i, adjusted := range stats.Holm(ps) {
		c := &family[i]
		figures := fmt.Sprintf("%s points (%s to %s) on %s, %s", signed(c.Difference), signed(c.CILow), signed(c.CIHigh), count(c.Tasks, "task"), pValue(adjusted))
		if len(family) > 1 {
			figures += fmt.Sprintf(" allowing for %d pairs", len(family))
		}
		lead := map[bool]string{true: "Counting clean successes only, "}[c.Clean]
		if c.PAdjusted = adjusted; adjusted < stats.Alpha {
			c.Verdict, c.TasksNeeded = map[bool]string{true: "better", false: "worse"}[c.Difference > 0], 0
			c.Sentence = fmt.Sprintf("%s%s is %s than %s: %s.", lead, c.A, c.Verdict, c.B, figures)
			continue
		}
		c.Verdict, c.TasksNeeded = "cannot_tell", roundUp(max(c.TasksNeeded, c.Tasks+c.Tasks/4+1))
		c.Sentence = fmt.Sprintf("%sannot tell %s from %s: %s. About %d tasks would show a gap of %.0f points.",
			map[bool]string{true: lead + "c", false: "C"}[c.Clean], c.A, c.B, figures, c.TasksNeeded, 100*max(math.Abs(c.Difference), smallGap))
	}
}

// roundUp keeps two digits.
func roundUp(n int) int {
	if n < 100 {
		return n
	}
	return 10 * roundUp((n+9)/10)
}

func signed(share float64) string {
	if points := math.Round(100 * share); points != 0 {
		return fmt.Sprintf("%+.0f", points)
	}
	return "0"
}

func pValue(p float64) string {
	if p < 0.001 {
		return "p < 0.001"
	}
	return fmt.Sprintf("p = %.2g", p)
}

// beyondModel says that a comparison is not of the models alone, unless the next one will.
func (r *Report) beyondModel(i int) string {
	c := r.Comparisons[i]
	if len(c.HarnessDifferences) == 0 || slices.ContainsFunc(r.Comparisons[i+1:], func(next Comparison) bool { return next.A == c.A && next.B == c.B }) {
		return ""
	}
	return "These runs differ in more than the model"
}
