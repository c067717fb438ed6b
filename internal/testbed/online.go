package testbed

import (
	"github.com/fixmine/fixmine/internal/sandbox"
	"github.com/fixmine/fixmine/internal/toolchain"
	"github.com/fixmine/fixmine/internal/trust"
	"github.com/fixmine/fixmine/internal/usage"
)

// connect makes the shell an install's: it has network, and the user's registry settings.
func (s *shell) connect(settings toolchain.Access) {
	s.spec.Network = true
	s.grant(settings)
	s.grant(s.bed.lab.credentials)
}

// mayBuild refuses to build from a dataset's own image or Dockerfile. An engine
// builds on the host's network, where nothing can stand between.
func (l *Lab) mayBuild(image sandbox.Image) error {
	isBuilt := image.Dockerfile != "" || len(image.Packages) > 0
	if !isBuilt || trust.Image(image.Name, image.Dockerfile) {
		return nil
	}
	return usage.Errorf("the image's settings came with the dataset, and building it would give them this machine's network; %s", trust.Remedy)
}
