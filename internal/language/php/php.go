// Package php installs PHP projects with Composer and tests them with PHPUnit.
// It is the smallest language, and so the one to copy when adding another.
package php

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/fixmine/fixmine/internal/language"
)

// Language implements [language.Language].
type Language struct{}

func (Language) Name() string            { return "php" }
func (Language) Claims(file string) bool { return path.Ext(file) == ".php" }
func (Language) Image(fs.FS) string      { return language.DockerLibrary + "composer:2" }

func (Language) ManifestNames() []string { return []string{"composer.json"} }
func (Language) Programs() []string      { return []string{"phpunit", "composer"} }

// Root is the nearest package with settings for PHPUnit, and else the outermost.
func (Language) Root(tree fs.FS, dir string) (string, bool) {
	roots := language.Above(tree, dir, "composer.json")
	if len(roots) == 0 {
		return ".", false
	}
	for _, root := range language.Above(tree, dir, configNames...) {
		if slices.Contains(roots, root) {
			return root, true
		}
	}
	return roots[len(roots)-1], true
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

// Export names no base image, since PHP's official one lacks Composer.
func (Language) Export() language.Export {
	return language.Export{
		DebianPackages: []string{"php-cli", "php-xml", "php-mbstring", "php-curl", "composer", "phpunit", "unzip"},
	}
}

func (Language) Network() language.Network {
	return language.Network{
		Registries:    []string{"packagist.org", "repo.packagist.org"},
		PublicDomains: []string{"packagist.org", "getcomposer.org"},
	}
}
