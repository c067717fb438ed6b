package main

import (
	"bufio"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fixmine/fixmine/export"
	"github.com/fixmine/fixmine/internal/usage"
)

func newPublish() *cobra.Command {
	var f flags
	var opts export.PublishOptions
	var embargo string
	var yes bool
	cmd := &cobra.Command{
		Use:   "publish DIR --to (DEST | hf://OWNER/NAME)",
		Short: "Copy the shareable part of a dataset, to a directory or the Hugging Face Hub",
		Long: `Publish writes the tasks, their snapshots and a card, after gitleaks has searched them for
secrets. Snapshots are the source code. Hold tasks out by time only: a later task's base
contains every earlier fix.`,
		Example: `  fixmine publish bench --to shared
  fixmine publish bench --to hf://acme/live-bench --embargo 60d --public`,
		Args:              arguments(1, 1),
		ValidArgsFunction: completeDir,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			days, inDays := strings.CutSuffix(embargo, "d")
			opts.EmbargoDays, err = strconv.Atoi(days)
			if cmd.Flags().Changed("embargo") && (err != nil || !inDays || len(days) > 5) {
				return usage.Errorf("--embargo: %q is no number of days; write it as in 60d", embargo)
			}
			screen := newDisplay(cmd.ErrOrStderr())
			opts.Dir = args[0]
			opts.Filter = f.filter
			opts.Progress = screen.progress
			opts.Warn = screen.warn
			opts.Confirm = func(question string) bool { return yes || confirm(cmd, screen, question) }
			published, err := export.Publish(cmd.Context(), opts)
			screen.close()
			if err != nil {
				return err
			}
			if opts.WithholdAnswers || f.filter.Narrows() {
				screen.warn("a later task's snapshot contains every earlier fix and its tests, so only the newest are truly held out")
			}
			if f.json {
				return printJSON(cmd.OutOrStdout(), published)
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "Published %s to %s, with %d under embargo. Splits: %s.\n"+
				"The snapshots hold your source code, so whoever can read the publication has that code.\n",
				count(published.Tasks, "task"), printable(published.To), published.Embargoed, strings.Join(published.Splits, ", "))
			return err
		},
	}
	set := cmd.Flags()
	set.StringVar(&opts.To, "to", "", "a directory `DEST`, or hf://OWNER/NAME")
	set.BoolVar(&opts.Public, "public", false, "share with everyone (default private on the Hub)")
	set.BoolVar(&yes, "yes", false, "with --public, do not ask about code that has no licence")
	set.StringVar(&embargo, "embargo", "", "keep the tasks of the last `DAYS` private, as in 60d")
	set.BoolVar(&opts.WithholdAnswers, "withhold-answers", false, "leave out the fixes, the tests and what refers to them")
	set.StringSliceVar(&opts.Allow, "allow", nil, "put findings of the scan on the dataset's allow-list, by their `IDS`")
	set.BoolVar(&opts.NoScan, "no-scan", false, "do not search for secrets")
	f.addFilter(cmd)
	f.addJSON(cmd)
	return cmd
}

// confirm answers no when standard input is not a terminal.
func confirm(cmd *cobra.Command, screen *display, question string) bool {
	if !isTerminal(cmd.InOrStdin()) {
		return false
	}
	screen.close()
	fmt.Fprint(cmd.ErrOrStderr(), printable(question), " [y/N] ")
	answered := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(cmd.InOrStdin()).ReadString('\n')
		answered <- line
	}()
	select {
	case answer := <-answered:
		return strings.HasPrefix(strings.ToLower(strings.TrimSpace(answer)), "y")
	case <-cmd.Context().Done():
		return false
	}
}
