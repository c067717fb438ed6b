package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/fixmine/fixmine/pipeline"
)

func newRefresh() *cobra.Command {
	var f flags
	cmd := &cobra.Command{
		Use:   "refresh DIR",
		Short: "Add the fixes that have landed since the last build",
		Long: `Refresh fetches the source, and validates only what is new, with the settings that the dataset
remembers. A local clone is only read, so pull it first. A task whose tracker cannot be
reached is held back until it can. Finding nothing new is not an error.`,
		Example: `  fixmine refresh bench
  fixmine refresh bench --repo path/to/clone --until 2026-06 --strict`,
		Args:              arguments(1, 1),
		ValidArgsFunction: completeDir,
		RunE: func(cmd *cobra.Command, args []string) error {
			f.Dir = args[0]
			refresh := func(ctx context.Context, opts pipeline.Options) (*pipeline.Result, error) {
				// The config may be the one that the dataset was built with, whose window is past.
				for i := range opts.Repositories {
					s := &opts.Repositories[i].Settings
					override(s.Since == opts.Settings.Since, &s.Since, "")
					override(s.Until == opts.Settings.Until, &s.Until, "")
				}
				override(!cmd.Flags().Changed("until"), &opts.Settings.Until, "")
				return pipeline.Refresh(ctx, opts)
			}
			return stage{run: refresh, countsNew: true}.execute(cmd, &f)
		},
	}
	f.addUntil(cmd)
	cmd.Flags().StringArrayVar(&f.locations, "repo", nil,
		"the path or URL of a `REPO` that the dataset cannot find, or that is to join a dataset of several; repeatable")
	cmd.Flags().StringArrayVar(&f.Stop, "stop", nil, "stop mining the repository `OWNER/NAME`, and keep its tasks; repeatable")
	f.addRef(cmd)
	f.addTrackers(cmd)
	f.addWriter(cmd)
	f.addValidation(cmd)
	f.addImage(cmd)
	f.addStrict(cmd)
	f.addShards(cmd)
	f.addConfig(cmd)
	f.addJSON(cmd)
	return cmd
}
