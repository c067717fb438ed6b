// Package agent says how each agent is installed and started. A preset is an entry
// in [presets] and a script of its name, which runs in the sandbox.
package agent

import (
	"cmp"
	"context"
	"embed"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/language/javascript"
	"github.com/fixmine/fixmine/internal/language/python"
	"github.com/fixmine/fixmine/internal/model"
	"github.com/fixmine/fixmine/internal/testbed"
	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/task"
)

//go:embed presets
var scripts embed.FS

// The agents that fixmine does not install.
const (
	Gold    = "gold"
	Noop    = "noop"
	Command = "command"
)

// Agent is a preset, or the user's command.
type Agent struct {
	Name, Version string
	// Protocol is empty for an agent that speaks any.
	Protocol string
	// Script is the shell text that starts it.
	Script string
	// Dir is the user's directory for a command.
	Dir string

	// liteLLM says that its users may write a model's name as LiteLLM does, after its protocol and a slash.
	liteLLM bool
	// asksItself, if set, is [Agent.MustAskItself].
	asksItself func(model string, endpoint task.Endpoint) bool
	// packages gives the system packages for each program that an image must have.
	packages map[string][]string
	// source is nil for an agent with no install.
	source func(ctx context.Context, machine *language.Machine, version string) (source, error)
}

// source is where a release comes from: an npm package, or the tool's own install.
type source struct {
	language.Tool
	npmName, npmVersion string
}

var npmPlatform = "linux-" + strings.Replace(runtime.GOARCH, "amd64", "x64", 1)

var presets = []Agent{
	{
		Name: "claude-code", Version: "2.1.358", Protocol: model.Anthropic,
		packages: map[string][]string{"bash": {"bash"}},
		// It resolves aliases and suffixes such as [1m], and a subscription serves no other program.
		asksItself: func(modelName string, endpoint task.Endpoint) bool {
			return model.IsAlias(modelName) || strings.HasSuffix(modelName, "]") || endpoint.Auth == model.AsSubscription
		},
		source: func(ctx context.Context, machine *language.Machine, version string) (source, error) {
			name := "@anthropic-ai/claude-code-" + npmPlatform
			if len(machine.Find(ctx, "/lib*/ld-linux-*")) == 0 {
				name += "-musl"
			}
			return source{npmName: name, npmVersion: version}, nil
		},
	},
	{
		Name: "codex", Version: "0.177.3", Protocol: model.OpenAI,
		source: func(_ context.Context, _ *language.Machine, version string) (source, error) {
			return source{npmName: "@openai/codex", npmVersion: version + "-" + npmPlatform}, nil
		},
	},
	{
		Name: "gemini-cli", Version: "0.72.0", Protocol: model.Gemini,
		packages: map[string][]string{"bash": {"bash"}, "node": {"nodejs"}},
		// It resolves aliases, and replaces some models by later ones.
		asksItself: func(string, task.Endpoint) bool { return true },
		source: func(ctx context.Context, machine *language.Machine, version string) (source, error) {
			tool, err := javascript.Tool(ctx, machine, 20)
			return source{tool, "@google/gemini-cli", version}, err
		},
	},
	{
		Name: "mini-swe-agent", Version: "2.4.6", packages: map[string][]string{"pip3": {"python3-venv"}}, liteLLM: true,
		source: func(ctx context.Context, machine *language.Machine, version string) (source, error) {
			tool, err := python.Tool(ctx, machine, ">=3.10", testbed.ProgramDir, "mini-swe-agent=="+version)
			return source{Tool: tool}, err
		},
	},
	{Name: Gold, Script: "true"},
	{Name: Noop, Script: "true"},
}

// Names lists the presets.
func Names() []string {
	var names []string
	for _, preset := range presets {
		names = append(names, preset.Name)
	}
	return names
}

var release = regexp.MustCompile(`^\d+\.\d+[\w.-]*$`)

// Preset finds one by its name or its first word. version, if set, replaces the pinned release.
func Preset(name, version string) (Agent, error) {
	i := slices.IndexFunc(presets, func(a Agent) bool { return strings.HasPrefix(a.Name+"-", name+"-") })
	if i < 0 {
		const unknown = "there is no agent %q; the presets are %s, and --command runs any other"
		return Agent{}, usage.Errorf(unknown, name, strings.Join(Names(), ", "))
	}
	a := presets[i]
	if version != "" && (!a.IsProgram() || !release.MatchString(version)) {
		return a, usage.Errorf("%q is no release of %s; give an exact one, or leave --agent-version out", version, a.Name)
	}
	script, _ := scripts.ReadFile("presets/" + a.Name + ".sh") // Only a program has one.
	a.Version = cmp.Or(version, a.Version)
	a.Script = cmp.Or(a.Script, string(script))
	return a, nil
}

// IsProgram reports whether it is a preset that needs a model.
func (a Agent) IsProgram() bool { return a.source != nil }

// MustAskItself reports whether only the agent itself can check its model, since its request would differ from fixmine's.
func (a Agent) MustAskItself(model string, endpoint task.Endpoint) bool {
	return a.asksItself != nil && a.asksItself(model, endpoint)
}

// Sends returns the name under which the agent asks for a model. A router's name, such as
// openai/gpt-5, reaches the router whole. The providers know no such names, nor can Gemini's paths hold one.
func (a Agent) Sends(modelName string, endpoint task.Endpoint) string {
	if a.liteLLM && (endpoint.Protocol == model.Gemini || model.IsOfficial(endpoint)) {
		return strings.TrimPrefix(modelName, endpoint.Protocol+"/")
	}
	return modelName
}

// Env tells the agent's script which model to use, and how.
func (a Agent) Env(model, effort string, endpoint task.Endpoint) []string {
	return []string{
		"FIXMINE_MODEL=" + a.Sends(model, endpoint),
		"FIXMINE_EFFORT=" + effort,
		"FIXMINE_PROTOCOL=" + endpoint.Protocol,
		"FIXMINE_AUTH=" + endpoint.Auth,
	}
}

var instructions = regexp.MustCompile(`(?i)(?:^|/)(?:(?:agents?|claude|gemini)(?:\.local|\.override)?\.md` +
	`|\.(?:cursor|windsurf|cline)rules|\.mcp\.json|\.aider[^/]*` +
	`|\.(?:claude|codex|gemini|cursor|agents|windsurf|clinerules)(?:/.*)?` +
	`|\.github/(?:copilot-instructions\.md|(?:instructions|prompts|agents|skills)/.*))$`)

// IsInstructions reports whether a file of a repository is there to instruct agents.
func IsInstructions(name string) bool { return instructions.MatchString(name) }
