package main

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fixmine/fixmine/evaluate"
	"github.com/fixmine/fixmine/export"
	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/pipeline"
)

const predictionsFormat = "predictions"

// conversion is what export's --to writes.
type conversion struct {
	export.ConvertOptions
	run   string
	trial int
}

func newExport() *cobra.Command {
	var f flags
	var convert conversion
	cmd := &cobra.Command{
		Use:   "export DIR [--format FORMAT --to PATH]",
		Short: "Write the dataset from its verdicts, or its tasks in another format",
		Example: `  fixmine export bench
  fixmine export bench --format jsonl --to tasks.jsonl
  fixmine export bench --format swebench --to swe --build-images
  fixmine export bench --format predictions --run my-agent --to preds.jsonl`,
		Args:              arguments(1, 1),
		ValidArgsFunction: completeDir,
		RunE: func(cmd *cobra.Command, args []string) error {
			f.Dir = args[0]
			convert.Dir = args[0]
			convert.Filter = f.filter
			switch {
			case convert.To != "" && f.Restate:
				return usage.Errorf("--restate changes the dataset itself; export with it first, and then with --to")
			case convert.To != "" && f.Writer != "":
				return usage.Errorf("--writer changes the dataset itself; export with it first, and then with --to")
			case convert.To != "":
				return convert.execute(cmd, f.json)
			case convert.Format != "" || convert.Narrows():
				return usage.Errorf("--ids, --subset, --after or --format needs a file to write; add --to PATH")
			case convert.Images != (export.ImageOptions{}) || convert.run != "" || convert.trial != 0:
				return usage.Errorf("the flags for images and runs need something to write; add --format FORMAT --to PATH")
			}
			return stage{run: pipeline.Export, found: tasksFound, next: useDataset}.execute(cmd, &f)
		},
	}
	set := cmd.Flags()
	images := &convert.Images
	set.StringVar(&convert.Format, "format", "", "the `FORMAT`: parquet, jsonl, swebench, harbor or predictions (default from --to)")
	set.StringVar(&convert.To, "to", "", "the `PATH` of the file or directory to write")
	choices(cmd, "format", "parquet", "jsonl", "swebench", "harbor", predictionsFormat)
	set.BoolVar(&images.Build, "build-images", false, "build the images of a swebench or harbor export")
	set.StringVar(&images.Base, "base-image", "", "the `IMAGE` that the images start from (default by the task's toolchain)")
	set.StringVar(&images.Prefix, "image-prefix", "", "name the images `REGISTRY/PATH`/..., so that you can push them")
	set.StringVar(&images.Program, "program", "", "the Linux build of fixmine, a `FILE`, to put in the images (default this one)")
	set.BoolVar(&images.ComposeOffline, "compose-offline", false, "cut the network with Docker Compose, not Harbor's sidecar")
	set.StringVar(&convert.run, "run", "", "the `NAME` of the run whose patches are the predictions")
	set.IntVar(&convert.trial, "trial", 0, "take each task's trial `N` of that run (default 1)")
	f.addFilter(cmd)
	f.addWriter(cmd)
	f.addJSON(cmd)
	return cmd
}

func (c conversion) execute(cmd *cobra.Command, asJSON bool) error {
	if c.Format == "" && c.run != "" {
		c.Format = predictionsFormat
	}
	if c.Format == "" {
		c.Format = strings.TrimPrefix(filepath.Ext(c.To), ".")
		if c.Format != "parquet" && c.Format != "jsonl" {
			return usage.Errorf("the name %s does not tell the format; add --format parquet, jsonl, swebench or harbor", c.To)
		}
	}
	screen := newDisplay(cmd.ErrOrStderr())
	c.Progress = screen.progress
	c.Warn = screen.warn
	n, noun, err := c.write(cmd)
	screen.close()
	if err != nil {
		return err
	}
	if asJSON {
		return printJSON(cmd.OutOrStdout(), struct {
			To     string `json:"to"`
			Format string `json:"format"`
			Tasks  int    `json:"tasks"`
		}{c.To, c.Format, n})
	}
	_, err = fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s to %s\n", count(n, noun), c.To)
	return err
}

func (c conversion) write(cmd *cobra.Command) (n int, noun string, err error) {
	ofRun := c.Format == predictionsFormat
	switch {
	case ofRun && c.Images != (export.ImageOptions{}):
		return 0, "", usage.Errorf("predictions have no images; leave their flags out")
	case ofRun:
		opts := evaluate.PredictionOptions{Dir: c.Dir, Run: c.run, Trial: c.trial, To: c.To, Filter: c.Filter, Warn: c.Warn}
		n, err = evaluate.WritePredictions(cmd.Context(), opts)
		return n, "prediction", err
	case c.run != "" || c.trial != 0:
		return 0, "", usage.Errorf("--run and --trial are for --format predictions; leave them out")
	}
	n, err = export.Convert(cmd.Context(), c.ConvertOptions)
	return n, "task", err
}
