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
	// Variables matches the names of the user's variables that the installs inside the build need.
	Variables Pattern
	// CertificateVariables name a bundle of certificates to the package manager.
	CertificateVariables []string
	// Gather adds the user's other settings for the package manager. It may be nil.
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
