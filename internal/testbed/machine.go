package testbed

import (
	"context"
	"fmt"
	"slices"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/sandbox"
	"github.com/fixmine/fixmine/internal/setup"
	"github.com/fixmine/fixmine/internal/setup/trust"
	"github.com/fixmine/fixmine/internal/usage"
)

// machineFor returns this machine, or for a container the image that the change needs.
func (h *Host) machineFor(ctx context.Context, change setup.Change, projects []setup.Project) (*language.Machine, error) {
	if _, isEngine := h.sandbox.(sandbox.Engine); !isEngine {
		return &h.local, nil
	}
	image, err := change.Image(projects)
	if err != nil {
		return nil, err
	}
	return h.imageMachine(ctx, image)
}

// BareMachine returns a machine for work that has no project: this one, or for a container the named image.
func (h *Host) BareMachine(ctx context.Context, image string) (*language.Machine, error) {
	if _, isEngine := h.sandbox.(sandbox.Engine); !isEngine {
		return &h.local, nil
	}
	return h.imageMachine(ctx, sandbox.Image{Name: image})
}

// withPrograms adds system packages to an image. packages names those to add for each program that it lacks.
func (h *Host) withPrograms(ctx context.Context, m *language.Machine, packages map[string][]string) (*language.Machine, error) {
	image := m.Source
	for program, names := range packages {
		if m.Image != "" && len(m.Programs(ctx, program)) == 0 {
			image.Packages = slices.Concat(image.Packages, names)
			slices.Sort(image.Packages)
		}
	}
	if len(image.Packages) == len(m.Source.Packages) {
		return m, nil
	}
	return h.imageMachine(ctx, image)
}

// imageMachine pulls or builds an image. It refuses to build from a dataset's own image or
// Dockerfile, since an engine builds on the host's network, where no proxy can stand between.
func (h *Host) imageMachine(ctx context.Context, image sandbox.Image) (*language.Machine, error) {
	isBuilt := image.Dockerfile != "" || len(image.Packages) > 0
	if isBuilt && !h.credentials.Trusted && !trust.Image(image.Name, image.Dockerfile) {
		return nil, usage.Errorf("the image's settings came with the dataset, "+
			"and building it would give them this machine's network; %s", trust.Remedy)
	}
	engine := h.sandbox.(sandbox.Engine)
	return once(&h.images, fmt.Sprintf("%q", image), func() (*language.Machine, error) {
		id, err := engine.Prepare(ctx, image)
		return &language.Machine{Image: id, Source: image, Sandbox: engine}, err
	})
}
