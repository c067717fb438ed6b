package pipeline

import (
	"strings"

	"github.com/fixmine/fixmine/internal/dataset"
)

// keepIDs gives each exported task the id that it has. Mining can give another
// once a forge tells the pull request's number, or no longer can.
func (j *job) keepIDs() {
	if !dataset.Is(j.Dir) {
		return
	}
	byFix, taken := map[string]string{}, map[string]bool{}
	for t, err := range Tasks(j.Dir) {
		if err == nil { // The export mends a damaged file.
			byFix[t.FixCommit], taken[t.InstanceID] = t.InstanceID, true
		}
	}
	for i := range j.changes {
		t := &j.changes[i].Task
		if id, exported := byFix[t.FixCommit]; exported {
			t.InstanceID = id
		} else if taken[t.InstanceID] {
			t.InstanceID = t.InstanceID[:strings.LastIndex(t.InstanceID, "-")+1] + t.FixCommit[:12]
		}
	}
}
