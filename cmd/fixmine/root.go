package main

import (
	"io"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fixmine/fixmine/internal/usage"
)

// newRoot takes stdout because the completion commands bind theirs when they are made.
func newRoot(stdout io.Writer) *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "fixmine",
		Short: "Turn a repository's recent fixes into a dated, sealed benchmark for coding agents",
		Example: `  fixmine demo
  fixmine build path/to/clone --since 90d`,
		Version:                    version(),
		SilenceUsage:               true,
		SilenceErrors:              true,
		SuggestionsMinimumDistance: 2,
		Args:                       knownCommand,
		RunE:                       func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	root.SetOut(stdout)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return usage.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Make a dataset:", []*cobra.Command{newDemo(), newBuild(), newMine(), newValidate(), newExport(), newMerge()}},
		{"Keep it up and share it:", []*cobra.Command{newRefresh(), newPublish()}},
		{"Use a dataset:", []*cobra.Command{newList(), newShow(), newCheckout(), newShell(), newVerify(), newVet(), newReview(), newTrust()}},
		{"Measure agents:", []*cobra.Command{newRun(), newGrade(), newAudit(), newReport()}},
		{"Set up:", []*cobra.Command{newDoctor(), newInit(), newClean()}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, cmd := range group.commands {
			cmd.GroupID = group.title
			root.AddCommand(cmd)
		}
	}
	root.AddCommand(newInImage())
	// Left alone, these two answer an unknown word with help and exit code 0.
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "completion":
			cmd.Args = knownCommand
			cmd.RunE = root.RunE
		case "help":
			cmd.Args = func(_ *cobra.Command, args []string) error {
				found, rest, _ := root.Find(args)
				return knownCommand(found, rest)
			}
		}
	}
	return root
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

func knownCommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
		return usage.Errorf("there is no command %q; did you mean %s?", args[0], strings.Join(near, " or "))
	}
	return usage.Errorf("there is no command %q; see `%s --help`", args[0], cmd.CommandPath())
}

// arguments demands from least to most arguments.
func arguments(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return usage.Errorf("wrong number of arguments; usage: fixmine %s", cmd.Use)
		}
		return nil
	}
}
