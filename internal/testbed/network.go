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

// connect is [shell.specFor] with a proxy to the registries, if the shell has a network. The caller closes the proxy.
func (s *shell) connect(ctx context.Context, session Session) (sandbox.Spec, *proxy, error) {
	if s.network == nil {
		return s.specFor(ctx, session), nil, nil
	}
	own := s.clone()
	if _, isShared := s.host.sandbox.(sandbox.Shared); isShared {
		// This is the build of an exported image, which has the network and was checked with [trust] before it began.
		own.grant(s.network.Found)
		return own.specFor(ctx, session), nil, nil
	}
	machine, err := s.host.withPrograms(ctx, s.machine, map[string][]string{"perl": {"perl"}})
	if err != nil {
		return sandbox.Spec{}, nil, fmt.Errorf("adding perl, which relays an install's connections, to the image: %w", err)
	}
	p, err := s.network.openProxy(s.host.cache.temp)
	if err != nil {
		return sandbox.Spec{}, nil, fmt.Errorf("reading your registry settings: %w", err)
	}
	own.grant(p.install.Access)
	spec := own.specFor(ctx, session)
	spec.Image = machine.Image
	p.install.Connect(&spec)
	return spec, p, nil
}

// proxy serves one install command. That of any other command is nil.
type proxy struct {
	install *registries.Install
	dir     string
	// withheld says why the command lacks credentials that the user has, if it does.
	withheld string
}

// openProxy keeps its files in temp, which the caller removes in the end.
func (n *network) openProxy(temp string) (*proxy, error) {
	dir, err := os.MkdirTemp(temp, "")
	if err != nil {
		return nil, err
	}
	install, err := registries.Open(n.Settings, dir)
	if err != nil {
		return nil, err
	}
	p := &proxy{install: install, dir: dir}
	if install.Withheld {
		p.withheld = n.withheld
	}
	return p, nil
}

func (p *proxy) close() {
	if p != nil {
		p.install.Close()
		_ = cache.Remove(p.dir)
	}
}

// explain adds to a command's output what it was refused, with the remedy.
func (p *proxy) explain(output *Excerpt, result sandbox.Result) {
	if p == nil {
		return
	}
	notes := p.install.Problems()
	if result.ExitCode != 0 {
		notes = append(notes, p.install.Hint(LastLines(output.String())), p.withheld)
	}
	for _, note := range notes {
		if note != "" {
			fmt.Fprintln(output, "fixmine:", note)
		}
	}
}
