// Package stats computes scores with their confidence intervals. The task is the unit everywhere:
// trials of one task are correlated, so counting them as independent would claim too much.
package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"
)

// Alpha is the chance of error that intervals and verdicts allow.
const Alpha = 0.05

// Task is how often one task was solved, of at least one trial.
type Task struct{ Solved, Trials int }

// Rate is the share solved.
func (t Task) Rate() float64 { return float64(t.Solved) / float64(t.Trials) }

// Estimate is a value with its 95% interval.
type Estimate struct{ Value, Low, High float64 }

// Score is the mean rate. Its interval is Korn and Graubard's: the Clopper-Pearson interval for an effective
// sample size. That lies between the number of tasks and that of trials, and is the former if all rates are equal.
func Score(tasks []Task) Estimate {
	if len(tasks) == 0 {
		return Estimate{0, 0, 1}
	}
	var sum, squares, trials float64
	for _, t := range tasks {
		sum += t.Rate()
		squares += t.Rate() * t.Rate()
		trials += float64(t.Trials)
	}
	n := float64(len(tasks))
	p := sum / n
	worth := n
	if variance := (squares - n*p*p) / (n - 1); n > 1 && variance > 1e-12 {
		shrink := math.Pow(mathext.NormalQuantile(1-Alpha/2)/criticalT(n-1), 2)
		worth = min(max(shrink*n*p*(1-p)/variance, n), trials)
	}
	e := Estimate{p, 0, 1}
	if p > 0 {
		e.Low = mathext.InvRegIncBeta(p*worth, (1-p)*worth+1, Alpha/2)
	}
	if p < 1 {
		e.High = mathext.InvRegIncBeta(p*worth+1, (1-p)*worth, 1-Alpha/2)
	}
	return e
}

// AtK estimates, without bias, the chance that any of k trials succeeds and that all do.
// Each task has at least k trials.
func AtK(tasks []Task, k int) (anyOf, allOf float64) {
	drawsOnly := func(some, all int) float64 {
		chance := 1.0
		for i := range k {
			chance *= float64(max(some-i, 0)) / float64(all-i)
		}
		return chance
	}
	for _, t := range tasks {
		anyOf = anyOf + 1 - drawsOnly(t.Trials-t.Solved, t.Trials)
		allOf += drawsOnly(t.Solved, t.Trials)
	}
	return anyOf / float64(len(tasks)), allOf / float64(len(tasks))
}

// Difference compares two runs on the tasks that both have.
type Difference struct {
	Estimate
	P float64
	// Variance is that of one task's difference. Since a few tasks can show too little,
	// it is drawn towards the usual one as five more tasks would.
	Variance float64
}

// Compare is a paired t-test, on each task's difference in rate. As Agresti and Min do for
// paired proportions, it adds two tasks, of which half a one goes each way: so the
// interval keeps a width when all tasks agree. It excludes zero just when P is below Alpha.
func Compare(differences []float64) Difference {
	var sum, squares float64
	for _, d := range differences {
		sum += d
		squares += d * d
	}
	n := float64(len(differences))
	if n < 2 {
		return Difference{Estimate{sum, -1, 1}, 1, usualVariance(3)}
	}
	centre, spread := padded(n, sum, squares)
	t := centre / spread
	mean := sum / n
	margin := criticalT(n-1) * spread
	return Difference{
		Estimate: Estimate{mean, max(-1, min(mean, centre-margin)), min(1, max(mean, centre+margin))},
		P:        mathext.RegIncBeta((n-1)/2, 0.5, (n-1)/(n-1+t*t)),
		Variance: (squares - n*mean*mean + 5*usualVariance(3)) / (n + 4),
	}
}

// padded gives the mean with the two added tasks, and its standard error.
func padded(n, sum, squares float64) (centre, spread float64) {
	centre = sum / (n + 2)
	return centre, math.Sqrt(((squares+1)/(n+2) - centre*centre) / (n + 2))
}

func criticalT(freedom float64) float64 {
	if freedom > 1e4 {
		return mathext.NormalQuantile(1 - Alpha/2)
	}
	return math.Sqrt(freedom * (1/mathext.InvRegIncBeta(freedom/2, 0.5, Alpha) - 1))
}

// shows reports whether n tasks would show a true gap four times in five.
func shows(n int, gap, variance float64) bool {
	tasks := float64(n)
	centre, spread := padded(tasks, tasks*gap, tasks*(variance+gap*gap))
	return n >= 2 && centre-criticalT(tasks-1)*spread >= mathext.NormalQuantile(0.8)*math.Sqrt(variance*tasks)/(tasks+2)
}

// TasksNeeded is about how many tasks would show a gap, which is not zero.
func TasksNeeded(gap, variance float64) int {
	n := 2
	for !shows(n, math.Abs(gap), variance) && n < 1e6 {
		n += max(1, n/50)
	}
	return n
}

// usualVariance assumes that a task's trials vary by 0.1, as when two tasks in five are
// a toss-up, and that the agents' difference varies by 0.05 between tasks.
func usualVariance(repeats int) float64 { return 0.05 + 2*0.1/float64(repeats) }

// SmallestGap is the least difference that two runs of that size would show, or zero for none.
func SmallestGap(tasks, repeats int) float64 {
	for points := 1; points <= 100; points++ {
		gap := float64(points) / 100
		if shows(tasks, gap, min(usualVariance(repeats), 1-gap*gap)) {
			return gap
		}
	}
	return 0
}

// Holm adjusts p-values for multiple comparisons, by the Holm-Bonferroni method.
func Holm(ps []float64) []float64 {
	sorted := slices.Sorted(slices.Values(ps))
	adjusted := make([]float64, len(ps))
	for i, p := range ps {
		for rank, smaller := range sorted {
			if smaller <= p {
				adjusted[i] = min(1, max(adjusted[i], smaller*float64(len(ps)-rank)))
			}
		}
	}
	return adjusted
}
