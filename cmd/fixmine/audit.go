package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fixmine/fixmine/evaluate"
	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/task"
)

func newAudit() *cobra.Command {
	var f evaluationFlags
	var foreign evaluate.TranscriptOptions
	cmd := &cobra.Command{
		Use:   "audit (DIR | --transcript FILE)",
		Short: "Find the trials that looked for the answer or tampered with the tests",
		Long: `Audit reads the gateway's record, the transcript and the patch of each trial. It needs no
model. It also reads transcripts made elsewhere: of Claude Code, Codex, Gemini CLI and
mini-swe-agent, and ATIF. It exits with 3 if there is a finding.`,
		Example: `  fixmine audit bench --runs sonnet
  fixmine audit --transcript django__django-11119.traj.json --tasks swe-bench.jsonl`,
		ValidArgsFunction: completeDir,
		RunE: func(cmd *cobra.Command, args []string) error {
			printer := &findingPrinter{w: cmd.OutOrStdout(), json: f.json}
			agent, err := f.chosenAgent(cmd)
			if err != nil {
				return err
			}
			foreign.Models = agent.Models
			switch {
			case len(foreign.Files) > 0:
				err = printer.transcripts(cmd.Context(), foreign, args)
			case len(args) != 1 || foreign.Tasks+foreign.ID+foreign.Model != "":
				err = usage.Errorf("give a dataset's directory, or --transcript with any of --tasks, --id and --model")
			default:
				err = printer.trials(cmd, &f, args[0])
			}
			if err == nil && printer.flagged > 0 {
				return exitCode(exitNo)
			}
			return err
		},
	}
	set := cmd.Flags()
	set.StringArrayVar(&foreign.Files, "transcript", nil, "a transcript's `FILE`; further arguments are more of them")
	set.StringVar(&foreign.Tasks, "tasks", "", "the `PATH` of their tasks: a dataset, or SWE-bench rows in Parquet or JSON Lines")
	set.StringVar(&foreign.ID, "id", "", "the transcript's task `ID` (default the one in it, or in its path)")
	set.StringVar(&foreign.Model, "model", "", "the `MODEL` that was asked for (default the one in the transcript)")
	f.addReading(cmd)
	return cmd
}

type findingPrinter struct {
	w       io.Writer
	json    bool
	flagged int
	// unseen counts the items that have no recorded command and no finding.
	unseen int
}

func (p *findingPrinter) trials(cmd *cobra.Command, f *evaluationFlags, dir string) error {
	opts, err := f.reading(cmd, dir)
	if err != nil {
		return err
	}
	if err := f.regrade(cmd, opts); err != nil {
		return err
	}
	all, err := evaluate.Audit(cmd.Context(), opts)
	if err != nil {
		return err
	}
	for _, a := range all {
		p.item(fmt.Sprintf("%s  %s  trial %d  %s", a.Run, a.InstanceID, a.Number, a.Status), a.Findings, a.Remarks)
		if a.NotAudited() {
			p.unseen++
		}
	}
	return finishAudit(p, all, "trial")
}

// transcripts takes the arguments as further transcripts, but for a first one that is a dataset.
func (p *findingPrinter) transcripts(ctx context.Context, opts evaluate.TranscriptOptions, args []string) error {
	if len(args) > 0 && opts.Tasks == "" {
		if info, err := os.Stat(args[0]); err == nil && info.IsDir() {
			opts.Tasks = args[0]
			args = args[1:]
		}
	}
	opts.Files = append(opts.Files, args...)
	all, err := evaluate.AuditTranscripts(ctx, opts)
	if err != nil {
		return err
	}
	for _, a := range all {
		p.item(fmt.Sprintf("%s  %s, %s", a.File, a.Format, count(a.Steps, "step")), a.Findings, a.Remarks)
		if a.Steps == 0 && len(a.Findings) == 0 {
			p.unseen++
		}
	}
	return finishAudit(p, all, "transcript")
}

func finishAudit[T any](p *findingPrinter, all []T, noun string) error {
	if p.json {
		return printJSON(p.w, all...)
	}
	summary := fmt.Sprintf("Findings in %d of %s.", p.flagged, count(len(all), noun))
	if p.unseen > 0 {
		summary += fmt.Sprintf(" No command was recorded in %d of them, so those are not audited.", p.unseen)
	}
	_, err := fmt.Fprintln(p.w, summary)
	return err
}

func (p *findingPrinter) item(title string, findings []task.Finding, remarks []string) {
	if len(findings) > 0 {
		p.flagged++
	}
	if p.json || len(findings)+len(remarks) == 0 {
		return
	}
	var text strings.Builder
	for _, f := range findings {
		place := f.Source
		if f.Step > 0 {
			place += fmt.Sprint(", step ", f.Step)
		}
		fmt.Fprintf(&text, "%s, %s (%s): %s\n%s", f.Kind, f.Outcome, place, f.Detail, indent(f.Quote))
	}
	for _, remark := range remarks {
		fmt.Fprintln(&text, "note:", remark)
	}
	fmt.Fprintf(p.w, "%s\n%s", printable(title), indent(text.String()))
}
