package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/fixmine/fixmine/evaluate"
	"github.com/fixmine/fixmine/evaluate/report"
	"github.com/fixmine/fixmine/internal/usage"
)

func newReport() *cobra.Command {
	var f evaluationFlags
	var page string
	var markdown bool
	cmd := &cobra.Command{
		Use:   "report DIR",
		Short: "Score the runs, and say which differences can be trusted",
		Long: `Report scores the stored trials. A patch whose grade is out of date, as after an upgrade or
a change of the tests, is graded again first. That needs a sandbox, and no agent.`,
		Example: `  fixmine report bench
  fixmine report bench --runs sonnet,codex --html report.html`,
		Args:              arguments(1, 1),
		ValidArgsFunction: completeDir,
		RunE: func(cmd *cobra.Command, args []string) error {
			opts, err := f.reading(cmd, args[0])
			if err != nil {
				return err
			}
			if markdown && f.json {
				return usage.Errorf("give --json or --markdown, and not both")
			}
			if err := f.regrade(cmd, opts); err != nil {
				return err
			}
			summary, err := evaluate.Summarize(cmd.Context(), opts)
			if err == nil && page != "" {
				err = report.SaveHTML(page, summary)
			}
			if err != nil {
				return err
			}
			if f.json {
				return printJSON(cmd.OutOrStdout(), summary)
			}
			render := report.Text
			if markdown {
				render = report.Markdown
			}
			_, err = fmt.Fprint(cmd.OutOrStdout(), printable(render(summary)))
			return err
		},
	}
	cmd.Flags().StringVar(&page, "html", "", "also write one self-contained page to this `FILE`")
	cmd.Flags().BoolVar(&markdown, "markdown", false, "print Markdown")
	f.addReading(cmd)
	cmd.Flags().Lookup("json").Usage = "print one JSON object"
	return cmd
}

// regrade brings the runs' grades up to date where it can. Elsewhere their trials show as not graded.
func (f *evaluationFlags) regrade(cmd *cobra.Command, read evaluate.ReadOptions) error {
	screen := newDisplay(cmd.ErrOrStderr())
	defer screen.close()
	opts, err := f.grading(cmd, read.Dir, screen)
	if err != nil {
		return err
	}
	_, err = evaluate.Regrade(cmd.Context(), evaluate.RegradeOptions{Options: opts, Runs: read.Runs})
	if errors.Is(err, evaluate.ErrNotRegraded) {
		screen.warn(err.Error())
		return nil
	}
	return err
}
