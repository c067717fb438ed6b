package review

import (
	"slices"

	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/internal/fairness"
	"github.com/fixmine/fixmine/task"
)

// badRating is the least that keeps a task out, as in SWE-bench Verified.
const badRating = 2

// Seen digests what a reviewer judges.
func Seen(t task.Task) string { return cache.Key(t.ProblemStatement, t.Patch, t.TestPatch)[:12] }

// Apply returns an examined task as its reviewers leave it. The worst rating counts.
// An acceptance, or a rating of the statement, counts only for the text that was read.
func (all Decisions) Apply(t task.Task) task.Task {
	accepted, refused, longest := false, false, -1
	kept := slices.Clone(t.FailToPass)
	for _, d := range all.On(t.InstanceID) {
		current := d.Seen == "" || d.Seen == Seen(t)
		accepted = accepted || d.Verdict == Accept && current
		refused = refused || d.Verdict == Reject || d.Tests != nil && *d.Tests >= badRating || current && d.Statement != nil && *d.Statement >= badRating
		longest = max(longest, slices.Index(Times, d.Difficulty))
		kept = slices.DeleteFunc(kept, func(id string) bool { return slices.Contains(d.Dropped, id) })
	}
	if longest >= 0 {
		t.Difficulty = Times[longest]
	}
	if t.DroppedTests = nil; len(kept) > 0 {
		t.FailToPass, t.DroppedTests = kept, slices.DeleteFunc(slices.Clone(t.FailToPass), func(id string) bool { return slices.Contains(kept, id) })
	} else { // Between them they have dropped all, and with none any patch would pass.
		refused = true
	}
	t.SetSubset(task.SubsetVerified, accepted && !refused)
	t.SetSubset(task.SubsetFair, !refused && fairness.IsFair(t, accepted))
	return t
}

// Applied reports whether a stored task is as its reviewers leave it.
func (all Decisions) Applied(t task.Task) bool {
	whole := t
	whole.FailToPass = t.AllFailToPass()
	now := all.Apply(whole)
	return slices.Equal(now.FailToPass, t.FailToPass) && slices.Equal(now.Subsets, t.Subsets) && now.Difficulty == t.Difficulty
}
