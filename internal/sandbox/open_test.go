package sandbox

import (
	"strings"
	"testing"

	"github.com/fixmine/fixmine/internal/usage"
)

func TestOpenSaysWhatToDo(t *testing.T) {
	if _, err := Open(t.Context(), "none", nil); !usage.Is(err) || !strings.Contains(err.Error(), "docker or podman") {
		t.Error(err)
	}
	t.Setenv("PATH", t.TempDir())
	t.Setenv("FIXMINE_CACHE", t.TempDir())
	if _, err := Open(t.Context(), "docker", nil); err == nil || !strings.Contains(err.Error(), "install and start it") {
		t.Error(err)
	}
}
