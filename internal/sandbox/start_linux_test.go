package sandbox_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/fixmine/fixmine/internal/sandbox"
	"github.com/fixmine/fixmine/internal/testutil/sandboxtest"
)

// BenchmarkRun starts and ends a sandbox with a scratch mount of 50,000 files.
func BenchmarkRun(b *testing.B) {
	s := sandboxtest.Open(b)
	tree := b.TempDir()
	for i := range 50_000 {
		if err := os.WriteFile(fmt.Sprintf("%s/%d", tree, i), nil, 0o644); err != nil {
			b.Fatal(err)
		}
	}
	spec := sandbox.Spec{Argv: []string{"true"}, Mounts: []sandbox.Mount{{Source: tree, Target: "/testbed", Access: sandbox.Scratch}}}
	for b.Loop() {
		if _, err := s.Run(b.Context(), spec); err != nil {
			b.Fatal(err)
		}
	}
}
