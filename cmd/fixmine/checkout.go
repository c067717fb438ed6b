package main

import (
	"fmt"

	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/pipeline"
)

func defineCheckout(c *command) {
	c.Use = "checkout DIR ID DEST"
	c.Short = "Write a task's sealed repository to a new directory"
	c.Example = "  fixmine checkout bench team__app-128 /tmp/task"
	c.Args = arguments(3, 3)
	c.ValidArgsFunction = completeDirAndID
	c.run = func(args []string) error {
		if err := dataset.CheckOutput(args[2]); err != nil {
			return err
		}
		warnings, err := pipeline.Checkout(c.Context(), args[0], args[1], dataset.Resolve(args[2]))
		if err != nil {
			return err
		}
		for _, warning := range warnings {
			c.screen.warn(warning)
		}
		_, err = fmt.Fprintf(c.out(), "Wrote the sealed repository to %s\n", args[2])
		return err
	}
}
