package main

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/fixmine/fixmine/pipeline"
)

// The scale benchmark writes shards by hand, so it would rot unnoticed when their format changes.
func TestSyntheticShardsMerge(t *testing.T) {
	scratch := t.TempDir()
	t.Setenv("FIXMINE_CACHE", filepath.Join(scratch, "cache"))
	made, err := newSynthetic(t.Context(), 8)
	if err != nil {
		t.Fatal(err)
	}
	shards, err := made.writeShards(t.Context(), scratch)
	if err != nil {
		t.Fatal(err)
	}
	merged := filepath.Join(scratch, "all")
	if _, err := pipeline.Merge(t.Context(), pipeline.MergeOptions{Dir: merged, Shards: shards}); err != nil {
		t.Fatal(err)
	}
	if err := checkCount(merged, 8); err != nil {
		t.Error(err)
	}
}

func TestAFigureIsTheMedianOfItsRounds(t *testing.T) {
	var m medians
	for _, value := range []float64{30, 0.5, 2} {
		m.add("build", value)
		m.add("other", 100)
	}
	if got := m.of("build"); got != "2 (0.5 to 30)" {
		t.Errorf("got %s", got)
	}
}

func TestADatasetsSizeCountsALinkedPackInFullAndNoWorkingState(t *testing.T) {
	dir := t.TempDir()
	pack := filepath.Join(dir, "2026-03.pack")
	err := errors.Join(
		os.WriteFile(pack, make([]byte, 1000), 0o644),
		os.Link(pack, filepath.Join(t.TempDir(), "link")),
		os.Mkdir(filepath.Join(dir, ".fixmine"), 0o755),
		os.WriteFile(filepath.Join(dir, ".fixmine", "log"), make([]byte, 50), 0o644))
	if err != nil {
		t.Fatal(err)
	}
	got, err := publishedBytes(dir)
	if err != nil || got != 1000 {
		t.Errorf("got %d bytes and %v, want 1000", got, err)
	}
}
