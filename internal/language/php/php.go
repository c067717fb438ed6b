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

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/task"
)

// Name implements [toolchain.Toolchain].
type Language struct{}

func (Language) Name() string            { return "php" }
func (Language) Claims(file string) bool { return path.Ext(file) == ".php" }
func (Language) Image(fs.FS) string      { return "docker.io/library/composer:2" }

func (Language) ManifestNames() []string { return []string{"composer.json"} }
func (Language) Programs() []string      { return []string{"phpunit", "composer"} }

// Root is the nearest package with settings for PHPUnit, and else the outermost.
func (Language) Root(tree fs.FS, dir string) (string, bool) {
	roots := language.Above(tree, dir, "composer.json")
	for _, root := range language.Above(tree, dir, configNames...) {
		if slices.Contains(roots, root) {
			return root, true
		}
	}
	return append([]string{"."}, roots...)[len(roots)], len(roots) > 0
}

var configNames = []string{"phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml"}

func (Language) Installed(ctx context.Context, machine *language.Machine) (string, error) {
	version, _, err := findPHP(ctx, machine)
	return "PHP " + version + ", with Composer", err
}

func findPHP(ctx context.Context, machine *language.Machine) (version string, access language.Access, err error) {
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
	manifests     *language.Manifests
	Name, Version string
	// These are lists where they are empty.
	Require    json.RawMessage
	RequireDev json.RawMessage `json:"require-dev"`
	needs      map[string]string
	locked     bool
}

func readSide(tree fs.FS) (*side, error) {
	s := &side{manifests: language.NewManifests(tree)}
	text, _ := s.manifests.Read("composer.json")
	if err := json.Unmarshal([]byte(text), s); err != nil {
		return nil, fmt.Errorf("reading composer.json: %w", err)
	}
	_ = json.Unmarshal(s.Require, &s.needs)
	_ = json.Unmarshal(s.RequireDev, &s.needs)
	_, s.locked = s.manifests.Read("composer.lock")
	return s, nil
}

type plan struct {
	language.Plain
	recipe      task.Recipe
	dir         string
	paths       language.Paths
	frozen      task.Environment
	base, fix   *side
	reportDepth int
	place       language.Place
	// classes holds those of each test file.
	classes map[string][]string
}

func (Language) Plan(ctx context.Context, project language.Project) (language.Plan, error) {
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
	access.Path = []string{project.Dir + "/vendor/bin"}
	access.Env = []string{
		"COMPOSER_NO_INTERACTION=1", "COMPOSER_HOME=/tmp/composer", "COMPOSER_DISABLE_NETWORK=1", "XDEBUG_MODE=off",
	}
	installAccess := language.NetworkAccess()
	installAccess.Env = append(installAccess.Env, "COMPOSER_DISABLE_NETWORK=0", "COMPOSER_CACHE_DIR="+language.CacheDir+"/composer", "COMPOSER_MIRROR_PATH_REPOS=0")
	test := "phpunit"
	if !language.HasAny(project.Fix, configNames...) {
		test += " tests"
	}
	test = cmp.Or(strings.TrimSpace(project.Recipe.Test), test)
	return &plan{language.Plain{Known: language.Facts{
		ToolchainVersion: version, Manifests: language.Digests(base.manifests, fix.manifests), ChangesDependencies: !maps.Equal(base.needs, fix.needs),
		TestCommand: test, Detected: task.Recipe{Install: []string{installCommand}, Test: test}, Access: access, InstallAccess: installAccess,
	}}, project.Recipe, project.Dir, project.Paths, project.Frozen, base, fix, project.ReportDepth, project.Place, readClasses(project.Fix)}, nil
}

func (*plan) UnitOfFile(file string) (string, bool) { return file, strings.HasSuffix(file, "Test.php") }
func (*plan) Owns(unit string) bool                 { return path.Ext(unit) == ".php" }
