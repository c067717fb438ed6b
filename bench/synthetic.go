package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fixmine/fixmine/export"
	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/dataset/seal"
	"github.com/fixmine/fixmine/internal/dataset/store"
	"github.com/fixmine/fixmine/internal/demo"
	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/internal/pool"
	"github.com/fixmine/fixmine/task"
)

const (
	tasksOfARepo = 1000
	passToPass   = 500
	shardCount   = 4
)

// synthetic is the result of validating many made-up changes, over a year. Their bases are the demo's commits.
type synthetic struct {
	tasks     int
	state     store.State
	bases     []string
	snapshots []*seal.Snapshot
}

func newSynthetic(ctx context.Context, tasks int) (*synthetic, error) {
	path, err := demo.Repository(ctx)
	if err != nil {
		return nil, err
	}
	repo, err := git.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	commits, err := repo.Output(ctx, nil, "rev-list", "HEAD")
	if err != nil {
		return nil, err
	}
	s := &synthetic{tasks: tasks, bases: strings.Fields(string(commits))}
	for _, base := range s.bases {
		snapshot, err := seal.Capture(ctx, repo, base, base)
		if err != nil {
			return nil, err
		}
		s.snapshots = append(s.snapshots, snapshot)
	}
	s.state = store.State{Settings: task.Settings{Since: "2026-01-01T00:00:00Z"}, Sources: map[string]store.Source{}}
	for i := range s.repos() {
		name := s.change(i).Task.Repo
		settings := task.Settings{Repo: name, Since: s.state.Settings.Since, Repeats: 1}
		s.state.Settings.Repositories = append(s.state.Settings.Repositories, settings)
		s.state.Sources[name] = store.Source{Location: path, Path: path}
	}
	return s, err
}

func (s *synthetic) repos() int { return (s.tasks + tasksOfARepo - 1) / tasksOfARepo }

// shardOf gives each shard a part of each repository's month, so that a merge packs all snapshots anew.
func (s *synthetic) shardOf(i int) int { return i / s.repos() % shardCount }

func (s *synthetic) change(i int) task.Change {
	gap := 364 * 24 * time.Hour / time.Duration(s.tasks)
	landed := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(i) * gap).Format(time.RFC3339)
	fix := fmt.Sprintf("%.20x", sha256.Sum256(fmt.Append(nil, i)))
	patch := func(name, line string) string {
		added := strings.Repeat("+\t"+line+"\n", 20)
		return fmt.Sprintf("diff --git a/%s b/%[1]s\n--- a/%[1]s\n+++ b/%[1]s\n@@ -1 +1,21 @@\n package a\n%s", name, added)
	}
	return task.Change{Subject: "Fix a total", Task: task.Task{
		Repo: fmt.Sprintf("made/up%d", i%s.repos()), InstanceID: fmt.Sprintf("made__up%d-%d", i%s.repos(), i),
		BaseCommit: s.bases[i%len(s.bases)], FixCommit: fix,
		Patch:            patch("a.go", fmt.Sprintf("total += amount * %d", i)),
		TestPatch:        patch("a_test.go", fmt.Sprintf("check(t, Total(), %d)", i)),
		ProblemStatement: strings.Repeat("The total of an invoice is wrong where it has a credit. ", 10) + fix,
		StatementSource:  task.SourceIssue, CreatedAt: landed, LandedAt: landed, Kind: task.KindFix,
	}}
}

// verdict's names differ from task to task, as they would not in a real suite: that is the harder case.
func (s *synthetic) verdict(i int) task.Verdict {
	v := task.Verdict{FailToPass: []string{"example.com/made/up::TestTotal"}, Environment: task.Environment{Language: "go"}}
	for k := range passToPass {
		v.PassToPass = append(v.PassToPass, fmt.Sprintf("example.com/made/up/part%02d::TestCase%03d/of_%d", k/20, k, i))
	}
	return v
}

// writeShards returns their directories.
func (s *synthetic) writeShards(ctx context.Context, scratch string) (dirs []string, _ error) {
	donor := filepath.Join(scratch, "donor")
	if err := s.writeDonor(ctx, donor); err != nil {
		return nil, err
	}
	for shard := range shardCount {
		dirs = append(dirs, filepath.Join(scratch, fmt.Sprint("shard", shard)))
	}
	return dirs, pool.Each(ctx, shardCount, slices.Values(dirs), func(ctx context.Context, dir string) error {
		return s.writeShard(ctx, dir, donor, slices.Index(dirs, dir))
	})
}

// writeDonor makes snapshots for export to take over, since the fixes' commits do not exist.
func (s *synthetic) writeDonor(ctx context.Context, dir string) (err error) {
	shelves := map[dataset.Shelf][]dataset.Entry{}
	for i := range s.tasks {
		t := s.change(i).Task
		shelf, _ := dataset.ShelfOf(t)
		record := s.snapshots[slices.Index(s.bases, t.BaseCommit)].Record()
		shelves[shelf] = append(shelves[shelf], dataset.Entry{BaseCommit: t.BaseCommit, FixCommit: t.FixCommit, Record: record})
	}
	var pack strings.Builder
	if err := seal.WritePack(ctx, &pack, s.snapshots); err != nil {
		return err
	}
	writePack := func(w io.Writer) error {
		_, err := io.WriteString(w, pack.String())
		return err
	}
	update, err := dataset.Begin(dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, update.Close()) }()
	for shelf, entries := range shelves {
		if err := update.PutIndex(shelf, entries); err != nil {
			return err
		}
		if err := update.Put(shelf.PackName(), writePack); err != nil {
			return err
		}
	}
	return update.Commit(dataset.Manifest{})
}

func (s *synthetic) writeShard(ctx context.Context, dir, donor string, shard int) error {
	share := store.Share{Stage: store.StageValidate, Index: shard + 1, Count: shardCount, Plan: "synthetic"}
	tasks := func(yield func(task.Task, error) bool) {
		for i := range s.tasks {
			if s.shardOf(i) != shard {
				continue
			}
			change := s.change(i)
			verdict := s.verdict(i)
			share.IDs = append(share.IDs, change.Task.InstanceID)
			err := store.At(dir).Verdicts().Save(change, s.state.Settings.For(change.Task.Repo), verdict, []byte("ok\n"))
			if !yield(verdict.Complete(change.Task), err) {
				return
			}
		}
	}
	err := export.Write(ctx, export.Options{Dir: dir, Settings: s.state.Settings, Donors: []string{donor}, Tasks: tasks})
	if err != nil {
		return err
	}
	err = store.At(dir).SaveMined(s.state, func(yield func(task.Change, error) bool) {
		for i := range s.tasks {
			if !yield(s.change(i), nil) {
				return
			}
		}
	})
	if err != nil {
		return err
	}
	return store.At(dir).Shard().Finish(share)
}
