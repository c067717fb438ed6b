package pipeline

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/fixmine/fixmine/internal/testutil"
)

func TestSharesAreWholeAndEven(t *testing.T) {
	testutil.CheckProperty(t, 500, func(t *rapid.T) {
		var pieces []piece
		var ids []string
		for i, group := range rapid.SliceOfN(rapid.IntRange(0, 6), 0, 80).Draw(t, "groups") {
			pieces = append(pieces, piece{fmt.Sprintf("%02d", i), fmt.Sprint(group)})
			ids = append(ids, fmt.Sprintf("%02d", i))
		}
		count := rapid.IntRange(1, 9).Draw(t, "count")
		shares := assign(pieces, count)
		even := (len(pieces) + count - 1) / count
		if !slices.Equal(ids, slices.Sorted(slices.Values(slices.Concat(shares...)))) || slices.ContainsFunc(shares, func(share []string) bool { return len(share) > even+even/5 }) {
			t.Fatal(shares)
		}
	})
}

func TestAnEnvironmentStaysTogether(t *testing.T) {
	var pieces []piece
	for i, group := range "abcababcabab" {
		pieces = append(pieces, piece{fmt.Sprintf("%c%d", group, i), string(group)})
	}
	if got := fmt.Sprint(assign(pieces, 2)); got != "[[a0 a3 a5 a8 a10 c2 c7] [b1 b4 b6 b9 b11]]" {
		t.Error(got)
	}
}
