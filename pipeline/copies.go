package pipeline

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"math"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/setup"
	"github.com/fixmine/fixmine/task"
)

// dropCopies finds the duplicates that mining one history cannot: those in a fork or a
// mirror, and those of an exported task that stays, which is always the original.
func dropCopies(changes, kept []*entry, mined map[key]*entry) {
	type authored struct{ repo, createdAt string }
	first := map[string]*entry{}         // It is keyed both by content and by commit.
	rewritten := map[authored][]*entry{} // These are the tasks whose commits have left the history.
	isGone := func(old *entry) bool { return old.data != nil && mined[old.key()] == nil }
	for _, old := range slices.Backward(kept) {
		first[old.content] = old
		first[old.FixCommit] = old
		now := mined[old.key()]
		if now == nil {
			when := authored{old.Repo, old.createdAt}
			rewritten[when] = append(rewritten[when], old)
			continue
		}
		dropAsCopy(mined[key{old.Repo, now.original}], old)
		for _, part := range earlierParts(old, mined) {
			dropAsCopy(part, old)
		}
	}
	oldestFirst := func(a, b *entry) int { return cmp.Compare(a.LandedAt, b.LandedAt) }
	for _, e := range slices.SortedStableFunc(slices.Values(changes), oldestFirst) {
		// Within one history the miner has already decided, since a change may return after a revert.
		for _, same := range []*entry{first[e.FixCommit], first[e.content]} {
			if same != nil && (same.Repo != e.Repo || isGone(same)) {
				dropAsCopy(e, same)
			}
		}
		// An amended or rebased commit keeps its author's date, or its pull request's number.
		sameDate := rewritten[authored{e.Repo, e.createdAt}]
		for _, old := range append(slices.Clip(sameDate), e.namesake) {
			if old != nil && first[old.FixCommit] == old && isGone(old) && slices.ContainsFunc(old.files, e.touches) {
				dropAsCopy(e, old)
			}
		}
		if e.Reason == "" && first[e.content] == nil {
			first[e.content] = e
			first[e.FixCommit] = e
		}
	}
}

// dropAsCopy does nothing unless e is a candidate.
func dropAsCopy(e, original *entry) {
	if e != nil && e.Reason == "" && e.key() != original.key() {
		e.drop(task.Duplicate, fmt.Sprintf("a copy of %s (commit %.12s), which landed at %s",
			original.InstanceID, original.FixCommit, original.LandedAt))
	}
}

// earlierParts returns the changes inside a task that a forge once reported as one series, and now does not.
func earlierParts(old *entry, mined map[key]*entry) []*entry {
	var parts []*entry
	for part := mined[old.key()]; part.BaseCommit != old.BaseCommit; {
		part = mined[key{old.Repo, part.BaseCommit}]
		if part == nil {
			return nil
		}
		parts = append(parts, part)
	}
	return parts
}

// dropSquashes drops the candidates that add the same lines as a task whose commit has left the history.
func dropSquashes(changes, kept []*entry, mined map[key]*entry, read func(*entry) (task.Change, error)) error {
	gone := map[string][]*entry{}
	for _, old := range kept {
		if mined[old.key()] == nil && len(old.addedLines) > 0 {
			gone[old.Repo] = append(gone[old.Repo], old)
		}
	}
	for _, e := range changes {
		if e.Reason != "" || len(gone[e.Repo]) == 0 {
			continue
		}
		change, err := read(e)
		if err != nil {
			return err
		}
		added := longestAdded(change.Task.Patch+change.Task.TestPatch, math.MaxInt)
		for _, old := range gone[e.Repo] {
			if len(setup.Without(old.addedLines, added)) == 0 {
				dropAsCopy(e, old)
			}
		}
	}
	return nil
}

var lineSeed = maphash.MakeSeed()

// longestAdded hashes the longest of the lines that a patch adds. The hashes are valid only in this process.
func longestAdded(patch string, most int) []uint64 {
	var lines []string
	for line := range strings.Lines(patch) {
		if line[0] == '+' && !strings.HasPrefix(line, "+++ ") {
			lines = append(lines, line)
		}
	}
	slices.SortStableFunc(lines, func(a, b string) int { return len(b) - len(a) })
	var hashes []uint64
	for _, line := range lines[:min(len(lines), most)] {
		hashes = append(hashes, maphash.String(lineSeed, line))
	}
	return hashes
}
