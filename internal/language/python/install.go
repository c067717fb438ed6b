package python

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/fixmine/fixmine/internal/language"
)

// Install installs the base's dependencies and then the fix's, so that where
// the two differ, the fix's version is the one that stays.
func (p *plan) Install(ctx context.Context, site language.Site) (language.Installed, error) {
	var installed language.Installed
	first := site.Sides[0]
	if err := first.Run(ctx, p.installer.create(p.python, p.venvDir(), len(p.recipe.Install) > 0)); err != nil {
		return installed, fmt.Errorf("making a virtual environment, which needs uv or Python's venv module (python3-venv on Debian): %w", err)
	}
	if p.base.backend != nil || p.fix.backend != nil {
		if err := p.createBuilder(ctx, first); err != nil {
			return installed, err
		}
	}
	var own, urls []string
	for i, shell := range site.Sides {
		current := []*side{p.base, p.fix}[i]
		project, err := p.prepareBackend(ctx, shell, current)
		if err != nil {
			return installed, err
		}
		own = append(append(own, project.name), current.local...)
		hinted := current.hinted(project)
		chosen := current.choose(project, hinted...)
		commands, err := p.installFor(ctx, shell, chosen)
		if tail, failed, _ := language.Ended(err); failed && len(hinted) > 0 && len(p.recipe.Install) == 0 && conflicts(tail) {
			fmt.Fprintln(shell.Log(), "The extras that the tests seem to use do not fit; installing without them.")
			chosen = current.choose(project)
			commands, err = p.installFor(ctx, shell, chosen)
		}
		urls = mergeURLs(urls, chosen.requirements)
		if err != nil {
			return installed, err
		}
		installed.Commands = append(installed.Commands, commands...)
	}
	if err := p.repeat(ctx, site, urls); err != nil {
		return installed, err
	}
	installed.Commands = slices.Compact(installed.Commands)
	return installed, p.finish(ctx, site, own, &installed)
}

// createBuilder makes the backend's environment. Before Python 3.12, venv puts an old
// setuptools in it, which pip would keep where a build of its own takes the latest.
func (p *plan) createBuilder(ctx context.Context, shell language.Shell) error {
	if err := shell.Run(ctx, p.installer.create(p.python, p.builderDir(), false)); err != nil || p.installer.uv != "" {
		return err
	}
	return shell.Run(ctx, p.installer.pip(p.builderDir(), "uninstall", "setuptools"))
}

// prepareBackend installs what the project needs to build offline, and returns
// what it declares.
func (p *plan) prepareBackend(ctx context.Context, shell language.Shell, s *side) (*metadata, error) {
	if s.backend == nil {
		return s.metadata, nil
	}
	if err := p.install(ctx, shell, p.builderDir(), needs{requirements: s.backend.requires}); err != nil {
		return nil, err
	}
	more, err := p.call(ctx, shell, s.backend, "requires")
	if err != nil {
		return nil, err
	}
	if err := p.install(ctx, shell, p.builderDir(), needs{requirements: more}); err != nil || s.metadata != nil {
		return s.metadata, err
	}
	headers, err := p.call(ctx, shell, s.backend, "metadata")
	return parseMetadata(headers), err
}

// installFor fills the tests' environment, and returns the commands to record.
func (p *plan) installFor(ctx context.Context, shell language.Shell, chosen needs) ([]string, error) {
	if len(p.recipe.Install) > 0 {
		return p.recipe.Install, language.RunScripts(ctx, shell, p.recipe.Install)
	}
	record := chosen.command()
	if len(p.frozen) > 0 {
		return []string{record}, nil
	}
	err := p.install(ctx, shell, p.venvDir(), chosen)
	if exit := new(language.ExitError); errors.As(err, &exit) && len(chosen.constraints) > 0 && conflicts(exit.Tail) {
		fmt.Fprintln(shell.Log(), "The locked versions do not fit; installing without them.")
		err = p.install(ctx, shell, p.venvDir(), needs{requirements: chosen.requirements})
	}
	return []string{record}, err
}

// conflicts tells a lock file that is out of date from a registry that is down,
// which must not change what is installed.
func conflicts(output string) bool {
	says := func(signs ...string) bool {
		return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(output, sign) })
	}
	return says("ResolutionImpossible", "No solution found", "unsatisfiable", "No matching distribution", "Failed to build", "failed building") &&
		!says("Retrying (Retry(", "Could not fetch URL", "Failed to fetch")
}

func (p *plan) install(ctx context.Context, shell language.Shell, dir string, wanted needs, flags ...string) error {
	if len(wanted.requirements) == 0 {
		return nil
	}
	command := p.installer.pip(dir, "install", "-r", language.ExchangeDir+"/requirements.txt", "-c", language.ExchangeDir+"/constraints.txt")
	command.Argv = append(command.Argv, flags...)
	command.Title = language.Summary(language.Redact(command.Title + " " + strings.Join(wanted.requirements, " ")))
	command.Inputs = map[string]string{
		"requirements.txt": strings.Join(wanted.requirements, "\n") + "\n",
		"constraints.txt":  strings.Join(wanted.constraints, "\n") + "\n",
	}
	if !p.date.IsZero() && !slices.Contains(flags, "--no-deps") {
		dated := command
		dated.Argv = append(slices.Clip(command.Argv), "--exclude-newer", p.date.Format(time.RFC3339))
		err := shell.Run(ctx, dated)
		if exit, ok := errors.AsType[*language.ExitError](err); !ok || !conflicts(exit.Tail) {
			return err
		}
		fmt.Fprintln(shell.Log(), "The releases of that date do not fit, or the registry has no dates; installing today's.")
	}
	return shell.Run(ctx, command)
}
