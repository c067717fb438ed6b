package main

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/fixmine/fixmine/export"
	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/pipeline"
)

func newExport() *cobra.Command {
	var f flags
	var convert export.ConvertOptions
	cmd := &cobra.Command{
		Use:   "export DIR [--format FORMAT --to PATH]",
		Short: "Write the dataset from its verdicts, or its tasks as one file",
		Example: `  fixmine export bench
  fixmine export bench --format jsonl --to tasks.jsonl`,
		Args:              arguments(1, 1),
		ValidArgsFunction: completeDir,
		RunE: func(cmd *cobra.Command, args []string) error {
			f.Dir, convert.Dir, convert.Filter = args[0], args[0], f.filter
			if convert.To != "" && f.Writer != "" {
				return usage.Errorf("--writer changes the dataset itself; export with it first, and then with --to")
			} else if convert.To != "" {
				return convertDataset(cmd, convert, f.json)
			}
			if convert.Format != "" || convert.Narrows() {
				return usage.Errorf("--ids, --subset, --after or --format needs a file to write; add --to PATH")
			}
			return stage{run: pipeline.Export, found: tasksFound, next: useDataset}.execute(cmd, &f)
		},
	}
	cmd.Flags().StringVar(&convert.Format, "format", "", "the `FORMAT` of --to: parquet or jsonl (default from its extension)")
	cmd.Flags().StringVar(&convert.To, "to", "", "the `PATH` of the file to write")
	choices(cmd, "format", "parquet", "jsonl")
	f.addFilter(cmd)
	f.addWriter(cmd)
	f.addJSON(cmd)
	return cmd
}

func convertDataset(cmd *cobra.Command, opts export.ConvertOptions, asJSON bool) error {
	if opts.Format == "" {
		if opts.Format = map[string]string{".parquet": "parquet", ".jsonl": "jsonl"}[filepath.Ext(opts.To)]; opts.Format == "" {
			return usage.Errorf("the name %s does not tell the format; add --format parquet or --format jsonl", opts.To)
		}
	}
	n, err := export.Convert(cmd.Context(), opts)
	if err != nil {
		return err
	}
	if asJSON {
		return printJSON(cmd.OutOrStdout(), struct {
			Path   string `json:"path"`
			Format string `json:"format"`
			Tasks  int    `json:"tasks"`
		}{opts.To, opts.Format, n})
	}
	_, err = fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s to %s\n", count(n, "task"), opts.To)
	return err
}
