package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/pipeline"
)

func newCheckout() *cobra.Command {
	return &cobra.Command{
		Use:               "checkout DIR ID DEST",
		Short:             "Write a task's sealed repository to a new directory",
		Example:           "  fixmine checkout bench team__app-128 /tmp/task",
		Args:              arguments(3, 3),
		ValidArgsFunction: completeDirAndID,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := dataset.CheckOutput(args[2]); err != nil {
				return err
			}
			warnings, err := pipeline.Checkout(cmd.Context(), args[0], args[1], dataset.Resolve(args[2]))
			if err != nil {
				return err
			}
			for _, warning := range warnings {
				printWarning(cmd.ErrOrStderr(), warning)
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "Wrote the sealed repository to %s\n", args[2])
			return err
		},
	}
}
