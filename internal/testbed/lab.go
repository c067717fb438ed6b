// Package testbed joins a sealed tree, its toolchain and a sandbox into a place
// where tests run. It decides what each sandbox is shown, and makes sure that a
// crash costs no test its result. What the results mean is for its callers.
package testbed

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/limits"
	"github.com/fixmine/fixmine/internal/sandbox"
	"github.com/fixmine/fixmine/task"
)

// The time limits of settings that name none.
const (
	DefaultTimeout        = 15 * time.Minute
	DefaultInstallTimeout = 30 * time.Minute
)

// Options configure a [Host].
type Options struct {
	// Sandbox names the back end.
	Sandbox string
	// Scope is the part of the cache to use, from [cache.ScopeOf].
	Scope string
	// Hide names the host's directories that hold answers: the source, the dataset.
	Hide []string
	// Settings give the limits, and say whether an image is wanted.
	Settings    task.Settings
	Credentials task.Credentials
	// Warn may be nil.
	Warn func(string)
}

// Host makes the testbeds of one repository. It is safe for concurrent use.
type Host struct {
	sandbox sandbox.Sandbox
	hide    []string
	// work is the scope's directory in the cache. temp is gone after Close, and
	// empty is a directory that stays so.
	work, temp, empty       string
	timeout, installTimeout time.Duration
	limits                  task.Limits
	removeTemp              func() error
	use                     io.Closer
	warn                    func(string)
	// credentials go to installs alone, and secrets to no log.
	credentials language.Access
	named       task.Credentials
	secrets     []string
	host        language.Machine
	// These hold, for each key, a function that makes the thing once.
	environments, machines sync.Map
	// adopted is the one environment of an exported image.
	adopted *environment
	// stalls counts the runs that stalled, and may well have waited as long when they were started again.
	stalls atomic.Int32
	// family is set where a dataset has several repositories.
	family *family
}

// Open starts a lab, which the caller closes. It fails where no sandbox can be had.
func Open(ctx context.Context, opts Options) (*Host, error) {
	if opts.Warn == nil {
		opts.Warn = func(string) {}
	}
	box, err := OpenSandbox(ctx, opts.Sandbox, opts.Settings.Recipe, opts.Warn)
	if err != nil {
		return nil, err
	}
	return OpenWith(ctx, box, opts)
}

// OpenWith is [Open] for a sandbox of the caller's. Warn must be set.
func OpenWith(ctx context.Context, box sandbox.Sandbox, opts Options) (*Host, error) {
	dir, err := cache.Open()
	if err != nil {
		return nil, err
	}
	if engine, ok := box.(sandbox.Engine); ok {
		opts.Scope += engine.Name() // Its files can have another owner.
	}
	lab := &Host{
		sandbox:        box,
		hide:           append([]string{dir.Path()}, opts.Hide...),
		work:           dir.Path("work", cache.Key(opts.Scope)),
		timeout:        cmp.Or(seconds(opts.Settings.TimeoutSeconds), DefaultTimeout),
		limits:         limits.Complete(opts.Settings.Limits),
		warn:           opts.Warn,
		installTimeout: cmp.Or(seconds(opts.Settings.InstallTimeoutSeconds), DefaultInstallTimeout),
	}
	lab.named = opts.Credentials.For(opts.Settings.Repo)
	if lab.credentials, lab.secrets, err = readCredentials(lab.named); err != nil {
		return nil, err
	}
	if lab.use, err = lab.joinScope(ctx, dir, opts.Settings.Repo); err != nil {
		return nil, err
	}
	if lab.temp, lab.removeTemp, err = dir.Temp(); err != nil {
		return nil, errors.Join(err, lab.use.Close())
	}
	lab.empty = filepath.Join(lab.temp, "empty")
	if err := os.Mkdir(lab.empty, 0o755); err != nil {
		return nil, errors.Join(err, lab.Close())
	}
	return lab, nil
}

// OpenSandbox opens the named back end. Where the choice is free, a recipe with an
// image gets a container. warn may be nil.
func OpenSandbox(ctx context.Context, name string, recipe task.Recipe, warn func(string)) (sandbox.Sandbox, error) {
	if warn == nil {
		warn = func(string) {}
	}
	wantsImage := recipe.Image != "" || recipe.Dockerfile != ""
	if wantsImage && (name == "" || name == "auto") {
		return sandbox.OpenEngine(ctx)
	} else if wantsImage && name == "builtin" {
		warn("the built-in sandbox uses this machine's programs, and not the image")
	}
	return sandbox.Open(ctx, name, warn)
}

// Close removes the lab's trees.
func (l *Host) Close() error { return errors.Join(l.closeFamily(), l.removeTemp(), l.leaveScope()) }

// Settings holds the limits that are in force.
func (l *Host) Settings() task.Settings {
	return task.Settings{TimeoutSeconds: l.timeout.Seconds(), InstallTimeoutSeconds: l.installTimeout.Seconds(), Limits: l.limits}
}

func (l *Host) sandboxLimits() sandbox.Limits {
	return sandbox.Limits{Time: l.timeout, Memory: l.limits.MemoryBytes, Processes: l.limits.Processes, Disk: l.limits.DiskBytes}
}

func seconds(n float64) time.Duration { return time.Duration(n * float64(time.Second)) }
