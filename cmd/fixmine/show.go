package main

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fixmine/fixmine/pipeline"
	"github.com/fixmine/fixmine/task"
)

func newShow() *cobra.Command {
	var f flags
	cmd := &cobra.Command{
		Use:   "show DIR ID",
		Short: "Show a task or a dropped change, with its logs",
		Long:  "ID is a whole id, its part after the last dash, or at least seven digits of the fix's commit.",
		Example: `  fixmine show bench team__app-128
  fixmine show bench 3f9c2ab --json`,
		Args:              arguments(2, 2),
		ValidArgsFunction: completeDirAndID,
		RunE: func(cmd *cobra.Command, args []string) error {
			entry, err := pipeline.Find(args[0], args[1])
			if err != nil {
				return err
			}
			return show(cmd.OutOrStdout(), entry, f.json)
		},
	}
	f.addJSON(cmd)
	return cmd
}

func show(w io.Writer, entry pipeline.Entry, asJSON bool) error {
	switch {
	case asJSON && entry.Task != nil:
		return printJSON(w, struct {
			*task.Task
			Review string `json:"review"`
			Log    string `json:"log"`
		}{entry.Task, entry.Review, entry.Log})
	case asJSON:
		return printJSON(w, struct {
			*task.Dropped
			Log string `json:"log"`
		}{entry.Dropped, entry.Log})
	case entry.Task != nil:
		showTask(w, *entry.Task, entry.Review)
	default:
		d := entry.Dropped
		fields(w, "id", d.InstanceID, "subject", d.Subject, "landed", d.LandedAt, "fix", d.FixCommit, "base", d.BaseCommit,
			"dropped", string(d.Reason)+": "+d.Reason.Meaning())
		section(w, "Detail", d.Detail)
	}
	section(w, "Log", strings.TrimSpace(entry.Log))
	return nil
}

func showTask(w io.Writer, t task.Task, review string) {
	var env task.Environment
	_ = json.Unmarshal([]byte(t.Environment), &env) // The rest is worth showing without it.
	packages := count(len(env.Dependencies), "third-party package")
	fields(w, "id", t.InstanceID, "kind", t.Kind, "difficulty", t.Difficulty, "flags", strings.Join(t.Flags, ", "),
		"subsets", strings.Join(t.Subsets, ", "), "review", review,
		"created", t.CreatedAt, "landed", t.LandedAt, "fix", t.FixCommit, "base", t.BaseCommit, "sealed", t.SealedCommit,
		"version", t.Version, "license", t.License,
		"toolchain", fmt.Sprintf("%s %s, %s", env.Language, env.ToolchainVersion, packages),
		"test", env.Test, "pass-to-pass", count(len(t.PassToPass), "test"), "tested hunks", t.TestedHunks)
	section(w, "Statement ("+printable(t.StatementSource)+")", t.ProblemStatement)
	section(w, "Interface", t.Interface)
	section(w, "Evidence for the flags", describeEvidence(t.ReadEvidence()))
	section(w, "Issues", strings.Join(t.IssueURLs, "\n"))
	section(w, "Hints", t.HintsText)
	section(w, "Fail-to-pass", strings.Join(t.FailToPass, "\n"))
	section(w, "Fix", t.Patch)
	section(w, "Test patch", t.TestPatch)
}

// fields prints names and values in turn, but for the values that are empty.
func fields(w io.Writer, pairs ...string) {
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			fmt.Fprintf(w, "%-13s %s\n", pairs[i], cell(pairs[i+1], 500))
		}
	}
}

func section(w io.Writer, title, text string) {
	if text != "" {
		fmt.Fprintf(w, "\n%s:\n%s", title, indent(text))
	}
}
