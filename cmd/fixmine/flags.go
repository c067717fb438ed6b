package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/fixmine/fixmine/pipeline"
	"github.com/fixmine/fixmine/task"
)

// flags are those that commands share. Each command adds the ones that it takes.
type flags struct {
	pipeline.Options
	shardFlags
	// locations are the repositories on the command line.
	locations           []string
	configFile, timeout string
	filter              task.Filter
	json, strict        bool
}

func (f *flags) addWindow(cmd *cobra.Command) {
	set := cmd.Flags()
	s := &f.Settings
	set.StringVar(&s.Since, "since", "", "the cutoff `DATE`: 2026-02-01, 2026-02, RFC 3339, or days back as in 90d")
	f.addUntil(cmd)
	set.StringVar(&f.Dir, "out", "", "the dataset's `DIR` (default datasets/OWNER__NAME, or datasets/combined for several)")
	set.StringVar(&s.Repo, "name", "", "the repository's `OWNER/NAME` (default from its origin)")
	set.StringVar(&s.Kind, "kind", "", "keep one `KIND` of change: fix, feature or other")
	set.BoolVar(&s.AllowEarly, "allow-early", false, "keep changes that landed in the window but were begun before it")
	f.addRef(cmd)
	f.addPath(cmd)
	choices(cmd, "kind", task.KindFix, task.KindFeature, task.KindOther)
}

func (f *flags) addUntil(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.Settings.Until, "until", "", "the last `DATE` of the window, or now (default now)")
}

func (f *flags) addStrict(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.strict, "strict", false,
		"exit with 3 if a repository fails, or a candidate is held back, cannot be set up, times out or hits an infra_error")
}

func (f *flags) addTrackers(cmd *cobra.Command) {
	set := cmd.Flags()
	set.StringVar(&f.Settings.Tracker, "tracker", "", "the `KIND` of forge: auto, github, gitlab or none (default auto)")
	set.StringVar(&f.Settings.TrackerURL, "tracker-url", "", "the project's `URL` on the forge (default from its origin)")
	set.StringArrayVar(&f.IssueFiles, "issues", nil, "a `FILE` of issues in JSON, JSON Lines or CSV; repeatable")
	set.BoolVar(&f.Offline, "offline", false, "do not contact the forge, and use only its cached answers")
	choices(cmd, "tracker", "auto", "github", "gitlab", "none")
}

func (f *flags) addWriter(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.Writer, "writer", "", "a shell `COMMAND` that reads a task as JSON and prints its statement")
	cmd.Flags().BoolVar(&f.Restate, "restate", false,
		"update the statements of existing tasks, even if their trials and reviews then no longer count")
}

func (f *flags) addRef(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.Settings.Ref, "ref", "", "the branch, tag or commit `REF` to read (default the main line)")
}

func (f *flags) addPath(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.Settings.Recipe.Paths, "path", nil, "mine and test only this `DIR` of the repository; repeatable")
}

func (f *flags) addImage(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.Settings.Recipe.Image, "image", "", "run in containers of this `IMAGE` (default by language)")
}

func (f *flags) addValidation(cmd *cobra.Command) {
	set := cmd.Flags()
	set.IntVar(&f.Settings.Limit, "limit", 0, "stop at `N` tasks per repository, trying the likeliest first; 0 is no limit")
	set.IntVar(&f.Settings.Repeats, "repeats", 0, "run the whole suite `N` times before and after each fix (default 1)")
	set.BoolVar(&f.Revalidate, "revalidate", false, "update the test lists of existing tasks; their ids, statements and trials stay")
	f.addJobs(cmd)
	f.addTimeout(cmd)
	f.addSandbox(cmd)
}

func (f *flags) addJobs(cmd *cobra.Command) {
	cmd.Flags().IntVar(&f.Jobs, "jobs", 0, "work on `N` changes or trials at once (default by the number of CPUs)")
}

func (f *flags) addTimeout(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.timeout, "timeout", "", "the time `LIMIT` for one test run, as in 90s (default 15m)")
}

func (f *flags) addSandbox(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.Sandbox, "sandbox", "auto", "the sandbox's `NAME`: auto, builtin, docker or podman")
	choices(cmd, "sandbox", "auto", "builtin", "docker", "podman")
}

func (f *flags) addConfig(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.configFile, "config", "", "a YAML `FILE` that overrides what is detected")
	cobra.CheckErr(cmd.MarkFlagFilename("config", "yaml", "yml"))
}

func (f *flags) addFilter(cmd *cobra.Command) {
	set := cmd.Flags()
	set.StringSliceVar(&f.filter.IDs, "ids", nil, "only the tasks with these comma-separated `IDS` (default all)")
	set.StringVar(&f.filter.Subset, "subset", "", "only the tasks of a `SUBSET`: fair, lite, multimodal or verified")
	set.StringVar(&f.filter.After, "after", "", "only the tasks whose work began after this `DATE`, such as a model's cutoff")
	choices(cmd, "subset", task.Subsets()...)
}

func (f *flags) addJSON(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.json, "json", false, "print JSON Lines")
}

func choices(cmd *cobra.Command, flag string, values ...string) {
	complete := cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, complete))
}

var completeDir = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)

// completeDirAndID completes a dataset's directory, and then the id of one of its tasks.
func completeDirAndID(_ *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
	if len(args) != 1 {
		return nil, cobra.ShellCompDirectiveFilterDirs
	}
	var ids []string
	for t, err := range pipeline.Tasks(args[0]) {
		if err == nil && strings.HasPrefix(t.InstanceID, prefix) {
			ids = append(ids, printable(t.InstanceID))
		}
	}
	return ids, cobra.ShellCompDirectiveNoFileComp
}
