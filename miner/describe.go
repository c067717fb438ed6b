package miner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/fixmine/fixmine/internal/language/layout"
	"github.com/fixmine/fixmine/miner/internal/license"
	"github.com/fixmine/fixmine/miner/internal/message"
	"github.com/fixmine/fixmine/task"
)

// describe makes the record of each change.
func (p *past) describe(ctx context.Context, templates *templates, rules rules, trackers *trackers, changes []*change) ([]task.Change, error) {
	licenses := license.NewFinder(templates.objects)
	records := make([]task.Change, len(changes))
	for i, c := range changes {
		r := &records[i]
		r.Subject = c.Title()
		r.Task = task.Task{
			Repo: rules.Repo, InstanceID: c.id(rules.Repo), BaseCommit: c.diff.Base, FixCommit: c.Fix.ID,
			CreatedAt: c.began().Format(time.RFC3339), LandedAt: c.Landed().Format(time.RFC3339),
			Kind: cmp.Or(message.KindOfLabels(c.labels()), message.Kind(c.Messages())),
		}
		if r.Reason, r.Detail = rules.judge(c, r.Task.Kind); r.Reason == task.Duplicate {
			r.Original = c.original.Fix.ID
		}
		if r.Reason != "" {
			continue
		}
		r.TestFiles, r.Task.TestPatch = c.patch(layout.Test)
		r.FixFiles, r.Task.Patch = c.patch(layout.Source, layout.Other)
		r.Task.EnvironmentSetupCommit = c.Base.ID
		r.Task.Version = p.versions.At(c.Base)
		r.Task.Flags = c.flags()
		r.Task.Difficulty = c.difficulty()
		if trailer := message.AgentTrailer(c.Messages()); trailer != "" {
			r.Task.SetEvidence([]task.Evidence{{Flag: task.FlagAICoauthored, Text: trailer, Why: "a commit names a coding agent as an author"}})
		}
		err := draft{c, r, trackers, templates}.write(ctx)
		if err != nil {
			return nil, err
		}
		c.diff.Forget() // The record has the patches now.
		r.Unanswered = trackers.failed && (c.unanswered || slices.Contains(r.Task.Flags, task.FlagImageMissing))
		if r.Manifests, err = manifests(templates.objects, c.Fix.ID); err == nil {
			r.Task.License, err = licenses.At(c.Base.ID)
		}
		if err != nil {
			return nil, orInterrupted(ctx, err)
		}
	}
	return records, nil
}

func (c *change) id(repo string) string {
	suffix := c.Fix.ID[:12]
	if c.ownsNumber {
		suffix = strconv.Itoa(c.PullRequest)
	}
	return fmt.Sprintf("%s-%s", strings.Replace(repo, "/", "__", 1), suffix)
}

// patch returns the sorted paths and the patch of the files with those roles.
func (c *change) patch(roles ...layout.Role) (paths []string, patch string) {
	var text strings.Builder
	for f := range c.files(roles...) {
		paths = append(paths, strings.ToValidUTF8(f.Path, "\uFFFD"))
		text.WriteString(f.Patch)
	}
	slices.Sort(paths)
	return paths, text.String()
}

func (c *change) flags() []string {
	var flags []string
	if c.Squashed() && (c.request == nil || c.request.Undated || c.FromFork) {
		flags = append(flags, task.FlagDateUnverified)
	}
	if len(c.revertedBy) > 0 {
		flags = append(flags, task.FlagReverted)
	}
	return flags
}

// difficulty is a class of size: how hard a fix is to find, history cannot say.
func (c *change) difficulty() string {
	files := 0
	lines := 0
	for f := range c.files(layout.Source) {
		files++
		for range f.Edits() {
			lines++
		}
	}
	switch {
	case files == 1 && lines <= 20:
		return "small"
	case files <= 4 && lines <= 150:
		return "medium"
	}
	return "large"
}
