package toolchain

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/internal/sandbox"
)

// Ask runs one of the user's own programs on the host, to learn where it is
// installed. It runs outside any project, so that no project's files steer it.
func Ask(ctx context.Context, program string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = "/"
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("running %s: %w", program, err)
	}
	return out, nil
}

// Show lets the sandbox read a host path, where it exists, at the same path.
func (a *Access) Show(path string) {
	path = filepath.Clean(path)
	if _, err := os.Stat(path); err != nil || !filepath.IsAbs(path) || holdsHome(path) {
		return
	}
	for _, system := range []string{"/usr/bin", "/usr/lib", "/usr/lib64", "/usr/local", "/usr/share", "/usr/include", "/bin", "/lib"} {
		if path == system || strings.HasPrefix(path, system+"/") {
			return
		}
	}
	if mount := (sandbox.Mount{Source: path, Target: path}); !slices.Contains(a.Mounts, mount) {
		a.Mounts = append(a.Mounts, mount)
	}
}

func holdsHome(path string) bool {
	home, _ := os.UserHomeDir()
	return path == "/" || strings.HasPrefix(home+"/", path+"/")
}

// Set gives the sandbox one of the user's settings, and the local files that
// its value names: a certificate bundle, a folder of packages.
func (a *Access) Set(name, value string) {
	if value == "" {
		return
	}
	a.Env = append(a.Env, name+"="+value)
	for _, word := range strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune(" \n,|", r) }) {
		a.Show(strings.TrimPrefix(word, "file://"))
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
		"SSL_CERT_FILE", "SSL_CERT_DIR", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "GIT_SSL_CAINFO")
	return access
}

// Redact removes the credentials that a registry or proxy URL may carry.
func Redact(text string) string {
	return git.WithoutCredentials(text)
}
