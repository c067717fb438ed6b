// Package php is the toolchain for PHP: Composer and PHPUnit.
package php

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/toolchain"
	"github.com/fixmine/fixmine/task"
)

// Toolchain implements [toolchain.Toolchain].
type Toolchain struct{}

func (Toolchain) Language() string        { return "php" }
func (Toolchain) Claims(file string) bool { return path.Ext(file) == ".php" }
func (Toolchain) Image(fs.FS) string      { return "docker.io/library/composer:2" }

func (Toolchain) ManifestNames() []string { return []string{"composer.json"} }
func (Toolchain) Programs() []string      { return []string{"phpunit", "composer"} }

// Root is the nearest package with settings for PHPUnit, and else the outermost.
func (Toolchain) Root(tree fs.FS, dir string) (string, bool) {
	roots := toolchain.Above(tree, dir, "composer.json")
	for _, root := range toolchain.Above(tree, dir, configNames...) {
		if slices.Contains(roots, root) {
			return root, true
		}
	}
	return append([]string{"."}, roots...)[len(roots)], len(roots) > 0
}

var configNames = []string{"phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml"}

func (Toolchain) Installed(ctx context.Context, machine *toolchain.Machine) (string, error) {
	version, _, err := findPHP(ctx, machine)
	return "PHP " + version + ", with Composer", err
}

func findPHP(ctx context.Context, machine *toolchain.Machine) (version string, access toolchain.Access, err error) {
	for _, name := range []string{"php", "composer"} {
		found := machine.Find(ctx, `"$(command -v `+name+`)"`)
		if len(found) == 0 {
			return "", access, fmt.Errorf("found no %s; install PHP and Composer, and put them on PATH", name)
		}
		machine.Show(&access, found[0])
		access.LatePath = append(access.LatePath, path.Dir(found[0]))
	}
	version, err = machine.Ask(ctx, "php", "-r", "echo PHP_VERSION;")
	return version, access, err
}

// side is what one tree's composer.json says.
type side struct {
	manifests     *toolchain.Manifests
	Name, Version string
	// These are lists where they are empty.
	Require    json.RawMessage
	RequireDev json.RawMessage `json:"require-dev"`
	needs      map[string]string
	locked     bool
}

func readSide(tree fs.FS) (*side, error) {
	s := &side{manifests: toolchain.NewManifests(tree)}
	text, _ := s.manifests.Read("composer.json")
	if err := json.Unmarshal([]byte(text), s); err != nil {
		return nil, fmt.Errorf("reading composer.json: %w", err)
	}
	_, _ = json.Unmarshal(s.Require, &s.needs), json.Unmarshal(s.RequireDev, &s.needs)
	_, s.locked = s.manifests.Read("composer.lock")
	return s, nil
}

type plan struct {
	toolchain.Plain
	recipe      task.Recipe
	dir         string
	paths       toolchain.Paths
	frozen      task.Environment
	base, fix   *side
	reportDepth int
	place       toolchain.Place
	// classes holds those of each test file.
	classes map[string][]string
}

func (Toolchain) Plan(ctx context.Context, project toolchain.Project) (toolchain.Plan, error) {
	fix, err := readSide(project.Fix)
	if err != nil {
		return nil, err
	}
	base, err := readSide(project.Base)
	if err != nil {
		return nil, err
	}
	version, access, err := findPHP(ctx, project.Machine)
	if err != nil {
		return nil, err
	}
	access.Path, access.Env = []string{project.Dir + "/vendor/bin"}, []string{
		"COMPOSER_NO_INTERACTION=1", "COMPOSER_HOME=/tmp/composer", "COMPOSER_DISABLE_NETWORK=1", "XDEBUG_MODE=off",
	}
	installAccess := toolchain.NetworkAccess()
	installAccess.Env = append(installAccess.Env, "COMPOSER_DISABLE_NETWORK=0", "COMPOSER_CACHE_DIR="+toolchain.CacheDir+"/composer", "COMPOSER_MIRROR_PATH_REPOS=0")
	test := "phpunit"
	if !toolchain.HasAny(project.Fix, configNames...) {
		test += " tests"
	}
	test = cmp.Or(strings.TrimSpace(project.Recipe.Test), test)
	return &plan{toolchain.Plain{Known: toolchain.Facts{
		ToolchainVersion: version, Manifests: toolchain.Digests(base.manifests, fix.manifests), ChangesDependencies: !maps.Equal(base.needs, fix.needs),
		TestCommand: test, Detected: task.Recipe{Install: []string{installCommand}, Test: test}, Access: access, InstallAccess: installAccess,
	}}, project.Recipe, project.Dir, project.Paths, project.Frozen, base, fix, project.ReportDepth, project.Place, readClasses(project.Fix)}, nil
}

func (*plan) UnitOfFile(file string) (string, bool) { return file, strings.HasSuffix(file, "Test.php") }
func (*plan) Owns(unit string) bool                 { return path.Ext(unit) == ".php" }
