// Package review keeps what people have decided about tasks, and applies it. The
// decisions are a text file in the dataset's folder, a sorted line for each task and
// reviewer, so that git can merge a team's.
package review

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/atomicfile"
	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/textfile"
	"github.com/fixmine/fixmine/internal/usage"
)

// Format is the version of a decision's line.
const Format = 1

// The verdicts.
const (
	Accept = "accept"
	Reject = "reject"
)

// Times are the ratings of how long a fix takes, the shortest first.
var Times = []string{"<15 min fix", "15 min - 1 hour", "1-4 hours", ">4 hours"}

// Decision is one reviewer's on one task. Each field but the first three may be unset.
type Decision struct {
	Format     int    `json:"format"`
	InstanceID string `json:"instance_id"`
	Reviewer   string `json:"reviewer"`
	// Time is when it was last changed, in RFC 3339 and UTC.
	Time    string `json:"time,omitempty"`
	Verdict string `json:"verdict,omitempty"`
	// Statement and Tests are ratings from 0, the best, to 3.
	Statement  *int   `json:"statement,omitempty"`
	Tests      *int   `json:"tests,omitempty"`
	Difficulty string `json:"difficulty,omitempty"`
	// Dropped are taken out of the fail-to-pass tests.
	Dropped []string `json:"dropped,omitempty"`
	Note    string   `json:"note,omitempty"`
	// Seen digests the statement and the patches that were judged.
	Seen string `json:"seen,omitempty"`
}

// Check refuses a value that no rule could use.
func (d Decision) Check() error {
	inRange := func(rating *int) bool { return rating == nil || *rating >= 0 && *rating <= 3 }
	switch {
	case d.Format > Format:
		return fmt.Errorf("it has format %d, and this fixmine reads up to %d; upgrade fixmine", d.Format, Format)
	case d.InstanceID == "" || d.Reviewer == "":
		return errors.New("a decision has an instance_id and a reviewer")
	case !slices.Contains([]string{"", Accept, Reject}, d.Verdict):
		return fmt.Errorf("the verdict is %s or %s, and not %q", Accept, Reject, d.Verdict)
	case !inRange(d.Statement) || !inRange(d.Tests):
		return errors.New("a rating is from 0 to 3")
	case d.Difficulty != "" && !slices.Contains(Times, d.Difficulty):
		return fmt.Errorf("the difficulty is one of %q", Times)
	}
	return nil
}

// Decisions are sorted by task and reviewer.
type Decisions []Decision

// Read gives none for a folder without the file. Of two lines for one task and reviewer, as a merge can leave, the later counts.
func Read(dir string) (all Decisions, _ error) {
	path := filepath.Join(dir, dataset.ReviewFile)
	text, err := textfile.ReadData(path, 256<<20)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for i, line := range bytes.Split(textfile.FromWindows(text), []byte("\n")) {
		var d Decision
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		decoder := json.NewDecoder(bytes.NewReader(line))
		decoder.DisallowUnknownFields() // Saving would lose them.
		if err = decoder.Decode(&d); err == nil && decoder.More() {
			err = errors.New("more follows the object")
		}
		if err != nil && d.Format <= Format {
			err = fmt.Errorf("%w; each line is one decision in JSON, and a merge's marks must go", err)
		} else {
			err = d.Check()
		}
		if err != nil {
			return nil, usage.Errorf("%s: line %d: %w", path, i+1, err)
		}
		all = append(all, d)
	}
	return all.sorted(), nil
}

func (all Decisions) sorted() Decisions {
	slices.SortStableFunc(all, func(a, b Decision) int {
		return cmp.Or(strings.Compare(a.InstanceID, b.InstanceID), strings.Compare(a.Reviewer, b.Reviewer), strings.Compare(b.Time, a.Time))
	})
	return slices.CompactFunc(all, func(a, b Decision) bool { return a.InstanceID == b.InstanceID && a.Reviewer == b.Reviewer })
}

// On returns the decisions on one task.
func (all Decisions) On(id string) Decisions {
	start, _ := slices.BinarySearchFunc(all, id, func(d Decision, id string) int { return strings.Compare(d.InstanceID, id) })
	end := start
	for end < len(all) && all[end].InstanceID == id {
		end++
	}
	return all[start:end:end]
}

// With returns the decisions with d in place of its reviewer's earlier one.
func (all Decisions) With(d Decision) Decisions {
	d.Format = Format
	return append(slices.DeleteFunc(slices.Clone(all), func(old Decision) bool { return old.InstanceID == d.InstanceID && old.Reviewer == d.Reviewer }), d).sorted()
}

// Write replaces the file as one step.
func (all Decisions) Write(dir string) error {
	return atomicfile.Write(filepath.Join(dir, dataset.ReviewFile), func(w io.Writer) (err error) {
		encoder := json.NewEncoder(w)
		encoder.SetEscapeHTML(false)
		for _, d := range all {
			err = cmp.Or(err, encoder.Encode(d))
		}
		return err
	})
}
