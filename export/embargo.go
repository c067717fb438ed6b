package export

import (
	"fmt"
	"regexp"
	"time"

	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/task"
)

// copied finds the original in the detail of a duplicate.
var copied = regexp.MustCompile(`\(commit ([0-9a-f]{12})\)`)

// embargoed returns the fixes' commits of the changes that landed in the last days. A
// change that copies one of them, or is built on one, holds it, and so is among them whatever its date.
func embargoed(d *dataset.Dataset, now time.Time, days int) (map[string]bool, error) {
	held := map[string]bool{}
	builtOn := map[string][]string{}
	copies := map[string][]string{}
	if days == 0 {
		return held, nil
	}
	edge := now.UTC().AddDate(0, 0, -days).Format(time.RFC3339)
	var recent []string
	note := func(base, fix, landed string) {
		if builtOn[base] = append(builtOn[base], fix); landed > edge {
			recent = append(recent, fix)
		}
	}
	for _, dropped := range d.Manifest.Dropped {
		note(dropped.BaseCommit, dropped.FixCommit, dropped.LandedAt)
		if original := copied.FindStringSubmatch(dropped.Detail); dropped.Reason == task.Duplicate && original != nil {
			copies[original[1]] = append(copies[original[1]], dropped.FixCommit)
		}
	}
	for t, err := range d.Tasks() {
		if note(t.BaseCommit, t.FixCommit, t.LandedAt); err != nil {
			return nil, err
		}
	}
	for ; len(recent) > 0; recent = recent[1:] {
		if fix := recent[0]; !held[fix] {
			held[fix] = true
			recent = append(append(recent, builtOn[fix]...), copies[fmt.Sprintf("%.12s", fix)]...)
		}
	}
	return held, nil
}
