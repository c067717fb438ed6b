package main

import (
	"github.com/spf13/cobra"

	"github.com/fixmine/fixmine/pipeline"
)

func newMine() *cobra.Command {
	var f flags
	cmd := &cobra.Command{
		Use:   "mine REPO... --since DATE",
		Short: "Find the candidates, without running any test",
		Example: `  fixmine mine path/to/clone --since 90d --out bench
  fixmine list bench --rejected`,
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			f.locations = args
			return stage{
				run:   pipeline.Mine,
				found: possibleTasks,
				next:  func(r *pipeline.Result) []string { return []string{"validate " + word(r.Dir)} },
			}.execute(cmd, &f)
		},
	}
	f.addWindow(cmd)
	f.addTrackers(cmd)
	f.addConfig(cmd)
	f.addJSON(cmd)
	return cmd
}

// possibleTasks counts the tasks, and the candidates that validation would try.
func possibleTasks(r *pipeline.Result) int {
	n := len(r.Tasks)
	for _, dropped := range r.Dropped {
		if dropped.Reason.Retried() {
			n++
		}
	}
	return n
}
