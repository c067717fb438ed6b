package shard

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/dataset/store"
	"github.com/fixmine/fixmine/internal/testutil"
	"github.com/fixmine/fixmine/task"
)

func TestSharesAreWholeAndEven(t *testing.T) {
	testutil.CheckProperty(t, 100, func(t *rapid.T) {
		var items []Item
		var ids []string
		for i, group := range rapid.SliceOfN(rapid.IntRange(0, 6), 0, 80).Draw(t, "groups") {
			items = append(items, Item{fmt.Sprintf("%02d", i), fmt.Sprint(group)})
			ids = append(ids, fmt.Sprintf("%02d", i))
		}
		count := rapid.IntRange(1, 9).Draw(t, "count")
		shares := assign(items, count)
		even := (len(items) + count - 1) / count
		assigned := slices.Sorted(slices.Values(slices.Concat(shares...)))
		isTooLarge := func(share []string) bool { return len(share) > even+even/5 }
		if !slices.Equal(ids, assigned) || slices.ContainsFunc(shares, isTooLarge) {
			t.Fatal(shares)
		}
	})
}

func TestAnEnvironmentStaysTogether(t *testing.T) {
	var items []Item
	for i, group := range "abcababcabab" {
		items = append(items, Item{fmt.Sprintf("%c%d", group, i), string(group)})
	}
	if got := fmt.Sprint(assign(items, 2)); got != "[[a0 a3 a5 a8 a10 c2 c7] [b1 b4 b6 b9 b11]]" {
		t.Error(got)
	}
}

func TestAShardKeepsItsShareOfTheSameWork(t *testing.T) {
	dir := t.TempDir()
	take := func(work string, ids ...string) Share {
		var items []Item
		for _, id := range ids {
			items = append(items, Item{ID: id, Group: id})
		}
		share, err := Part{Index: 2, Count: 2}.Take(dir, store.Share{Stage: store.StageValidate, Work: work}, items, false)
		if err != nil {
			t.Fatal(err)
		}
		return share
	}
	if first := take("work", "a", "b", "c"); first.Owns("a") || !first.Owns("b") || first.Owns("c") {
		t.Errorf("at first it has %v", first.record.IDs)
	}
	if again := take("work", "a", "c"); again.Owns("c") {
		t.Errorf("once b is a task it has %v", again.record.IDs)
	}
	if other := take("other work", "a", "c"); !other.Owns("c") {
		t.Errorf("of other work it has %v", other.record.IDs)
	}
}

func TestAShardThatDoesNotMatchIsNamed(t *testing.T) {
	save := func(record store.Share) string {
		dir := t.TempDir()
		if err := store.At(dir).Shard().Save(record); err != nil {
			t.Fatal(err)
		}
		return dir
	}
	first := save(store.Share{Stage: store.StageValidate, Index: 1, Count: 2, Plan: "p", Failed: []string{"a/b"}})
	for want, second := range map[string]store.Share{
		"(shard 2/2) is not finished":    {Stage: store.StageValidate, Index: 2, Count: 2, Plan: "p"},
		"(shard 1/2) could not mine a/b": {Stage: store.StageValidate, Index: 2, Count: 2},
		"(shard 2/2) could not mine c/d": {Stage: store.StageValidate, Index: 2, Count: 2, Failed: []string{"a/b", "c/d"}},
		"is shard 2/3 of a build":        {Stage: store.StageValidate, Index: 2, Count: 3},
		"is shard 2/2 of the run x":      {Stage: store.StageRun, Run: "x", Index: 2, Count: 2},
		"is no shard":                    {Stage: store.StageValidate, Index: 3, Count: 2},
	} {
		if _, err := ReadSet([]string{first, save(second)}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestSeedingRefusesToReplaceADataset(t *testing.T) {
	const sample = "../testdata/format1"
	taken := t.TempDir()
	if err := dataset.Clone(sample, taken); err != nil {
		t.Fatal(err)
	}
	if _, err := (Part{Index: 1, Count: 1, Dir: taken}).Seed(sample); !strings.Contains(fmt.Sprint(err), "is no shard") {
		t.Errorf("over a dataset: %v", err)
	}

	own := Part{Index: 1, Count: 1, Dir: t.TempDir()}
	var got []string
	err := own.OnTasks(t.Context(), sample, store.Share{Stage: store.StageVet}, task.Filter{IDs: []string{"1", "3"}}, nil,
		func(_ string, ids []string) error {
			got = slices.Sorted(slices.Values(ids))
			return nil
		})
	if err != nil || fmt.Sprint(got) != "[acme__ruler-1 acme__ruler-3]" {
		t.Fatalf("the shard has %v, %v", got, err)
	}
	if set, err := ReadSet([]string{own.Dir}); err != nil || len(set.IDs) != 2 {
		t.Errorf("the finished shard gives %+v, %v", set, err)
	}

	empty := t.TempDir()
	if err := os.Mkdir(filepath.Join(empty, ".fixmine"), 0o755); err != nil {
		t.Fatal(err)
	}
	if _, err := own.Seed(empty); !strings.Contains(fmt.Sprint(err), "holds a shard of another dataset") {
		t.Errorf("over a shard with other tasks: %v", err)
	}
}
