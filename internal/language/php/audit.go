package php

import "github.com/fixmine/fixmine/internal/language"

func (Language) Audit() language.Audit {
	return language.Audit{
		TestFile:     `php`,
		Defining:     `public function test`,
		Asserting:    `\bassert`,
		Skipping:     `markTestSkipped`,
		Steering:     `\bbootstrap=|<exclude`,
		PackageDirs:  `vendor`,
		Interpreters: `php`,
		Fetching:     `file_get_contents`,
		Installers:   map[string][]string{"composer": {"require", "create-project"}},
		Registries:   `packagist`,
		RepoAffix:    `-php$`,
	}
}
