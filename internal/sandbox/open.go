package sandbox

import (
	"context"
	"errors"
	"fmt"

	"github.com/fixmine/fixmine/internal/usage"
)

// Open returns the back end of that name, after checking that it works here. The empty name
// means "auto", which calls warn if it has to fall back on a container engine.
func Open(ctx context.Context, name string, warn func(string)) (Sandbox, error) {
	switch name {
	case "builtin":
		return openBuiltin(ctx)
	case "docker", "podman":
		return openContainers(ctx, name)
	case "", "auto":
		box, refusal := openBuiltin(ctx)
		if refusal == nil || ctx.Err() != nil {
			return box, refusal
		}
		engine, err := OpenEngine(ctx)
		if err != nil {
			return nil, fmt.Errorf("%w; or start Docker or Podman", refusal)
		}
		if warn != nil {
			warn(fmt.Sprintf("using %s, since the built-in sandbox does not work here: %v", engine.Name(), refusal))
		}
		return engine, nil
	}
	return nil, usage.Errorf("unknown sandbox %q; use auto, builtin, docker or podman", name)
}

// OpenEngine returns the first container engine that works.
func OpenEngine(ctx context.Context) (Engine, error) {
	var errs []error
	for _, name := range []string{"docker", "podman"} {
		engine, err := openContainers(ctx, name)
		if err == nil {
			return engine, nil
		}
		errs = append(errs, err)
	}
	return nil, errors.Join(errs...)
}

const installsReach = "installs reach: public addresses, your registries and `install_hosts`, through a proxy of fixmine's"

// Describe says in a few "topic: fact" lines how s works on this machine.
func Describe(s Sandbox) []string {
	if d, ok := s.(interface{ describe() []string }); ok {
		return d.describe()
	}
	return nil
}
