package image

import (
	"bytes"
	"context"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/language/all"
	"github.com/fixmine/fixmine/internal/language/java"
)

// passed matches the variables from which package managers take their settings.
var passed = all.Union(`^(?:(?i:(?:https?|all|no)_proxy)|%s)$`, all.Networks, func(n language.Network) language.Pattern {
	return n.Variables
})

// gather reads the settings that an install on this machine would get.
func gather(ctx context.Context) language.NetworkSettings {
	settings := language.NetworkSettings{Env: map[string]string{}, Files: map[string][]byte{}, Home: map[string][]byte{}}
	for _, pair := range os.Environ() {
		if name, value, _ := strings.Cut(pair, "="); passed.MatchString(name) {
			settings.Env[name] = value
			settings.TakeFile(name, value)
		}
	}
	for _, network := range all.Networks {
		if network.Gather != nil {
			network.Gather(ctx, settings)
		}
	}
	for _, name := range all.CertificateVariables {
		settings.TakeFile(name, os.Getenv(name), os.Getenv("SSL_CERT_FILE"),
			"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt")
	}
	return settings
}

// credential matches a login in an address, a setting with a secret's name, and a client's key.
var credential = regexp.MustCompile(
	`(?i)https?://[^/\s]+@|\w:[^/\s@]+@\w|(?:password|token|secret)\w*["']?[ \t]*[=:][ \t]*\S|PRIVATE KEY-----`)

// HasCredentials reports whether the settings that [ServeNetwork] offers hold any.
func HasCredentials(ctx context.Context) bool {
	settings := gather(ctx)
	for name, value := range settings.Env {
		if credential.MatchString(name + "=" + value) {
			return true
		}
	}
	delete(settings.Files, java.TrustStoreVariable)
	files := slices.Collect(maps.Values(settings.Files))
	files = slices.AppendSeq(files, maps.Values(settings.Home))
	return slices.ContainsFunc(files, func(data []byte) bool {
		if bytes.Contains(data, []byte("-----BEGIN CERTIFICATE")) { // Its base64 can match the pattern by chance.
			return bytes.Contains(data, []byte("PRIVATE KEY-----"))
		}
		return credential.Match(data)
	})
}
