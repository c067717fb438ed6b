package main

import (
	"github.com/spf13/cobra"

	"github.com/fixmine/fixmine/pipeline"
)

func newValidate() *cobra.Command {
	var f flags
	cmd := &cobra.Command{
		Use:   "validate DIR",
		Short: "Run the tests of mined candidates before and after their fixes",
		Long: `Validate judges each candidate in DIR that has no lasting verdict. A setting
that is given here is stored, and the others stay as they were.`,
		Example: `  fixmine validate bench --jobs 4
  fixmine validate bench --timeout 30m --config fixmine.yaml`,
		Args:              arguments(1, 1),
		ValidArgsFunction: completeDir,
		RunE: func(cmd *cobra.Command, args []string) error {
			f.Dir = args[0]
			return stage{
				run:   pipeline.Validate,
				found: tasksFound,
				next:  func(r *pipeline.Result) []string { return []string{"export " + word(r.Dir)} },
			}.execute(cmd, &f)
		},
	}
	f.addValidation(cmd)
	f.addImage(cmd)
	f.addShards(cmd)
	f.addConfig(cmd)
	f.addJSON(cmd)
	return cmd
}
