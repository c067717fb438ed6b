package shard

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/fixmine/fixmine/internal/testutil"
)

func TestSharesAreWholeAndEven(t *testing.T) {
	testutil.CheckProperty(t, 500, func(t *rapid.T) {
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
