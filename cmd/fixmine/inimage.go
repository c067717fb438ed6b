package main

import (
	"github.com/spf13/cobra"

	"github.com/fixmine/fixmine/evaluate"
)

func newInImage() *cobra.Command {
	return &cobra.Command{
		Use:                "in-image STEP",
		Short:              "Set up or grade an image that export has made",
		Hidden:             true,
		DisableFlagParsing: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			code, err := evaluate.InImage(cmd.Context(), args, cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr())
			if err == nil && code != 0 {
				return exitCode(code)
			}
			return err
		},
	}
}
