package registries

import (
	_ "embed"
	"os"
	"slices"

	"github.com/fixmine/fixmine/internal/sandbox"
)

const (
	bundlePath  = "/run/fixmine/certificates.pem"
	connectPath = "/run/fixmine/connect.sh"
)

// connectScript leads ssh through the proxy, for dependencies that git fetches with a key.
//
//go:embed connect.sh
var connectScript []byte

// systemBundles are the places of the usual certificates.
var systemBundles = []string{
	"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem",
}

var bundleVariables = []string{
	"SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "PIP_CERT", "GIT_SSL_CAINFO", "CARGO_HTTP_CAINFO",
	"NODE_EXTRA_CA_CERTS", "npm_config_cafile",
}

// addFiles shows the files that installers need in order to use the proxy.
func (i *Install) addFiles(r *reader) error {
	if err := i.show(r, connectPath, connectScript); err != nil {
		return err
	}
	certificate := i.proxy.Certificate()
	if certificate == nil {
		return nil
	}
	for _, name := range bundleVariables {
		i.fixed = append(i.fixed, name+"="+bundlePath)
	}
	return i.show(r, bundlePath, slices.Concat(certificate, r.authorities, systemBundle()))
}

func (i *Install) show(r *reader, target string, data []byte) error {
	source, err := r.write(data)
	i.Access.Mounts = append(i.Access.Mounts, sandbox.Mount{Source: source, Target: target})
	return err
}

func systemBundle() []byte {
	for _, path := range systemBundles {
		if data, err := os.ReadFile(path); err == nil {
			return data
		}
	}
	return nil
}
