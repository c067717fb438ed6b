package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/fixmine/fixmine/evaluate"
	"github.com/fixmine/fixmine/internal/atomicfile"
	"github.com/fixmine/fixmine/internal/usage"
)

func newReport() *cobra.Command {
	var f evaluationFlags
	var page string
	var markdown bool
	cmd := &cobra.Command{
		Use:   "report DIR",
		Short: "Score the runs, and say which differences can be trusted",
		Example: `  fixmine report bench
  fixmine report bench --runs sonnet,codex --html report.html`,
		Args:              arguments(1, 1),
		ValidArgsFunction: completeDir,
		RunE: func(cmd *cobra.Command, args []string) error {
			opts, err := f.reading(cmd, args[0])
			if err != nil {
				return err
			} else if markdown && f.json {
				return usage.Errorf("give --json or --markdown, and not both")
			}
			report, err := evaluate.Summarize(cmd.Context(), opts)
			if err == nil && page != "" {
				err = atomicfile.Write(page, report.WriteHTML)
			}
			switch out := cmd.OutOrStdout(); {
			case err != nil:
			case f.json:
				err = printJSON(out, report)
			case markdown:
				_, err = fmt.Fprint(out, printable(report.Markdown()))
			default:
				_, err = fmt.Fprint(out, printable(report.Text()))
			}
			return err
		},
	}
	cmd.Flags().StringVar(&page, "html", "", "also write one self-contained page to this `FILE`")
	cmd.Flags().BoolVar(&markdown, "markdown", false, "print Markdown")
	f.addReading(cmd)
	cmd.Flags().Lookup("json").Usage = "print one JSON object"
	return cmd
}
