package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var urlShape = regexp.MustCompile(`^([a-z][a-z0-9+]*://|[\w.-]+@[\w.-]+:)`)

// IsURL reports whether source names a remote and not a directory.
func IsURL(source string) bool {
	return urlShape.MatchString(source)
}

var userInfo = regexp.MustCompile(`([a-zA-Z][a-zA-Z0-9+.-]*://)[^/\s]*@`)

// WithoutCredentials removes the user name and password from each URL in text.
func WithoutCredentials(text string) string {
	return userInfo.ReplaceAllString(text, "$1")
}

// Mirror clones or fetches, so that the bare repository at dir has the branches and tags of remote.
// Credentials in remote are not stored. Calls for one dir must not overlap.
func Mirror(ctx context.Context, remote, dir string) error {
	// The rest of the user's environment, and their config, hold their credentials, proxy and certificates.
	dropped := []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"}
	env := environ(func(name string) bool { return !slices.Contains(dropped, name) })
	return mirror(ctx, env, remote, dir)
}

// MirrorPublic is [Mirror] for an address that the user has not chosen. git gets
// none of their config, credential helpers, netrc or keys.
func MirrorPublic(ctx context.Context, remote, dir string) error {
	kept := strings.Fields("PATH HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY SSL_CERT_FILE SSL_CERT_DIR GIT_SSL_CAINFO")
	env := environ(func(name string) bool { return slices.Contains(kept, strings.ToUpper(name)) })
	env = append(env, "HOME="+os.DevNull, "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_TERMINAL_PROMPT=0", "GIT_ALLOW_PROTOCOL=http:https:git")
	return mirror(ctx, env, remote, dir)
}

// environ returns the variables of this process whose names keep accepts.
func environ(keep func(name string) bool) []string {
	return slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return !keep(name)
	})
}

func mirror(ctx context.Context, env []string, remote, dir string) error {
	if _, err := os.Stat(dir); err == nil {
		return reach(ctx, env, remote, dir, "fetch", "--quiet", "--prune", "--force", "--no-write-fetch-head", "--",
			remote, "refs/heads/*:refs/heads/*", "refs/tags/*:refs/tags/*")
	}
	fresh := dir + ".new"
	if err := errors.Join(os.RemoveAll(fresh), os.MkdirAll(fresh, 0o700)); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(fresh) }()
	if err := reach(ctx, env, remote, fresh, "clone", "--quiet", "--bare", "--template=", "--", remote, "."); err != nil {
		return err
	}
	if _, err := Output(ctx, fresh, nil, "config", "remote.origin.url", WithoutCredentials(remote)); err != nil {
		return err
	}
	return os.Rename(fresh, dir)
}

// Repair removes the locks that a killed fetch has left in a mirror, and reports whether the mirror is intact.
func Repair(ctx context.Context, dir string) bool {
	err := filepath.WalkDir(dir, func(name string, _ fs.DirEntry, err error) error {
		if err == nil && strings.HasSuffix(name, ".lock") {
			return os.Remove(name)
		}
		return err
	})
	if err == nil {
		_, err = Output(ctx, dir, nil, "--git-dir=.", "fsck", "--connectivity-only", "--no-dangling")
	}
	return err == nil
}

// reach runs a git command that talks to remote.
func reach(ctx context.Context, env []string, remote, dir string, args ...string) error {
	fixed := []string{"-c", "core.hooksPath=" + os.DevNull, "-c", "gc.autoDetach=false"}
	cmd := exec.CommandContext(ctx, "git", append(fixed, args...)...)
	cmd.Dir = dir
	cmd.Env = env
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	err := cmd.Run()
	if err == nil {
		return nil
	}
	message := WithoutCredentials(stderr.String())
	if parsed, err := url.Parse(remote); err == nil {
		if password, _ := parsed.User.Password(); password != "" {
			message = strings.ReplaceAll(message, password, "***")
		}
	}
	err = Failure(ctx, args[0], err, message)
	if errors.Is(err, context.Canceled) {
		return err
	}
	return fmt.Errorf("cannot get %s: %w; check the URL and your access to it", WithoutCredentials(remote), err)
}
