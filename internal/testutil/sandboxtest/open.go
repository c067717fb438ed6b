package sandboxtest

import (
	"context"
	"sync"
	"testing"

	"github.com/fixmine/fixmine/internal/sandbox"
	"github.com/fixmine/fixmine/internal/testutil"
)

var open = sync.OnceValues(func() (sandbox.Sandbox, error) {
	return sandbox.Open(context.Background(), "builtin", nil)
})

// Open returns the built-in sandbox, or skips the test where it cannot be had.
func Open(t testing.TB) sandbox.Sandbox {
	t.Helper()
	s, err := open()
	if err != nil {
		testutil.Lacks(t, "the built-in sandbox: "+err.Error())
	}
	return s
}
