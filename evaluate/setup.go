package evaluate

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/evaluate/internal/agent"
	"github.com/fixmine/fixmine/evaluate/internal/gateway"
	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/internal/dataset/runs"
	"github.com/fixmine/fixmine/internal/dataset/store"
	"github.com/fixmine/fixmine/internal/model"
	"github.com/fixmine/fixmine/internal/statement"
	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/task"
)

// Agent says what is measured.
type Agent struct {
	// Preset is one of [Presets]. Version, if set, replaces its pinned release.
	Preset, Version string
	// Command is shell text to run in place of a preset. Dir, if set, is a directory
	// that it sees, read-only, at /agent.
	Command, Dir string
	// Model is needed by a preset that is a program. Effort is in that program's own words.
	Model, Effort string
	Endpoint      task.Endpoint
	// Models holds prices and aliases, by the model's name.
	Models map[string]task.Model
}

// Presets lists the agents that can be named.
func Presets() []string { return agent.Names() }

// plainWord can stand in a preset's settings without quoting.
var plainWord = regexp.MustCompile(`^(?:\w[\w.:/@\[\]-]*)?$`)

// resolve checks the choice. The endpoint has no protocol for an agent without a model.
func (a Agent) resolve() (chosen agent.Agent, endpoint task.Endpoint, err error) {
	switch {
	case (a.Preset == "") == (a.Command == ""):
		err = usage.Errorf("give either --agent, as one of %s, or --command", strings.Join(Presets(), ", "))
	case a.Preset != "" && a.Dir != "", a.Command != "" && a.Version != "":
		err = usage.Errorf("--agent-dir goes with --command, and --agent-version with --agent")
	case !plainWord.MatchString(a.Model) || !plainWord.MatchString(a.Effort):
		err = usage.Errorf("--model and --effort take one word each, of letters, digits and . : / @ - _")
	case a.Preset != "":
		chosen, err = agent.Preset(a.Preset, a.Version)
	default:
		chosen = agent.Agent{Name: agent.Command, Script: a.Command}
	}
	switch endpoint = a.Endpoint; {
	case err != nil:
	case chosen.IsProgram() && a.Model == "":
		err = usage.Errorf("%s needs --model, so that its replies can be held against it", chosen.Name)
	case chosen.Protocol != "" && cmp.Or(endpoint.Protocol, chosen.Protocol) != chosen.Protocol:
		err = usage.Errorf("%s speaks the %s protocol, and not %s; leave the protocol out", chosen.Name, chosen.Protocol, endpoint.Protocol)
	case !chosen.IsProgram() && (a.Preset != "" || a.Model+endpoint.Protocol+endpoint.URL == ""):
		endpoint = task.Endpoint{}
	default:
		endpoint.Protocol = cmp.Or(endpoint.Protocol, chosen.Protocol, model.ProtocolOf(a.Model))
		endpoint, err = model.Complete(endpoint)
	}
	return chosen, endpoint, err
}

// setUp checks a run's options, before anything is started or stored.
func (r *runner) setUp() (err error) {
	opts := &r.opts
	opts.Repeats, opts.AgentTimeoutSeconds, opts.AgentFiles = cmp.Or(opts.Repeats, 3), cmp.Or(opts.AgentTimeoutSeconds, 1800), cmp.Or(opts.AgentFiles, "keep")
	switch {
	case opts.AgentFiles != "keep" && opts.AgentFiles != "strip":
		return usage.Errorf("--agent-files is keep or strip, and not %q", opts.AgentFiles)
	case opts.Repeats < 0 || opts.Repeats > 1000:
		return usage.Errorf("--repeats is from 1 to 1000")
	case !(opts.Budget >= 0) || opts.TokenBudget < 0 || !(opts.AgentTimeoutSeconds > 0):
		return usage.Errorf("a budget or a time limit is below zero; give a positive number")
	case opts.Budget > 0 && model.Catalog(opts.Agent.Models).Price(opts.Agent.Model) == task.Price{}:
		return usage.Errorf("--budget needs the price of the model %q; put it under `models` in a --config file, or give --token-budget", opts.Agent.Model)
	}
	if r.registries, err = gateway.Registries(opts.Registries); err != nil {
		return err
	}
	if err := r.keepRelease(); err != nil {
		return err
	}
	if r.agent, r.endpoint, err = opts.Agent.resolve(); err != nil || opts.Agent.Dir == "" {
		return err
	}
	if r.agent.Dir, err = r.agentDir(); err == nil {
		r.agent.Version, err = digestFolder(r.agent.Dir)
	}
	return err
}

// keepRelease has a run go on with the release of the agent that it began with, where fixmine pins another.
func (r *runner) keepRelease() error {
	chosen := &r.opts.Agent
	if r.opts.Name == "" || chosen.Preset == "" || chosen.Version != "" {
		return nil
	}
	run, err := runs.At(r.Dir, r.opts.Name)
	if err != nil {
		return err
	}
	preset, err := agent.Preset(chosen.Preset, "")
	if err != nil {
		return err
	}
	header, worked, err := run.State()
	if worked && header.Harness.Agent == preset.Name {
		chosen.Version = header.Harness.AgentVersion
	}
	return err
}

// agentDir refuses a directory that would show answers or keys.
func (r *runner) agentDir() (string, error) {
	real := func(path string) string {
		path, _ = filepath.Abs(path) // What cannot be found holds nothing.
		path, _ = filepath.EvalSymlinks(path)
		return strings.TrimSuffix(path, "/") + "/"
	}
	if info, err := os.Stat(r.opts.Agent.Dir); err != nil || !info.IsDir() {
		return "", usage.Errorf("--agent-dir: %s is no folder", r.opts.Agent.Dir)
	}
	dir := real(r.opts.Agent.Dir)
	home, _ := os.UserHomeDir()
	shared, _ := cache.Open()
	state, err := store.At(r.Dir).KnownState()
	if err != nil {
		return "", fmt.Errorf("checking that --agent-dir shows no source of the dataset: %w", err)
	}
	for _, private := range append(state.Paths(), r.Dir, shared.Path(), home) {
		if at := real(private); private != "" && at != "/" && (strings.HasPrefix(at, dir) || private != home && strings.HasPrefix(dir, at)) {
			return "", usage.Errorf("--agent-dir would show the agent %s; give a folder that holds the agent alone", private)
		}
	}
	return filepath.Clean(dir), nil
}

// described is the part of the harness that the options decide.
func (r *runner) described() task.Harness {
	h := task.Harness{
		Agent: r.agent.Name, AgentVersion: r.agent.Version, Command: r.opts.Agent.Command, Model: r.opts.Agent.Model, Effort: r.opts.Agent.Effort,
		Protocol: r.endpoint.Protocol, Endpoint: model.PublicURL(r.endpoint.URL), Prompt: statement.PromptDigest(), AgentFiles: r.opts.AgentFiles,
		Registries: slices.Sorted(maps.Keys(r.registries)), AgentTimeoutSeconds: r.opts.AgentTimeoutSeconds,
	}
	if r.agent.IsProgram() {
		h.Preset = cache.Key(r.agent.Script)[:12]
	}
	return h
}
