package testbed

import (
	"context"
	"fmt"
	"os"

	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/sandbox"
	"github.com/fixmine/fixmine/internal/setup"
	"github.com/fixmine/fixmine/internal/setup/registries"
	"github.com/fixmine/fixmine/internal/setup/trust"
)

const (
	withheldForCommands = "the commands, variables or image of this install came with the dataset, " +
		"so it gets none of your registry passwords, `install_env` or `install_files`; if it needs them, " + trust.Remedy
	withheldForRecord = "the dataset's record of dependencies has been changed to hold an address or a variable, " +
		"so this install gets none of your registry passwords, `install_env` or `install_files`; " +
		"get the dataset again from its maker"
)

// network is how an install reaches the user's package registries.
type network struct {
	registries.Settings
	// withheld says why the install gets no credentials, if it gets none.
	withheld string
}

// network decides which credentials an install gets. found holds the registry settings that its language has found.
func (c credentials) network(found language.Access, change setup.Change, image sandbox.Image) *network {
	n := &network{Settings: registries.Settings{Found: found, Named: c.access, Hosts: c.Hosts}}
	switch {
	case !c.Trusted && (!trust.Commands(change.Recipe) || !trust.Image(image.Name, image.Dockerfile)):
		n.withheld = withheldForCommands
	case trust.Steers(change.Recorded):
		n.withheld = withheldForRecord
	case len(change.Recipe.Install) > 0:
		n.Passwords = registries.Given
		n.Env = change.Recipe.Env
	default:
		n.Passwords = registries.OnHost
		n.Env = change.Recipe.Env
	}
	return n
}

// runOnline is [Host.runGuarded] for an install's command, which gets a proxy to the registries.
// It adds to the command's output what the proxy has refused, with the remedy.
func (s *shell) runOnline(ctx context.Context, session Session, exchange string) (sandbox.Result, error) {
	own := s.clone()
	if _, isShared := s.host.sandbox.(sandbox.Shared); isShared {
		// This is the build of an exported image, which has the network and was checked with [trust] before it began.
		own.grant(s.network.Found)
		return s.host.runGuarded(ctx, own.specFor(ctx, session), exchange)
	}
	machine, err := s.host.withPrograms(ctx, s.machine, map[string][]string{"perl": {"perl"}})
	if err != nil {
		return sandbox.Result{}, fmt.Errorf("adding perl, which relays an install's connections, to the image: %w", err)
	}
	dir, err := os.MkdirTemp(s.host.cache.temp, "")
	if err != nil {
		return sandbox.Result{}, err
	}
	defer func() { _ = cache.Remove(dir) }()
	proxy, err := registries.Open(s.network.Settings, dir)
	if err != nil {
		return sandbox.Result{}, fmt.Errorf("reading your registry settings: %w", err)
	}
	defer proxy.Close()
	own.grant(proxy.Access)
	spec := own.specFor(ctx, session)
	spec.Image = machine.Image
	proxy.Connect(&spec)
	result, err := s.host.runGuarded(ctx, spec, exchange)

	notes := proxy.Problems()
	if result.ExitCode != 0 {
		notes = append(notes, proxy.Hint(LastLines(s.log.output.String())))
		if proxy.Withheld {
			notes = append(notes, s.network.withheld)
		}
	}
	for _, note := range notes {
		if note != "" {
			fmt.Fprintln(s.Log(), "fixmine:", note)
		}
	}
	return result, err
}
