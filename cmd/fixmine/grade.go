package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/fixmine/fixmine/evaluate"
	"github.com/fixmine/fixmine/task"
)

func newGrade() *cobra.Command {
	var f evaluationFlags
	var opts evaluate.GradeOptions
	cmd := &cobra.Command{
		Use:   "grade DIR --predictions FILE|gold|empty",
		Short: "Grade patches that were made elsewhere",
		Long: `Grade tests each patch in a new sandbox, under the fix's own tests and runner settings.
The file has SWE-bench's predictions: JSON Lines, a list, or a map by id.`,
		Example: `  fixmine grade bench --predictions preds.jsonl --name my-agent
  fixmine grade bench --predictions gold`,
		Args:              arguments(1, 1),
		ValidArgsFunction: completeDir,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			screen := newDisplay(cmd.ErrOrStderr())
			var grades []task.Grade
			if opts.Options, err = f.grading(cmd, args[0], screen); err == nil {
				grades, err = evaluate.Grade(cmd.Context(), opts)
			}
			if screen.close(); err != nil {
				return resumable{err}
			} else if f.json {
				err = printJSON(cmd.OutOrStdout(), grades...)
			} else {
				err = printGrades(cmd.OutOrStdout(), grades)
			}
			if i := slices.IndexFunc(grades, func(g task.Grade) bool { return g.Status == task.Errored }); i >= 0 {
				return fmt.Errorf("%s could not be graded: %s", grades[i].InstanceID, grades[i].Detail)
			}
			return err
		},
	}
	cmd.Flags().StringVar(&opts.Predictions, "predictions", "", "a `FILE` of predictions, gold for the real fixes, or empty for no change")
	cmd.Flags().StringVar(&opts.Name, "name", "", "keep the grades as a run of this `NAME`, for the report")
	f.addGrading(cmd)
	return cmd
}

func printGrades(w io.Writer, grades []task.Grade) error {
	table, resolved := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0), 0
	for _, g := range grades {
		if g.Status == task.Resolved {
			resolved++
		}
		fmt.Fprintf(table, "%s\t%s\t%s\n", cell(g.InstanceID, 80), g.Status, cell(g.Detail, 140))
		for i, names := range [][]string{g.Hooks, g.Excused, g.Notes} {
			if len(names) > 0 {
				fmt.Fprintf(table, "\t\t%s%s\n", []string{"changes the runner, and was put back: ", "fails with the real fix too: ", ""}[i], cell(strings.Join(names, ", "), 140))
			}
		}
	}
	fmt.Fprintf(table, "%d of %d resolved.\n", resolved, len(grades))
	return table.Flush()
}
