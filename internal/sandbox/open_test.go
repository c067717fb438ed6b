package sandbox

import (
	"strings"
	"testing"

	"github.com/fixmine/fixmine/internal/usage"
)

func TestOpenRefusesOtherNames(t *testing.T) {
	for name, want := range map[string]string{"docker": "no docker sandbox", "podman": "no podman sandbox", "none": "auto or builtin"} {
		if _, err := Open(t.Context(), name); !usage.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want a usage error with %q", name, err, want)
		}
	}
}
