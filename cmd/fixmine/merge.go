package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/fixmine/fixmine/pipeline"
)

func newMerge() *cobra.Command {
	var f flags
	cmd := &cobra.Command{
		Use:   "merge DIR SHARD...",
		Short: "Join the shards of a build, refresh, validation, vetting or run",
		Long: `Merge makes DIR what one machine would have made. It needs only the shards' directories, and
writes nothing if a shard is missing, unfinished or from another command. Merging twice is harmless.`,
		Example: `  fixmine build --config repos.yaml --shard 1/2 --out shard-1
  fixmine build --config repos.yaml --shard 2/2 --out shard-2
  fixmine merge bench shard-*`,
		Args:              arguments(2, 1<<20),
		ValidArgsFunction: completeDir,
		RunE: func(cmd *cobra.Command, args []string) error {
			merge := func(ctx context.Context, opts pipeline.Options) (*pipeline.Result, error) {
				merging := pipeline.MergeOptions{Dir: args[0], Shards: args[1:], Progress: opts.Progress, Warn: opts.Warn}
				return pipeline.Merge(ctx, merging)
			}
			return stage{run: merge, found: tasksFound, next: useDataset}.execute(cmd, &f)
		},
	}
	f.addStrict(cmd)
	f.addJSON(cmd)
	return cmd
}
