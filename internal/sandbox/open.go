package sandbox

import (
	"context"

	"github.com/fixmine/fixmine/internal/usage"
)

// Open returns the back end of that name, having checked that it works here.
// The empty name is "auto".
func Open(ctx context.Context, name string) (Sandbox, error) {
	switch name {
	case "", "auto", "builtin":
		return openBuiltin(ctx)
	case "docker", "podman":
		return nil, usage.Errorf("this version has no %s sandbox; use auto or builtin", name)
	}
	return nil, usage.Errorf("unknown sandbox %q; use auto or builtin", name)
}

// Describe says in a few "topic: fact" lines how s works on this machine.
func Describe(s Sandbox) []string {
	if d, ok := s.(interface{ describe() []string }); ok {
		return d.describe()
	}
	return nil
}
