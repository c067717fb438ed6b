package language

import (
	"context"
	"os"
	"path/filepath"
)

// DockerLibrary starts the names of Docker's official images.
const DockerLibrary = "docker.io/library/"

// Export says how to build the container image of an exported task.
type Export struct {
	// Base names the image for a version of the toolchain and a test command. It is nil for a language without an
	// image that has its package manager and a C library like Debian's.
	Base func(version, testCommand string) string
	// DebianPackages add the language to an image that lacks it.
	DebianPackages []string
}

// Network says what a language's package managers need in order to download.
type Network struct {
	// Registries are the default registries' hosts, and those that they redirect downloads to. An install may reach them.
	Registries []string
	// PublicDomains are known to be nobody's private servers, so a published dataset may name them.
	PublicDomains []string
	// CertificateVariables name a bundle of certificates to the package manager.
	CertificateVariables []string
	// Variables matches the names of the user's variables that are passed to an image's build.
	Variables Pattern
	// Gather adds the user's other settings for such a build. It may be nil.
	Gather func(ctx context.Context, settings NetworkSettings)
}

// NetworkSettings holds what installs need to reach their registries.
type NetworkSettings struct {
	Env map[string]string `json:"env"`
	// Files are by the variable that names each, and Home by their path in the home directory.
	Files map[string][]byte `json:"files"`
	Home  map[string][]byte `json:"home"`
}

// TakeFile has a variable name the first of the paths that is a file.
func (s NetworkSettings) TakeFile(variable string, paths ...string) {
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || !filepath.IsAbs(path) || !info.Mode().IsRegular() {
			continue
		}
		if data, err := os.ReadFile(path); err == nil {
			s.Files[variable] = data
			return
		}
	}
}
