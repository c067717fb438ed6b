package language

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/sandbox"
)

// Access is the variables, programs and files of the host that a sandbox is given.
type Access struct {
	Env []string
	// Path holds directories that come before the system's on PATH, and LatePath after.
	Path, LatePath []string
	Mounts         []sandbox.Mount
	// Blank names directories inside the sandbox that show as empty.
	Blank []string
}

// Add appends all that more gives. It copies, so that values that share a slice stay apart.
func (a *Access) Add(more Access) {
	a.Env = slices.Concat(a.Env, more.Env)
	a.Path = slices.Concat(a.Path, more.Path)
	a.LatePath = slices.Concat(a.LatePath, more.LatePath)
	a.Mounts = slices.Concat(a.Mounts, more.Mounts)
	a.Blank = slices.Concat(a.Blank, more.Blank)
}

// Show lets the sandbox read a path of the host's at target, if it exists and
// does not hold the user's home.
func (a *Access) Show(path, target string) {
	path = filepath.Clean(path)
	holdsHome := path == "/" || strings.HasPrefix(Home()+"/", path+"/")
	if _, err := os.Stat(path); err != nil || !filepath.IsAbs(path) || holdsHome {
		return
	}
	mount := sandbox.Mount{Source: path, Target: filepath.Clean(target)}
	if !slices.Contains(a.Mounts, mount) {
		a.Mounts = append(a.Mounts, mount)
	}
}

// Set gives the sandbox one of the user's settings, and the local files that
// its value names: a certificate bundle, a directory of packages.
func (a *Access) Set(name, value string) {
	if value == "" {
		return
	}
	a.Env = append(a.Env, name+"="+value)
	for _, word := range strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune(" \n,|", r) }) {
		path := strings.TrimPrefix(word, "file://")
		a.Show(path, path)
	}
}

// Pass gives the sandbox those of the user's variables that are named.
func (a *Access) Pass(names ...string) {
	for _, name := range names {
		a.Set(name, os.Getenv(name))
	}
}

// NetworkAccess holds the user's proxy and certificate settings.
func NetworkAccess() Access {
	var access Access
	access.Pass("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "all_proxy", "no_proxy",
		"SSL_CERT_DIR", "SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "GIT_SSL_CAINFO", "NODE_EXTRA_CA_CERTS")
	return access
}

// Tool is how a program that is no part of the project, such as an agent, is
// installed and started.
type Tool struct {
	// Runtime is the interpreter that runs it, and Version that interpreter's.
	Runtime, Version string
	// Access shows the runtime. It sets no variable, since the project's commands inherit those.
	Access        Access
	InstallAccess Access
	Install       []Command
}
