package main

import (
	"fmt"
	"os"

	"github.com/fixmine/fixmine/pipeline"
)

func defineReview(c *command) {
	c.Use = "review DIR"
	c.Short = "Rate, reword, accept and reject tasks in a browser"
	c.Long = `Review serves a page on this machine's loopback until Ctrl-C. Each decision is saved at
once in DIR/reviews.jsonl, which a team can keep in git, and survives a rebuild.`
	c.Example = `  fixmine review bench
  fixmine export bench --subset verified --to verified.parquet`
	c.takeDirs(1, 1)
	var opts pipeline.ReviewOptions
	c.Flags().StringVar(&opts.Reviewer, "reviewer", os.Getenv("USER"), "the `NAME` under which decisions are saved")
	c.Flags().IntVar(&opts.Port, "port", 0, "the `PORT` to listen on (default the same for each review of DIR, if it is free)")
	c.run = func(args []string) error {
		opts.Dir = args[0]
		opts.Ready = func(address string) {
			fmt.Fprintf(c.ErrOrStderr(), "Reviewing as %s. Open this address, and end with Ctrl-C:\n", printable(opts.Reviewer))
			fmt.Fprintln(c.out(), address)
		}
		return pipeline.Review(c.Context(), opts)
	}
}
