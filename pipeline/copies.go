package pipeline

import (
	"fmt"
	"hash/maphash"
	"math"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/task"
)

// dropCopies finds the duplicates that mining one history cannot: those in a fork or a
// mirror, and those of an exported task that stays, which is always the original.
func dropCopies(changes, kept []*entry, mined map[key]*entry) {
	// first is by content and by commit. rewritten holds the tasks whose commits have left the history.
	first := map[string]*entry{}
	rewritten := map[[2]string][]*entry{}
	isGone := func(old *entry) bool { return old.shelved > 0 && mined[keyOf(old.Dropped)] == nil }
	for _, old := range slices.Backward(kept) {
		first[old.content] = old
		first[old.FixCommit] = old
		now := mined[keyOf(old.Dropped)]
		if now == nil {
			rewritten[[2]string{old.Repo, old.createdAt}] = append(rewritten[[2]string{old.Repo, old.createdAt}], old)
			continue
		}
		drop(mined[key{old.Repo, now.original}], old)
		for _, part := range earlierParts(old, mined) {
			drop(part, old)
		}
	}
	for _, e := range slices.SortedStableFunc(slices.Values(changes), func(a, b *entry) int {
		return byLanding(task.Dropped{LandedAt: a.LandedAt}, task.Dropped{LandedAt: b.LandedAt})
	}) {
		if e.Reason != "" {
			continue
		}
		// Within one history the miner has had its say: a change may return after a revert.
		for _, same := range []*entry{first[e.FixCommit], first[e.content]} {
			if same != nil && (same.Repo != e.Repo || isGone(same)) {
				drop(e, same)
			}
		}
		// An amended or rebased commit keeps its author's date, or its pull request's number.
		for _, old := range append(slices.Clip(rewritten[[2]string{e.Repo, e.createdAt}]), e.namesake) {
			if old != nil && first[old.FixCommit] == old && isGone(old) && slices.ContainsFunc(old.files, func(file string) bool { return slices.Contains(e.files, file) }) {
				drop(e, old)
			}
		}
		if e.Reason == "" && first[e.content] == nil {
			first[e.content] = e
			first[e.FixCommit] = e
		}
	}
}

func drop(e, original *entry) {
	if e != nil && e.Reason == "" && keyOf(e.Dropped) != keyOf(original.Dropped) {
		e.drop(task.Duplicate, fmt.Sprintf("a copy of %s (commit %.12s), which landed at %s", original.InstanceID, original.FixCommit, original.LandedAt))
	}
}

// dropSquashes drops the new candidates that add again what a task did, whose commit has left the history.
func (j *job) dropSquashes(mined map[key]*entry) error {
	gone := map[string][]*entry{}
	for _, old := range j.kept {
		if mined[keyOf(old.Dropped)] == nil && len(old.marks) > 0 {
			gone[old.Repo] = append(gone[old.Repo], old)
		}
	}
	for _, e := range j.changes {
		if e.Reason != "" || len(gone[e.Repo]) == 0 || j.isKept(keyOf(e.Dropped)) {
			continue
		}
		change, err := j.change(e)
		if err != nil {
			return err
		}
		added := longestAdded(change.Task.Patch+change.Task.TestPatch, math.MaxInt)
		for _, old := range gone[e.Repo] {
			if !slices.ContainsFunc(old.marks, func(mark uint64) bool { return !slices.Contains(added, mark) }) {
				drop(e, old)
			}
		}
	}
	return nil
}

var lineSeed = maphash.MakeSeed()

// longestAdded hashes the longest of the lines that a patch adds. The hashes hold for one process.
func longestAdded(patch string, most int) (hashes []uint64) {
	lines := slices.DeleteFunc(slices.Collect(strings.Lines(patch)), func(line string) bool { return line[0] != '+' || strings.HasPrefix(line, "+++ ") })
	slices.SortStableFunc(lines, func(a, b string) int { return len(b) - len(a) })
	for _, line := range lines[:min(len(lines), most)] {
		hashes = append(hashes, maphash.String(lineSeed, line))
	}
	return hashes
}

// earlierParts returns the changes inside a task, which a forge had told to be one series, and now does not.
func earlierParts(old *entry, mined map[key]*entry) (parts []*entry) {
	for part := mined[keyOf(old.Dropped)]; part.BaseCommit != old.BaseCommit; parts = append(parts, part) {
		if part = mined[key{old.Repo, part.BaseCommit}]; part == nil {
			return nil
		}
	}
	return parts
}
