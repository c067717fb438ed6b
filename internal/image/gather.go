package image

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/fixmine/fixmine/internal/language"
)

// javaStore carries the JVM's own file of certificates.
const javaStore = "FIXMINE_JAVA_STORE"

var (
	// passed matches the variables that toolchains choose their installs' settings from.
	passed = regexp.MustCompile(`^(?i:(?:https?|all|no)_proxy|npm_config_registry)$|^(?:PIP_|CARGO_HTTP_|UV_(?:DEFAULT_|EXTRA_)?INDEX|UV_INSECURE_HOST$|UV_CONFIG_FILE$|SSL_CLIENT_CERT$|JAVA_TOOL_OPTIONS$)`)
	// npmToken matches the lines of an .npmrc that no install gets.
	npmToken = regexp.MustCompile(`(?im)^.*(?:_auth|_password|cafile).*$`)
)

// gather reads the settings that an install on this machine would get.
func gather(ctx context.Context) network {
	n := network{Env: map[string]string{}, Files: map[string][]byte{}, Home: map[string][]byte{}}
	home := language.Home()
	goNames := []string{"GOPROXY", "GONOPROXY", "GOPRIVATE", "GOSUMDB", "GONOSUMDB", "GOINSECURE"}
	for _, name := range goNames {
		n.Env[name] = os.Getenv(name)
	}
	out, _ := new(language.Machine).Ask(ctx, append([]string{"go", "env", "-json"}, goNames...)...) // The machine may have no Go.
	_ = json.Unmarshal([]byte(out), &n.Env)
	for _, pair := range os.Environ() {
		if name, value, _ := strings.Cut(pair, "="); passed.MatchString(name) {
			n.Env[name] = value
			n.take(name, value)
		}
	}
	for _, name := range []string{"SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "GIT_SSL_CAINFO", "NODE_EXTRA_CA_CERTS", "PIP_CERT", "CARGO_HTTP_CAINFO"} {
		n.take(name, os.Getenv(name), os.Getenv("SSL_CERT_FILE"), "/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt")
	}
	config := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config"))
	n.take(javaStore, "/etc/ssl/certs/java/cacerts", "/etc/pki/java/cacerts")
	n.take("PIP_CONFIG_FILE", os.Getenv("PIP_CONFIG_FILE"), config+"/pip/pip.conf", home+"/.pip/pip.conf", "/etc/pip.conf")
	n.take("UV_CONFIG_FILE", os.Getenv("UV_CONFIG_FILE"), config+"/uv/uv.toml", "/etc/uv/uv.toml")
	if text, err := os.ReadFile(cmp.Or(os.Getenv("NPM_CONFIG_USERCONFIG"), home+"/.npmrc")); err == nil {
		n.Files["NPM_CONFIG_USERCONFIG"] = npmToken.ReplaceAll(text, nil)
	}
	if text, err := os.ReadFile(home + "/.cargo/config.toml"); err == nil {
		n.Home[".cargo/config.toml"] = text
	}
	return n
}

// take has a variable name the first of the paths that is a file.
func (n network) take(name string, paths ...string) {
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || !filepath.IsAbs(path) || !info.Mode().IsRegular() {
			continue
		}
		if data, err := os.ReadFile(path); err == nil {
			n.Files[name] = data
			return
		}
	}
}
