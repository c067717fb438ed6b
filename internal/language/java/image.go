package java

import (
	"context"
	"strings"

	"github.com/fixmine/fixmine/internal/language"
)

// TrustStoreVariable carries the JVM's own file of certificates into an image's build.
const TrustStoreVariable = "FIXMINE_JAVA_STORE"

func (Language) Export() language.Export {
	return language.Export{
		Base:           baseImage,
		DebianPackages: []string{"default-jdk-headless", "maven"},
	}
}

func (Language) Network() language.Network {
	return language.Network{
		Registries: []string{
			"repo.maven.apache.org", "repo1.maven.org",
			"plugins.gradle.org", "plugins-artifacts.gradle.org", "services.gradle.org", "downloads.gradle.org",
		},
		PublicDomains: []string{"apache.org", "maven.org", "gradle.org"},
		Variables:     `JAVA_TOOL_OPTIONS`,
		Gather: func(_ context.Context, settings language.NetworkSettings) {
			settings.TakeFile(TrustStoreVariable, "/etc/ssl/certs/java/cacerts", "/etc/pki/java/cacerts")
		},
	}
}

func baseImage(version, testCommand string) string {
	feature, _, _ := strings.Cut(strings.TrimPrefix(version, "1."), ".")
	if strings.Contains(testCommand, "gradle") {
		return language.DockerLibrary + "gradle:jdk" + feature
	}
	return language.DockerLibrary + "maven:3-eclipse-temurin-" + feature
}
