package php

import (
	"context"
	"encoding/json"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/language"
)

const (
	vendorName = "composer"
	// The autoloader lists the project's own classes, so it is made for each tree.
	flags          = " --no-progress --no-scripts --no-plugins"
	installCommand = "composer install --no-autoloader" + flags
)

// Install installs the fix's packages, with those of the base that it drops.
func (p *plan) Install(ctx context.Context, site language.Site) (language.Installed, error) {
	installed := language.Installed{Commands: p.recipe.Install}
	if len(installed.Commands) == 0 {
		installed.Commands = []string{installCommand}
	}
	script := strings.Join(installed.Commands, "\n")
	inputs := map[string]string{}
	var dropped []string
	for _, name := range slices.Sorted(maps.Keys(p.base.needs)) {
		if p.fix.needs[name] == "" && strings.Contains(name, "/") && !strings.HasPrefix(name, "-") {
			dropped = append(dropped, language.Quote(name+":"+p.base.needs[name]))
		}
	}
	if lock := p.frozen.Locks["composer.lock"]; lock != "" {
		inputs["composer.lock"] = lock
		script = "cp " + language.ExchangeDir + "/composer.lock .\n" + script
	} else if len(dropped) > 0 {
		script += "\ncomposer require --dev --no-install" + flags + " " + strings.Join(dropped, " ") + "\n" + installCommand
	}
	command := language.Script(script + "\nmkdir -p vendor; cp -pPR vendor " + p.place.Deps(vendorName) + "\n[ ! -f composer.lock ] || cp composer.lock " + language.OutputFile)
	command.Title = installed.Commands[0]
	command.Inputs = inputs
	command.Output = func(r io.Reader) error {
		text, err := io.ReadAll(r)
		var lock struct {
			Packages []side
			Dev      []side `json:"packages-dev"`
		}
		if err == nil {
			err = json.Unmarshal(text, &lock)
		}
		for _, found := range append(lock.Packages, lock.Dev...) {
			installed.Dependencies = append(installed.Dependencies, found.Name+":"+found.Version)
		}
		if slices.Sort(installed.Dependencies); !p.fix.locked || len(dropped) > 0 {
			installed.Locks = map[string]string{"composer.lock": string(text)}
		}
		return err
	}
	err := site.Last().Run(ctx, command)
	return installed, err
}

// Copies is rarely needed: Composer takes the root package for any version of itself.
func (p *plan) Copies(deps fs.FS) []string {
	if folder := path.Join(p.place.InDeps(vendorName), p.base.Name); p.base.Name != "" && language.HasAny(deps, folder) {
		return []string{folder}
	}
	return nil
}

// Build copies the packages into the tree, since the autoloader goes by where they are.
func (p *plan) Build(ctx context.Context, shell language.Shell, _ fs.FS) error {
	command := language.Script("mkdir -p vendor; cp -pPR " + p.place.Deps(vendorName) + "/. vendor; composer dump-autoload --dev --no-scripts --no-plugins")
	command.Title = "composer dump-autoload"
	return shell.Run(ctx, command)
}
