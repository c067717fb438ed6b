package python

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/internal/language"
)

// Install installs the base's dependencies and then the fix's, so that where
// the two differ, the fix's version is the one that stays.
func (p *plan) Install(ctx context.Context, site language.Site) (language.Installed, error) {
	var installed language.Installed
	first := site.Sides[0]
	if err := first.Run(ctx, p.installer.create(p.python, p.venvDir(), len(p.project.Recipe.Install) > 0)); err != nil {
		const tools = "uv or Python's venv module (python3-venv on Debian)"
		return installed, fmt.Errorf("making a virtual environment, which needs %s: %w", tools, err)
	}
	if p.base.backend != nil || p.fix.backend != nil {
		if err := p.createBuilder(ctx, first); err != nil {
			return installed, err
		}
	}
	var own, urls []string
	sides := []*side{p.base, p.fix}
	for i, shell := range site.Sides {
		current := sides[i]
		project, err := p.prepareBackend(ctx, shell, current)
		if err != nil {
			return installed, err
		}
		own = slices.Concat(own, []string{project.name}, current.local)
		hinted := current.hinted(project)
		chosen := current.choose(project, hinted...)
		commands, err := p.installFor(ctx, shell, chosen)
		if conflicts(err) && len(hinted) > 0 && len(p.project.Recipe.Install) == 0 {
			fmt.Fprintln(shell.Log(), "The extras that the tests seem to use do not fit; installing without them.")
			chosen = current.choose(project)
			commands, err = p.installFor(ctx, shell, chosen)
		}
		if err != nil {
			return installed, err
		}
		urls = mergeURLs(urls, chosen.requirements)
		installed.Commands = append(installed.Commands, commands...)
	}
	if err := p.repeat(ctx, site, urls); err != nil {
		return installed, err
	}
	installed.Commands = slices.Compact(installed.Commands)
	err := p.finish(ctx, site, own, &installed)
	return installed, err
}

// createBuilder makes the back end's environment. Before Python 3.12, venv puts an old setuptools in it.
// That is removed, because pip would keep it, whereas an isolated build gets the latest.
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
	if len(p.project.Recipe.Install) > 0 {
		return p.project.Recipe.Install, language.RunScripts(ctx, shell, p.project.Recipe.Install)
	}
	record := chosen.command()
	if len(p.frozen) > 0 {
		return []string{record}, nil
	}
	err := p.install(ctx, shell, p.venvDir(), chosen)
	if conflicts(err) && len(chosen.constraints) > 0 {
		fmt.Fprintln(shell.Log(), "The locked versions do not fit; installing without them.")
		err = p.install(ctx, shell, p.venvDir(), needs{requirements: chosen.requirements})
	}
	return []string{record}, err
}

var (
	conflictSigns = []string{
		"ResolutionImpossible", "No solution found", "unsatisfiable", "No matching distribution",
		"Failed to build", "failed building",
	}
	outageSigns = []string{"Retrying (Retry(", "Could not fetch URL", "Failed to fetch"}
)

// conflicts reports whether an install failed because its versions do not fit. A registry that is down does not count,
// since that must not change what is installed.
func conflicts(err error) bool {
	tail, _, _ := language.Ended(err)
	printed := func(sign string) bool { return strings.Contains(tail, sign) }
	return slices.ContainsFunc(conflictSigns, printed) && !slices.ContainsFunc(outageSigns, printed)
}

func (p *plan) install(ctx context.Context, shell language.Shell, dir string, wanted needs, flags ...string) error {
	if len(wanted.requirements) == 0 {
		return nil
	}
	command := p.installer.pip(dir, "install",
		"-r", language.ExchangeDir+"/requirements.txt", "-c", language.ExchangeDir+"/constraints.txt")
	command.Argv = append(command.Argv, flags...)
	command.Title = language.Summary(git.WithoutCredentials(command.Title + " " + strings.Join(wanted.requirements, " ")))
	command.Inputs = map[string]string{
		"requirements.txt": strings.Join(wanted.requirements, "\n") + "\n",
		"constraints.txt":  strings.Join(wanted.constraints, "\n") + "\n",
	}
	if p.Known.Dated && !slices.Contains(flags, "--no-deps") {
		dated := command
		dated.Argv = append(slices.Clip(command.Argv), "--exclude-newer", p.project.Date.Format(time.RFC3339))
		if err := shell.Run(ctx, dated); !conflicts(err) {
			return err
		}
		fmt.Fprintln(shell.Log(), "The releases of that date do not fit, or the registry has no dates; installing today's.")
	}
	return shell.Run(ctx, command)
}

// repeat brings the environment to the versions that a task records. Nothing is
// resolved again: the record holds both sides' packages, which need not agree
// with each other, and lacks the project, which some of them may ask for.
func (p *plan) repeat(ctx context.Context, site language.Site, urls []string) error {
	if len(p.frozen) == 0 {
		return nil
	}
	if len(p.project.Recipe.Install) == 0 {
		if err := p.install(ctx, site.Last(), p.venvDir(), needs{requirements: urls}, "--no-deps"); err != nil {
			return err
		}
	}
	have := distributions(site.Root.FS(), p.python.sitePackages(p.project.Place.InSite(venvName)))
	var missing []string
	for _, pin := range p.frozen {
		if name, version, _ := strings.Cut(pin, "=="); have[name] != version {
			missing = append(missing, oneLine(pin))
		}
	}
	return p.install(ctx, site.Last(), p.venvDir(), needs{requirements: missing}, "--no-deps")
}

// mergeURLs adds those of lines that name a URL. Each replaces an earlier one
// for the same package.
func mergeURLs(urls, lines []string) []string {
	for _, line := range lines {
		if !byURL(line) {
			continue
		}
		name := packageOf(line)
		urls = slices.DeleteFunc(urls, func(earlier string) bool {
			return earlier == line || name != "" && name == packageOf(earlier) && !slices.Contains(lines, earlier)
		})
		urls = append(urls, line)
	}
	return urls
}
