package testbed

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/sandbox"
	"github.com/fixmine/fixmine/internal/setup/registries"
	"github.com/fixmine/fixmine/internal/setup/trust"
	"github.com/fixmine/fixmine/internal/usage"
)

const (
	withheldForCommands = "the commands, variables or image of this install came with the dataset, " +
		"so it gets none of your registry passwords, `install_env` or `install_files`; if it needs them, " + trust.Remedy
	withheldForRecord = "the dataset's record of dependencies has been changed to hold an address or a variable, " +
		"so this install gets none of your registry passwords, `install_env` or `install_files`; " +
		"get the dataset again from its maker"
)

// online is what an install's shell has more than others.
type online struct {
	// found holds the registry settings that the toolchain has found.
	found language.Access
}

// connect makes the shell an install's: its commands can reach the user's registries.
func (s *shell) connect(settings language.Access) { s.online = &online{found: settings} }

// wayOut is the proxy of one install command. That of any other command is nil.
type wayOut struct {
	install *registries.Install
	dir     string
	// withheld says why the command lacks the user's credentials, if it does.
	withheld string
}

// specFor completes the variables and mounts of one command. The caller closes the way out.
func (s *shell) specFor(ctx context.Context, env []string) (sandbox.Spec, *wayOut, error) {
	own := *s
	own.spec.Env = slices.Clone(s.spec.Env)
	own.spec.Mounts = slices.Clone(s.spec.Mounts)
	own.path = slices.Clone(s.path)
	own.latePath = slices.Clone(s.latePath)
	if s.online == nil {
		own.spec.Env = own.env(env)
		return own.spec, nil, nil
	}
	if _, isShared := s.bed.lab.sandbox.(sandbox.Shared); isShared {
		// This is the build of an exported image, which [trust] has let start.
		own.grant(s.online.found)
		own.spec.Env = own.env(env)
		return own.spec, nil, nil
	}
	image, err := s.bed.imageWithDoor(ctx)
	if err != nil {
		return sandbox.Spec{}, nil, err
	}
	way, err := s.bed.openWayOut(s.online.found)
	if err != nil {
		return sandbox.Spec{}, nil, fmt.Errorf("reading your registry settings: %w", err)
	}
	own.grant(way.install.Access)
	own.spec.Image = image
	own.spec.Env = own.env(env)
	way.install.Connect(&own.spec)
	return own.spec, way, nil
}

// imageWithDoor adds perl, which relays connections out of a container, to an image that lacks it.
func (b *Workspace) imageWithDoor(ctx context.Context) (string, error) {
	if b.imageSpec.Name == "" && b.imageSpec.Dockerfile == "" {
		return b.machine.Image, nil
	}
	machine, err := b.MachineWith(ctx, map[string][]string{"perl": {"perl"}})
	if err != nil {
		return "", fmt.Errorf("adding perl, which relays an install's connections, to the image: %w", err)
	}
	return machine.Image, nil
}

func (b *Workspace) openWayOut(found language.Access) (*wayOut, error) {
	recipe := b.subject.Recipe
	settings := registries.Settings{Found: found, Named: b.lab.credentials, Hosts: b.lab.named.Hosts}
	var why string
	switch {
	case !b.lab.named.Trusted && (!trust.Commands(recipe) || !trust.Image(b.imageSpec.Name, b.imageSpec.Dockerfile)):
		why = withheldForCommands
	case trust.Steers(b.subject.Recorded):
		why = withheldForRecord
	case len(recipe.Install) > 0:
		settings.Passwords = registries.Given
		settings.Env = recipe.Env
	default:
		settings.Passwords = registries.OnHost
		settings.Env = recipe.Env
	}
	dir, err := os.MkdirTemp(b.lab.temp, "")
	if err != nil {
		return nil, err
	}
	install, err := registries.Open(settings, dir)
	if err != nil {
		return nil, err // The folder goes with the lab's.
	}
	way := &wayOut{install: install, dir: dir}
	if install.Withheld {
		way.withheld = why
	}
	return way, nil
}

func (w *wayOut) close() {
	if w != nil {
		w.install.Close()
		_ = cache.Remove(w.dir) // What is left goes with the lab's folder.
	}
}

// explain adds to a command's output what it was refused, with the remedy.
func (w *wayOut) explain(output *Excerpt, result sandbox.Result) {
	if w == nil {
		return
	}
	notes := w.install.Problems()
	if result.ExitCode != 0 {
		notes = append(notes, w.install.Hint(LastLines(output.String())), w.withheld)
	}
	for _, note := range notes {
		if note != "" {
			fmt.Fprintln(output, "fixmine:", note)
		}
	}
}

// mayBuild refuses to build from a dataset's own image or Dockerfile. An engine
// builds on the host's network, where nothing can stand between.
func (l *Host) mayBuild(image sandbox.Image) error {
	isBuilt := image.Dockerfile != "" || len(image.Packages) > 0
	if !isBuilt || l.named.Trusted || trust.Image(image.Name, image.Dockerfile) {
		return nil
	}
	return usage.Errorf("the image's settings came with the dataset, "+
		"and building it would give them this machine's network; %s", trust.Remedy)
}
