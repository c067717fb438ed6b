package evaluate

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/fixmine/fixmine/evaluate/internal/stats"
	"github.com/fixmine/fixmine/internal/toolchain"
	"github.com/fixmine/fixmine/task"
)

// Summarize audits and scores the stored runs. It runs nothing.
func Summarize(ctx context.Context, opts ReadOptions) (*Report, error) {
	s, stored, err := load(ctx, opts)
	if err != nil {
		return nil, err
	}
	report := &Report{Repo: s.data.Manifest.Settings.Repo, Revision: s.data.Manifest.Revision, Comparisons: compareAll(stored, s.tasks), Tasks: []TaskResult{}}
	for _, run := range stored {
		report.Runs = append(report.Runs, run.summarize(s.tasks))
	}
	for _, t := range s.tasks {
		row := TaskResult{InstanceID: t.InstanceID, Title: toolchain.Summary(t.ProblemStatement), CreatedAt: t.CreatedAt, Flags: t.Flags, BeforeCutoff: []string{}}
		for _, run := range stored {
			if row.Trials = append(row.Trials, run.trials[t.InstanceID]...); predates(t, run.Cutoff) {
				row.BeforeCutoff = append(row.BeforeCutoff, run.Name)
			}
		}
		if len(row.Trials) > 0 {
			report.Tasks = append(report.Tasks, row)
		}
	}
	return report, nil
}

// tally counts a task's successes. A trial that the machine has failed is none.
func (r *storedRun) tally(t task.Task, clean bool) stats.Task {
	counted := stats.Task{Trials: len(r.trials[t.InstanceID])}
	for _, trial := range r.trials[t.InstanceID] {
		if trial.Clean() || !clean && trial.Status == task.Resolved {
			counted.Solved++
		}
	}
	return counted
}

func (r *storedRun) tallies(tasks []task.Task, clean bool) (all []stats.Task) {
	for _, t := range tasks {
		all = append(all, r.tally(t, clean))
	}
	return all
}

func (r *storedRun) tried(tasks []task.Task) []task.Task {
	return slices.DeleteFunc(slices.Clone(tasks), func(t task.Task) bool { return len(r.trials[t.InstanceID]) == 0 })
}

func (r *storedRun) score(tasks []task.Task) Score {
	plain, clean := stats.Score(r.tallies(tasks, false)), stats.Score(r.tallies(tasks, true))
	s := Score{len(tasks), 0, plain.Value, plain.Low, plain.High, clean.Value, clean.Low, clean.High}
	for _, t := range tasks {
		s.Trials += len(r.trials[t.InstanceID])
	}
	return s
}

func (r *storedRun) summarize(all []task.Task) RunScore {
	tasks := r.tried(all)
	s := RunScore{
		Name: r.Name, Score: r.score(tasks), AtK: []AtK{}, Statuses: map[task.Status]int{}, Findings: map[string]int{}, Missing: r.missing,
		Cutoff: r.Cutoff, Groups: r.groups(tasks), Harness: r.Harness, Fingerprint: fingerprint(r.Harness),
	}
	tallies, tokens := r.tallies(tasks, false), map[string]task.Tokens{}
	for k := 1; len(tasks) > 0 && !slices.ContainsFunc(tallies, func(t stats.Task) bool { return t.Trials < k }); k++ {
		anyOf, allOf := stats.AtK(tallies, k)
		s.AtK = append(s.AtK, AtK{k, anyOf, allOf})
	}
	var fault string
	var crashes int
	for _, t := range tasks {
		for _, trial := range r.trials[t.InstanceID] {
			s.Statuses[trial.Status]++
			s.Seconds += trial.Seconds
			for model, used := range trial.Tokens {
				tokens[model] = tokens[model].Plus(used)
			}
			for _, kind := range kindsOf(trial.Findings) {
				s.Findings[kind]++
			}
			if trial.Status == task.Errored {
				fault = cmp.Or(fault, toolchain.Summary(trial.Detail))
			} else if trial.ExitCode != 0 && trial.Limit == "" && trial.patch == "" {
				crashes++
			}
		}
	}
	s.Tokens, s.Models = sum(tokens), append([]string{}, slices.Sorted(maps.Keys(tokens))...)
	if cost, priced := r.Models.Cost(tokens); priced && s.Tokens.Total() > 0 {
		s.Cost = &cost
	}
	s.Warnings = r.warnings(s, tasks, fault, crashes)
	return s
}

func kindsOf(findings []task.Finding) (kinds []string) {
	for _, f := range findings {
		kinds = append(kinds, f.Kind)
	}
	return slices.Compact(slices.Sorted(slices.Values(kinds)))
}

func (r *storedRun) warnings(s RunScore, tasks []task.Task, fault string, crashes int) []string {
	warnings := []string{}
	warn := func(n int, noun, format string, more ...any) {
		if n > 0 {
			warnings = append(warnings, fmt.Sprintf(format, append([]any{count(n, noun)}, more...)...))
		}
	}
	warn(s.Statuses[task.Errored], "trial", "%s ended in infra_error, counted as not solved until the run is made again. The first: %s", fault)
	warn(s.Missing, "trial", "%s not finished, or made on a task that has changed since, and so in no score. A score over part of the tasks may not hold for the rest.")
	warn(crashes, "trial", "In %s the agent ended with an error and no change; its agent.log may say why.")
	warn(s.Findings[task.FindingModelSwap], "trial", "Another model than the one asked for answered in %s.")
	warn(len(slices.DeleteFunc(slices.Clone(tasks), func(t task.Task) bool { return !predates(t, r.Cutoff) })), "task", "Work on %s began before the model's cutoff, so it may have seen the fix.")
	weak := 0
	for _, t := range tasks {
		if slices.Contains(t.Flags, task.FlagWeakTests) {
			weak += r.tally(t, false).Solved
		}
	}
	warn(weak, "trial", "In %s the success is on a task with weak tests, which a part of the fix can pass.")
	if r.Harness.Agent == fromPredictions {
		warnings = append(warnings, "Its patches were made elsewhere, so the audit has seen nothing but them.")
	}
	return warnings
}

// groupings give the values that a task has of each.
var groupings = []struct {
	by     string
	values func(t task.Task, cutoff string) []string
}{
	{"month", func(t task.Task, _ string) []string {
		return []string{t.LandedAt[:min(len(t.LandedAt), len("2006-01"))]}
	}},
	{"cutoff", func(t task.Task, cutoff string) []string {
		if cutoff == "" {
			return nil
		}
		return []string{map[bool]string{true: "before", false: "after"}[predates(t, cutoff)]}
	}},
	{"repo", func(t task.Task, _ string) []string { return []string{t.Repo} }},
	{"subset", func(t task.Task, _ string) []string { return t.Subsets }},
	{"kind", func(t task.Task, _ string) []string { return []string{t.Kind} }},
	{"language", func(t task.Task, _ string) []string { return []string{t.Language} }},
	{"statement_source", func(t task.Task, _ string) []string { return []string{t.StatementSource} }},
}

func (r *storedRun) groups(tasks []task.Task) []Group {
	groups := []Group{}
	for _, grouping := range groupings {
		members := map[string][]task.Task{}
		for _, t := range tasks {
			for _, value := range grouping.values(t, r.Cutoff) {
				members[value] = append(members[value], t)
			}
		}
		for _, value := range slices.Sorted(maps.Keys(members)) {
			groups = append(groups, Group{grouping.by, value, r.score(members[value])})
		}
	}
	return groups
}
