package fairness

import (
	"slices"

	"github.com/fixmine/fixmine/task"
)

// Fitness is greater for a task that makes a better measure: a verified one first, then a fair one, then
// one whose statement is not the fix's own words, then one with fewer doubts, then a fix before other
// changes. A retired or rejected one is last.
func Fitness(t task.Task) int {
	fitness := 0
	for weight, holds := range map[int]bool{
		-1000000: t.Has(task.FlagRetired) || t.Has(task.FlagRejected),
		100000:   t.In(task.SubsetVerified),
		10000:    t.In(task.SubsetFair),
		1000:     !isOwnWords(t),
		1:        t.Kind == task.KindFix,
	} {
		if holds {
			fitness += weight
		}
	}
	for _, flag := range t.Flags {
		if isUnfair(flag) {
			fitness -= 100
		} else if !slices.Contains([]string{task.FlagAICoauthored, task.FlagChangesDependencies, task.FlagDateUnverified}, flag) {
			fitness -= 10
		}
	}
	return fitness
}
