package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/fixmine/fixmine/pipeline"
)

func newReview() *cobra.Command {
	var opts pipeline.ReviewOptions
	cmd := &cobra.Command{
		Use:   "review DIR",
		Short: "Rate, reword, accept and reject tasks in a browser",
		Long: `Review serves a page on this machine's loopback until Ctrl-C. Each decision is saved at
once in DIR/reviews.jsonl, which a team can keep in git, and survives a rebuild.`,
		Example: `  fixmine review bench
  fixmine export bench --subset verified --to verified.parquet`,
		Args:              arguments(1, 1),
		ValidArgsFunction: completeDir,
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.Dir = args[0]
			opts.Ready = func(address string) {
				fmt.Fprintf(cmd.ErrOrStderr(), "Reviewing as %s. Open this address, and end with Ctrl-C:\n", printable(opts.Reviewer))
				fmt.Fprintln(cmd.OutOrStdout(), address)
			}
			return pipeline.Review(cmd.Context(), opts)
		},
	}
	cmd.Flags().StringVar(&opts.Reviewer, "reviewer", os.Getenv("USER"), "the `NAME` under which decisions are saved")
	cmd.Flags().IntVar(&opts.Port, "port", 0, "the `PORT` to listen on (default the same for each review of DIR, if it is free)")
	return cmd
}
