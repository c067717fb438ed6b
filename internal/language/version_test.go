package language

import "testing"

func TestCompareVersions(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want int
	}{
		{"1.9", "1.10", -1},
		{"go1.24", "v1.24.0", 0},
		{"3.12.1rc1", "3.12", 1},
		{"none", "0", 0},
	} {
		if CompareVersions(c.a, c.b) != c.want || CompareVersions(c.b, c.a) != -c.want {
			t.Errorf("%s against %s: want %d", c.a, c.b, c.want)
		}
	}
	if Major("v22.1") != 22 || Major("latest") != 0 {
		t.Error("wrong major version")
	}
}

func TestPreferGoesByTheRulesFirst(t *testing.T) {
	above := func(limit int) func(int) bool { return func(n int) bool { return n > limit } }
	if got, ok := Prefer([]int{1, 5, 7}, above(9), above(4), above(0)); !ok || got != 5 {
		t.Errorf("got %d, %v", got, ok)
	}
	if _, ok := Prefer([]int{1}, above(9)); ok {
		t.Error("an option that no rule accepts is chosen")
	}
}
