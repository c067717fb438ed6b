package pipeline

import (
	"context"
	"fmt"
	"slices"

	"github.com/fixmine/fixmine/internal/config"
	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/dataset/runs"
	"github.com/fixmine/fixmine/internal/dataset/shard"
	"github.com/fixmine/fixmine/internal/dataset/store"
	"github.com/fixmine/fixmine/internal/disk"
	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/task"
)

// MergeOptions configure [Merge].
type MergeOptions struct {
	// Dir is the dataset's directory: the one that the shards began from, or a new one.
	Dir string
	// Shards are the directories of all shards of one piece of work, in any order. They are only read.
	Shards []string
	// Progress and Warn may be nil.
	Progress func(task.Progress)
	Warn     func(string)
}

// Merge joins shards into what one machine would have made. It needs no source repository.
// It writes nothing if a shard is missing, unfinished or of other work, and a second call changes nothing.
func Merge(ctx context.Context, opts MergeOptions) (_ *Result, err error) {
	dir := &directory{path: opts.Dir}
	defer dir.close(&err)
	shards, err := shard.ReadSet(opts.Shards)
	if err != nil {
		return nil, err
	}
	if err := checkMergeTarget(dir, shards); err != nil {
		return nil, err
	}
	if shards.First.Stage == store.StageRun { // This comes first, since it refuses runs with different harnesses.
		if err := runs.Merge(ctx, dir.path, shards.First.Run, shards.Dirs); err != nil {
			return nil, err
		}
	}
	if err := dir.takeLock(); err != nil {
		return nil, err
	}
	isNew := !dataset.Is(dir.path)
	if err := shards.CopyState(dir.path, isNew); err != nil {
		return nil, err
	}
	var result *Result
	if shards.First.Stage == store.StageValidate {
		result, err = mergeCandidates(ctx, dir, shards, Options{Progress: opts.Progress, Warn: opts.Warn})
	} else {
		result, err = mergeTasks(ctx, dir, shards, opts.Warn)
	}
	if err != nil {
		return nil, err
	}
	if err := shards.RecordMerge(dir.path, isNew); err != nil {
		return nil, err
	}
	result.Merged = shards.First.What()
	return result, nil
}

// mergeCandidates exports the tasks that the shards of a validation have proved.
func mergeCandidates(ctx context.Context, dir *directory, shards shard.Set, opts Options) (*Result, error) {
	mined, err := dir.readMined()
	if err != nil {
		return nil, err
	}
	manifest, err := dir.store().Manifest()
	if err != nil {
		return nil, err
	}
	if manifest.Settings.Since != "" {
		each := slices.Clone(mined.Settings.Each())
		for i, s := range each { // Each window keeps its start, as in a build on this directory.
			if before := manifest.Settings.For(s.Repo); before.Repo == s.Repo {
				each[i].Since = min(s.Since, before.Since)
			}
		}
		if err := dir.saveSettings(mined, each, false); err != nil {
			return nil, err
		}
	}
	return exportStored(ctx, dir, mined, shards, opts)
}

// mergeTasks ends the merge of a vetting or a run, which add no task.
func mergeTasks(ctx context.Context, dir *directory, shards shard.Set, warn func(string)) (*Result, error) {
	if !dataset.Is(dir.path) {
		if err := dataset.Clone(shards.Dirs[0], dir.path); err != nil {
			return nil, err
		}
	}
	if shards.First.Stage == store.StageVet {
		if err := applyVetting(ctx, dir.path, warn); err != nil {
			return nil, err
		}
	}
	mined, err := dir.withoutChanges()
	if err != nil {
		return nil, err
	}
	return tallyStored(ctx, dir, mined)
}

// checkMergeTarget refuses a directory that would lose something.
func checkMergeTarget(dir *directory, shards shard.Set) error {
	digest, _, err := shard.DigestDataset(dir.path)
	if err != nil {
		return err
	}
	if err := dataset.CheckWritable(dir.path); err != nil {
		return err
	}
	if _, err := readEdits(dir.path, func(string) bool { return true }, nil); err != nil || digest == "" {
		return err
	}
	if slices.ContainsFunc(shards.Dirs, func(other string) bool { return disk.SameFile(other, dir.path) }) {
		return usage.Errorf("%s is one of the shards; name the directory to merge into first, and then the shards", dir.path)
	}
	held, err := dir.store().Manifest()
	if err != nil {
		return err
	}
	next, err := store.At(shards.Dirs[0]).Manifest()
	if err != nil {
		return err
	}
	var names []string
	for _, s := range next.Settings.Each() {
		names = append(names, s.Repo)
	}
	if err := (stored{dir: dir.path, settings: held.Settings}).checkRelated(names); err != nil {
		return err
	}
	state, err := dir.store().KnownState()
	if err != nil {
		return err
	}
	lastMerge, err := dir.store().Shard().LastMerge()
	switch {
	case err != nil:
		return err
	case shards.First.Stage == store.StageRun: // Trials fit any revision.
		return nil
	case digest == shards.First.Base || lastMerge == shards.First.Plan+digest:
		return nil
	case shards.First.Base == "" && !state.Live:
		return checkNothingUnset(dir.path, held.Settings, next.Settings)
	}
	return fmt.Errorf("%s is not the dataset that the shards began from, or has changed since; "+
		"run their commands on it again, which keeps their results, or merge into a new directory", dir.path)
}

// checkNothingUnset refuses shards that began from no dataset, and so lack a setting that this one has stored.
func checkNothingUnset(dir string, held, next task.Settings) error {
	for _, stored := range held.Each() {
		given := next.For(stored.Repo)
		stored.Until = given.Until
		stored.URL = given.URL
		stored.OutdatedTests = given.OutdatedTests
		lacksWriter := held.Writer != "" && next.Writer == ""
		if lacksWriter || given.Repo != stored.Repo || digestSettings(config.Overlay(stored, given)) != digestSettings(given) {
			return fmt.Errorf("the shards were built without settings that %s has stored for %s; "+
				"build them with those of its manifest, "+
				"or with `fixmine refresh %[1]s --shard I/N`, or merge into a new directory", dir, stored.Repo)
		}
	}
	return nil
}
