package pipeline

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/fixmine/fixmine/internal/config"
	"github.com/fixmine/fixmine/internal/testbed"
	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/task"
)

func day(instant string) string {
	date, _, _ := strings.Cut(instant, "T")
	return date
}

// complete fills the defaults in and spells the dates as instants, so that the
// stored settings mean the same on any later day.
func complete(s task.Settings, now time.Time) (task.Settings, error) {
	if s.Since == "" {
		return s, usage.Errorf("--since is missing; give the cutoff date, as in --since 2026-02-01 or --since 90d")
	}
	since, _, err := config.ParseDate(s.Since, now)
	if err != nil {
		return s, fmt.Errorf("--since: %w", err)
	}
	s.Since = since.Format(time.RFC3339)
	if s.Until != "" {
		_, until, err := config.ParseDate(s.Until, now)
		if err != nil {
			return s, fmt.Errorf("--until: %w", err)
		}
		if until.Before(since) {
			return s, usage.Errorf("--until %s is before --since %s; swap them", s.Until, day(s.Since))
		}
		s.Until = until.Format(time.RFC3339)
	}
	s.Recipe.Paths = slices.Clone(s.Recipe.Paths)
	for i, dir := range s.Recipe.Paths {
		if s.Recipe.Paths[i] = path.Clean(dir); !fs.ValidPath(s.Recipe.Paths[i]) {
			return s, usage.Errorf("--path %s is not inside the repository; give a folder from its root, as in services/api", dir)
		}
	}
	s.Limit = max(s.Limit, 0)
	s.Repeats = max(s.Repeats, 1)
	s.Rules = task.Rules
	s.TimeoutSeconds = cmp.Or(s.TimeoutSeconds, testbed.DefaultTimeout.Seconds())
	s.InstallTimeoutSeconds = cmp.Or(s.InstallTimeoutSeconds, testbed.DefaultInstallTimeout.Seconds())
	return s, nil
}
