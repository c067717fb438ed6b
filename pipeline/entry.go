package pipeline

import (
	"cmp"
	"crypto/sha256"
	"io"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/task"
)

// entry is the little of a change that stays in memory. Its Reason is empty for a candidate or a task.
type entry struct {
	task.Dropped
	kind, createdAt, statementSource string
	// content is the same for copies of a change, and files are its fix's.
	content string
	files   []string
	// marks are some of the lines that an exported task adds, hashed.
	marks []uint64
	// manifests and original are as in [task.Change].
	manifests, original  string
	unanswered, reverted bool
	// namesake is the exported task that has the id which mining gave it.
	namesake *entry
	// reviewed marks an exported task whose row shows a review.
	reviewed bool
	// twin is the candidate that mining now finds for an exported task, and again the change to judge in its place.
	twin, again *entry
	// place is a mined change's in the store, and whole is a change that the store lacks.
	place int
	whole *task.Change
	// shelved is one more than the index of the dataset that has the task, and zero for a mined change.
	shelved int
}

// key names a change whatever its id.
type key struct{ repo, fix string }

func keyOf(d task.Dropped) key { return key{d.Repo, d.FixCommit} }

func newEntry(c task.Change) *entry {
	t := c.Task
	e := &entry{
		Dropped: c.Drop(c.Reason, c.Detail), kind: t.Kind, createdAt: t.CreatedAt, statementSource: t.StatementSource,
		manifests: c.Manifests, original: c.Original, unanswered: c.Unanswered, reverted: t.Has(task.FlagReverted),
	}
	if t.Patch == "" {
		return e
	}
	hash := sha256.New()
	for line := range strings.Lines(t.Patch + t.TestPatch) {
		if !strings.HasPrefix(line, " ") && !strings.HasPrefix(line, "@@") && !strings.HasPrefix(line, "index ") {
			_, _ = io.WriteString(hash, line) // A hash takes all.
		}
	}
	for line := range strings.Lines(t.Patch) {
		if strings.HasPrefix(line, "diff --git ") {
			e.files = append(e.files, strings.Clone(line))
		}
	}
	e.content = string(hash.Sum(nil))
	return e
}

func (e *entry) drop(reason task.Reason, detail string) {
	e.Reason = reason
	e.Detail = detail
}

func (e *entry) summary() task.Task {
	return task.Task{
		Repo: e.Repo, InstanceID: e.InstanceID, BaseCommit: e.BaseCommit, FixCommit: e.FixCommit,
		CreatedAt: e.createdAt, LandedAt: e.LandedAt, Kind: e.kind, StatementSource: e.statementSource,
	}
}

func byLanding(a, b task.Dropped) int {
	return cmp.Or(cmp.Compare(a.LandedAt, b.LandedAt), cmp.Compare(a.InstanceID, b.InstanceID))
}

// byPromise puts the likeliest to make a task first: fixes before features, and the newer before the older.
func byPromise(a, b *entry) int {
	rank := func(e *entry) int {
		return slices.Index([]string{task.KindFix, task.KindFeature, task.KindOther}, e.kind)
	}
	return cmp.Or(rank(a)-rank(b), cmp.Compare(b.LandedAt, a.LandedAt), cmp.Compare(a.FixCommit, b.FixCommit))
}
