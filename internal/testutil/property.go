package testutil

import (
	"flag"
	"strconv"
	"testing"

	"pgregory.net/rapid"
)

// CheckProperty is [rapid.Check] with a fixed seed and that many cases, unless
// -rapid.seed or -rapid.checks say otherwise. Its tests must not be parallel.
func CheckProperty(t *testing.T, cases int, property func(*rapid.T)) {
	t.Helper()
	defaults := map[string]string{"rapid.seed": "1", "rapid.checks": strconv.Itoa(cases), "rapid.nofailfile": "true"}
	for name, value := range defaults {
		if f := flag.Lookup(name); f.Value.String() == f.DefValue {
			if err := f.Value.Set(value); err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { _ = f.Value.Set(f.DefValue) })
		}
	}
	rapid.Check(t, property)
}
