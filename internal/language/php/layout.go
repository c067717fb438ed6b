package php

import (
	"strings"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/language/manifests"
)

func (Language) Conventions() language.Conventions {
	return language.Conventions{
		Extensions:      []string{".php", ".phpt"},
		IsTest:          isTestPath,
		IsTooling:       func(f language.Path) bool { return strings.HasPrefix(f.Name, ".") },
		Settings:        []string{"composer.json", "phpunit*.xml*", "phpstan*.neon*", "psalm*.xml*", "phpcs.xml*"},
		DependencyFiles: `composer\.json`,
		LicenseFiles:    `composer\.json`,
		PackageNames:    language.NameReaders{"composer.json": manifests.JSONName},
		ThirdParty:      []string{"vendor"},
		Syntax:          map[string]language.Syntax{".php": {ClassConstants: true}},
	}
}

func isTestPath(f language.Path, _ []language.Path) bool {
	return f.Under(language.TestSuiteDirs...) || f.UnderTop("test") || strings.HasSuffix(f.Name, ".phpt")
}
