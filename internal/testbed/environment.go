package testbed

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/internal/disk"
	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/sandbox"
)

// environmentFormat is part of every key, so a change of layout makes new entries.
const environmentFormat = "1"

// environment is a directory of installed dependencies, which nothing writes to again.
type environment struct {
	language.Installed
	// Listing is that of the directory, when it was new.
	Listing  string `json:"listing"`
	key, dir string
	// compiled is the build cache that it has come with, if any.
	compiled string
}

// environment installs once for each distinct set of manifests. A failure is
// remembered until the lab closes, and no longer.
func (l *Host) environment(ctx context.Context, b *Workspace) (*environment, error) {
	if l.adopted != nil {
		return l.adopted, nil
	}
	defer beginPhase(ctx, "installing")()
	facts := b.facts()
	recipe := b.subject.Recipe
	described := b.Record()
	key := cache.Key(slices.Concat(
		[]string{environmentFormat, runtime.GOARCH, described.Language, facts.ToolchainVersion, b.machine.Image},
		[]string{fmt.Sprintf("%q %q %q %q %v", described.Folders, recipe.Paths, recipe.Install, recipe.Env, facts.Access)},
		facts.Manifests, b.namedManifests())...)
	if len(described.Projects) > 0 {
		key = cache.Key(key, fmt.Sprintf("%#v", described.Projects))
	}
	if facts.Dated {
		day, _, _ := strings.Cut(b.subject.Task.LandedAt, "T")
		key = cache.Key(key, day)
	}
	if frozen := b.subject.Recorded; frozen.Language != "" {
		if found, ok := l.load(key); !ok || !slices.Equal(found.Dependencies, frozen.Dependencies) {
			key = cache.Key(append([]string{key}, frozen.Dependencies...)...)
		}
	}
	once, _ := l.environments.LoadOrStore(key, sync.OnceValues(func() (*environment, error) { return l.install(ctx, b, key) }))
	return once.(func() (*environment, error))()
}

func (l *Host) load(key string) (*environment, bool) {
	dir := filepath.Join(l.work, cache.Environments, key)
	env, ok, _ := disk.ReadRecord[environment](dir + ".json")
	env.key = key
	env.dir = dir
	return &env, ok
}

// install takes turns with the scope's other installs, which share its downloads.
// An environment is moved into place whole, and its record is written last.
func (l *Host) install(ctx context.Context, b *Workspace, key string) (*environment, error) {
	if env, ok := l.load(key); ok && env.Listing == cache.Listing(env.dir) {
		cache.Touch(env.dir + ".json")
		return env, nil
	}
	site := filepath.Join(l.work, cache.Install)
	turn, err := disk.Lock(ctx, site+".lock")
	if err != nil {
		return nil, err
	}
	defer turn.Close()
	env, ok := l.load(key)
	if ok && env.Listing == cache.Listing(env.dir) {
		return env, nil
	} else if ok {
		l.warnOfDamage(env.dir)
	}
	deps := filepath.Join(site, language.SiteDeps)
	downloads := filepath.Join(site, language.SiteCache)
	emptied, err := cache.Reopen(downloads)
	if emptied {
		l.warnOfDamage(downloads)
	}
	err = errors.Join(err, cache.Remove(env.dir+".json"), cache.Remove(deps), cache.Remove(env.dir),
		os.MkdirAll(deps, 0o755), os.MkdirAll(filepath.Dir(env.dir), 0o755))
	if err != nil {
		return nil, err
	}
	if env.Installed, err = b.runInstall(ctx, site); err != nil {
		return nil, setupFailure("installing dependencies", err)
	}
	if env.Missing != "" {
		env.dir = filepath.Join(l.temp, key)
		return env, os.Rename(deps, env.dir)
	}
	if err := errors.Join(cache.Stamp(downloads), os.Rename(deps, env.dir)); err != nil {
		return nil, err
	}
	env.Listing = cache.Listing(env.dir)
	return env, disk.WriteRecord(env.dir+".json", env)
}

// runInstall is the one place where a sandbox has network, and gets the user's
// registry settings. What it writes to a tree is dropped.
func (b *Workspace) runInstall(ctx context.Context, dir string) (language.Installed, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return language.Installed{}, err
	}
	defer root.Close()
	defer b.flushLog()
	all := language.Installed{Locks: map[string]string{}}
	for _, p := range b.parts {
		if err := root.MkdirAll(p.place.InSite("."), 0o755); err != nil {
			return all, err
		}
		site := language.Site{Root: root}
		facts := p.plan.Facts()
		for _, side := range []Side{Base, After}[:len(facts.Manifests)] {
			sh := p.shell(b.bareShell(b.trees[side], sandbox.Scratch))
			sh.label = "install, " + sh.label
			sh.timeSetting = "install_timeout"
			sh.spec.Limits.Time = b.lab.installTimeout
			sh.spec.Mounts = append(sh.spec.Mounts,
				sandbox.Mount{Source: filepath.Join(dir, language.SiteDeps), Target: language.DepsDir, Access: sandbox.Writable},
				sandbox.Mount{Source: filepath.Join(dir, language.SiteCache), Target: language.CacheDir, Access: sandbox.Writable})
			sh.connect(facts.InstallAccess)
			site.Sides = append(site.Sides, sh)
		}
		installed, err := p.plan.Install(ctx, site)
		if err != nil {
			return all, p.blame(err, len(b.parts))
		}
		if err := b.addInstalled(&all, p, installed); err != nil {
			return all, err
		}
	}
	return all, b.writeSwitches(root)
}

// addInstalled adds a part's record to that of them all.
func (b *Workspace) addInstalled(all *language.Installed, p part, own language.Installed) error {
	for _, dependency := range own.Dependencies {
		all.Dependencies = append(all.Dependencies, p.label()+dependency)
	}
	for name, text := range own.Locks {
		all.Locks[p.label()+name] = b.redact(text)
	}
	all.Commands = append(all.Commands, own.Commands...)
	all.Private = append(all.Private, own.Private...)
	all.Missing += own.Missing
	for _, graft := range Without(own.Binds, all.Binds) {
		if slices.ContainsFunc(all.Binds, func(other language.Bind) bool { return other.To == graft.To }) {
			return fmt.Errorf("two projects need different dependencies in %s", graft.To)
		}
		all.Binds = append(all.Binds, graft)
	}
	return nil
}

// namedManifests digests the files that the config says decide its install.
func (b *Workspace) namedManifests() (digests []string) {
	for _, side := range []Side{Base, After} {
		manifests := language.NewManifests(b.trees[side].root.FS())
		manifests.ReadGlobs(b.subject.Recipe.Manifests)
		digests = append(digests, manifests.Digest())
	}
	return digests
}
