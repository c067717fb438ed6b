package main

import (
	"github.com/spf13/cobra"

	"github.com/fixmine/fixmine/evaluate"
	"github.com/fixmine/fixmine/internal/config"
)

// evaluationFlags are those of the commands that measure agents.
type evaluationFlags struct {
	flags
	agent  evaluate.Agent
	runs   []string
	cutoff string
}

func (f *evaluationFlags) addModel(cmd *cobra.Command) {
	set := cmd.Flags()
	a := &f.agent
	set.StringVar(&a.Preset, "agent", "", "the agent's `PRESET`: claude-code, codex, gemini-cli, mini-swe-agent, gold or noop")
	set.StringVar(&a.Model, "model", "", "the `MODEL` to ask for")
	set.StringVar(&a.Endpoint.URL, "endpoint", "", "the base `URL` of the model's API (default the provider's)")
	set.StringVar(&a.Endpoint.Protocol, "protocol", "", "the API's `PROTOCOL`: anthropic, openai or gemini (default by model)")
	set.StringVar(&a.Endpoint.KeyCommand, "key-command", "", "a shell `COMMAND` that prints the API key, in place of a variable")
	choices(cmd, "agent", evaluate.Presets()...)
	choices(cmd, "protocol", "anthropic", "openai", "gemini")
}

func (f *evaluationFlags) addGrading(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.cutoff, "cutoff", "", "the `DATE` at which the model's training data ends, for the report")
	f.addFilter(cmd)
	f.addJobs(cmd)
	f.addTimeout(cmd)
	f.addSandbox(cmd)
	f.addConfig(cmd)
	f.addJSON(cmd)
}

func (f *evaluationFlags) addReading(cmd *cobra.Command) {
	cmd.Flags().StringSliceVar(&f.runs, "runs", nil, "only the runs with these comma-separated `NAMES` (default all)")
	f.addFilter(cmd)
	f.addConfig(cmd)
	f.addJSON(cmd)
}

// chosenAgent lays the flags over the config.
func (f *evaluationFlags) chosenAgent(cmd *cobra.Command) (evaluate.Agent, error) {
	a := f.agent
	given := f.agent.Endpoint
	changed := cmd.Flags().Changed
	if !changed("config") {
		return a, nil
	}
	loaded, err := config.Load(f.configFile)
	a.Endpoint = loaded.Endpoint
	a.Models = loaded.Models
	override(changed("endpoint"), &a.Endpoint.URL, given.URL)
	override(changed("protocol"), &a.Endpoint.Protocol, given.Protocol)
	override(changed("key-command"), &a.Endpoint.KeyCommand, given.KeyCommand)
	return a, err
}

func (f *evaluationFlags) grading(cmd *cobra.Command, dir string, screen *display) (evaluate.Options, error) {
	opts, err := f.options(cmd)
	return evaluate.Options{
		Dir: dir, Filter: f.filter, Cutoff: f.cutoff, Sandbox: opts.Sandbox, Jobs: opts.Jobs,
		TimeoutSeconds: opts.Settings.TimeoutSeconds, Limits: opts.Settings.Limits, Credentials: opts.Credentials,
		Progress: screen.progress, Warn: screen.warn,
	}, err
}

func (f *evaluationFlags) reading(cmd *cobra.Command, dir string) (evaluate.ReadOptions, error) {
	a, err := f.chosenAgent(cmd)
	return evaluate.ReadOptions{Dir: dir, Runs: f.runs, Filter: f.filter, Models: a.Models}, err
}
