package php

import "github.com/fixmine/fixmine/internal/language"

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
