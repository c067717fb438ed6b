package image

import (
	"context"
	"os"
	"strings"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/language/all"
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
