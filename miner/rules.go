package miner

import (
	"slices"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/internal/language/layout"
	"github.com/fixmine/fixmine/internal/limits"
	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/task"
)

// rules are settings that have been checked and parsed.
type rules struct {
	task.Settings
	since, until time.Time
	layout       layout.Layout
}

func newRules(settings task.Settings) (r rules, err error) {
	r.Settings = settings
	r.Limits = limits.Complete(r.Limits)
	if r.Repo != "" && !git.ValidName(r.Repo) {
		return r, usage.Errorf("cannot use %q as the repository's name; write OWNER/NAME, in letters, digits, '.', '_' and '-'", r.Repo)
	}
	if r.since, err = parseTime("since", r.Since); err != nil {
		return r, err
	}
	if r.Until != "" {
		if r.until, err = parseTime("until", r.Until); err != nil {
			return r, err
		}
		if r.until.Before(r.since) {
			return r, usage.Errorf("the window is empty: --until %s is before --since %s; swap them", r.Until, r.Since)
		}
	}
	if !slices.Contains([]string{"", task.KindFix, task.KindFeature, task.KindOther}, r.Kind) {
		return r, usage.Errorf("there is no kind %q; choose fix, feature or other", r.Kind)
	}
	for _, glob := range r.Branches {
		if !doublestar.ValidatePattern(glob) {
			return r, usage.Errorf("cannot read the branch glob %q; write it like `lts` or `support/*`", glob)
		}
	}
	r.layout, err = layout.New(r.TestGlobs, r.SourceGlobs)
	return r, err
}

func parseTime(setting, value string) (time.Time, error) {
	t, err := time.Parse(time.RFC3339, value)
	if err != nil {
		return t, usage.Errorf("cannot read %q as the window's %s time; write it like 2026-02-01T00:00:00Z", value, setting)
	}
	return t.UTC(), nil
}

func (r rules) inWindow(t time.Time) bool {
	return !t.Before(r.since) && (r.Until == "" || !t.After(r.until))
}
