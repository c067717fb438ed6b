package main

import (
	"github.com/fixmine/fixmine/internal/image/inside"
	"github.com/fixmine/fixmine/internal/usage"
)

// defineInImage is the command that exported Dockerfiles and scripts call. It refuses to run
// outside their images, and its arguments may change with any release.
func defineInImage(c *command) {
	c.Use = "in-image STEP"
	c.Short = "Set up or grade an image that export has made"
	c.Hidden = true
	c.DisableFlagParsing = true
	c.run = func(args []string) error {
		const unresolved = exitCode(3)
		ctx := c.Context()
		log := c.ErrOrStderr()
		switch {
		case len(args) == 2 && args[0] == "seed":
			return inside.Seed(ctx, args[1], log)
		case len(args) == 2 && args[0] == "set-up":
			return inside.SetUp(ctx, args[1], log)
		case len(args) == 1 && args[0] == "finish":
			return inside.Finish()
		case len(args) > 1 && args[0] == "enter":
			code, err := inside.Enter(ctx, args[1:], log)
			if err == nil && code != 0 {
				return exitCode(code)
			}
			return err
		case len(args) == 2 && args[0] == "grade":
			resolved, err := inside.Grade(ctx, args[1], c.InOrStdin(), c.OutOrStdout(), log)
			if err == nil && !resolved {
				return unresolved
			}
			return err
		}
		return usage.Errorf("%q is no step of an exported image; export again, and use its files as they are", args)
	}
}
