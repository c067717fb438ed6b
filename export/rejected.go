package export

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/dataset/review"
	"github.com/fixmine/fixmine/task"
)

// rejections are the changes of a master copy that reviewers have rejected, whether
// they are still tasks or have been dropped since.
type rejections []task.Dropped

func readRejections(master *dataset.Dataset, decisions review.Decisions) (rejections, error) {
	var all rejections
	for _, d := range master.Manifest.Dropped {
		if decisions.Rejects(task.Task{InstanceID: d.InstanceID}) {
			all = append(all, d)
		}
	}
	for t, err := range master.Tasks() {
		if err != nil {
			return nil, err
		}
		if decisions.Rejects(t) {
			all = append(all, task.Dropped{Repo: t.Repo, InstanceID: t.InstanceID, FixCommit: t.FixCommit, LandedAt: t.LandedAt})
		}
	}
	return all, nil
}

// hide reports whether a dropped change is a rejected one, or a copy that has its subject.
func (all rejections) hide(d task.Dropped) bool {
	original := copied.FindStringSubmatch(d.Detail)
	return slices.ContainsFunc(all, func(r task.Dropped) bool {
		isCopy := d.Reason == task.Duplicate && original != nil && strings.HasPrefix(r.FixCommit, original[1])
		return isCopy || r.InstanceID == d.InstanceID
	})
}

// warnOfSnapshots names the rejected fixes that the snapshots of later tasks give away.
func (all rejections) warnOfSnapshots(draft string, warn func(string)) error {
	if len(all) == 0 {
		return nil
	}
	d, err := dataset.Open(draft)
	if err != nil {
		return err
	}
	defer d.Close()
	newest := map[string]string{}
	for t, err := range d.Tasks() {
		if err != nil {
			return err
		}
		newest[t.Repo] = max(newest[t.Repo], t.LandedAt)
	}
	var ids []string
	for _, r := range all {
		if last, published := newest[r.Repo]; published && r.LandedAt <= last {
			ids = append(ids, r.InstanceID)
		}
	}
	if len(ids) > 0 {
		warn(fmt.Sprintf("the snapshots of later tasks hold the fix and the tests of the rejected %s, unless those "+
			"were undone; if they must stay private, publish only earlier tasks, with --embargo or --ids",
			strings.Join(ids, ", ")))
	}
	return nil
}
