package php

import (
	"path"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/language/manifests"
)

func (Language) Hooks() language.Hooks {
	return language.Hooks{
		Settings:       `phpunit[\w.-]*\.xml[\w.]*`,
		Manifest:       runnerManifest,
		VendorMarker:   "composer.json",
		IsTestFile:     func(file, _, _ string) bool { return path.Ext(file) == ".php" },
		ProjectFiles:   []string{"composer.json"},
		MissingPackage: `Class ["'](\w+\\[\w\\]+)["'] not found`,
	}
}

func runnerManifest(base string) language.Manifest {
	if base != "composer.json" {
		return nil
	}
	return manifests.Keys{Runner: "scripts.test config.bin-dir config.vendor-dir", Needs: "autoload-dev"}
}
