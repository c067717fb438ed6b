package registries

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"maps"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/sandbox/egress"
)

// reader goes through the settings once. It collects what the proxy needs, and builds what the sandbox gets.
type reader struct {
	dir      string
	access   language.Access
	withheld bool
	hosts    []egress.Host
	logins   []egress.Login
	// proxies holds the user's settings by their [proxyRole].
	proxies map[string]string
	// unverified holds the hosts whose certificates the user does not check, or "*".
	unverified []string
	// authorities is in PEM.
	authorities []byte
	identities  []tls.Certificate
}

func (r *reader) read(settings Settings) error {
	for _, name := range usualRegistries {
		r.allowWeb(name)
	}
	for _, text := range settings.Hosts {
		host, err := egress.ParseHost(text)
		if err != nil {
			return err
		}
		r.hosts = append(r.hosts, host)
	}
	if err := r.take(settings.Found, settings.Passwords); err != nil {
		return err
	}
	unnamed := r.access
	if err := r.take(settings.Named, Given); err != nil {
		return err
	}
	if settings.Passwords == Withheld {
		r.access = unnamed
		r.withheld = r.withheld || len(settings.Named.Env)+len(settings.Named.Mounts) > 0
	}
	for _, name := range slices.Sorted(maps.Keys(settings.Env)) {
		// The other variables of a config are for the tests, and may name any server.
		if registryVariable.MatchString(name) || slices.Contains(javaVariables, name) {
			r.variable(name, settings.Env[name], Given)
		}
	}
	return nil
}

var (
	registryVariable = regexp.MustCompile(`(?i)index|registr|proxy|mirror|repositor|find.links|^GO(SUMDB|PRIVATE|INSECURE)$`)
	secretName       = regexp.MustCompile(`(?i)password|passphrase|token|secret|_auth|client.cert`)
	secretOption     = regexp.MustCompile(`(?i)-D[\w.-]*(?:password|token|secret)[\w.-]*=(?:"[^"]*"|'[^']*'|\S)*`)
)

func (r *reader) take(access language.Access, passwords Passwords) error {
	taken := language.Access{Path: access.Path, LatePath: access.LatePath, Blank: access.Blank}
	for _, pair := range access.Env {
		name, value, _ := strings.Cut(pair, "=")
		if value, keep := r.variable(name, value, passwords); keep {
			taken.Env = append(taken.Env, name+"="+value)
		}
	}
	for _, mount := range access.Mounts {
		source, err := r.file(mount.Source, passwords)
		if err != nil {
			return err
		}
		if source != "" {
			mount.Source = source
			taken.Mounts = append(taken.Mounts, mount)
		}
	}
	r.access.Add(taken)
	return nil
}

// variable returns the value that the sandbox gets for a variable, and false if it gets none.
func (r *reader) variable(name, value string, passwords Passwords) (string, bool) {
	if role := proxyRole(name); role != "" {
		r.setProxy(role, value)
		return "", false
	}
	if slices.Contains(javaVariables, name) {
		value = r.takeJavaProxy(value)
	}
	if passwords == Withheld && secretName.MatchString(name) {
		r.withheld = true
		return "", false
	}
	if passwords == Withheld && secretOption.MatchString(value) {
		r.withheld = true
		value = secretOption.ReplaceAllString(value, "")
	}
	if slices.Contains(javaVariables, name) {
		return r.javaAddresses(value, passwords), true
	}
	r.bareHosts(name, value)
	return r.addresses(value, passwords), true
}

var (
	javaOption     = regexp.MustCompile(`\S+`)
	registryOption = regexp.MustCompile(`(?i)^[^=]*(?:repo(?:[^r]|$)|registr|mirror|maven|nexus|artifactory)`)
)

// javaAddresses allows only the hosts of options that name a registry. The others may name any server.
func (r *reader) javaAddresses(options string, passwords Passwords) string {
	return javaOption.ReplaceAllStringFunc(options, func(option string) string {
		allowed := r.hosts
		taken := r.addresses(option, passwords)
		if !registryOption.MatchString(option) {
			r.hosts = allowed
		}
		return taken
	})
}

// bareHosts reads the variables that name a registry without a URL.
func (r *reader) bareHosts(name, value string) {
	words := strings.FieldsFunc(value, func(c rune) bool { return strings.ContainsRune(" ,|\n", c) })
	switch name {
	case "GOPROXY", "GOSUMDB", "GOPRIVATE", "GONOPROXY", "GOINSECURE":
		for _, word := range words {
			host, _, _ := strings.Cut(word, "/")
			host, _, _ = strings.Cut(host, "+") // GOSUMDB has the form NAME+KEY.
			// This leaves out "direct", "off", and a "*" that would allow everything.
			if strings.Contains(strings.Trim(host, "*."), ".") {
				r.allowWeb(host)
			}
		}
	case "PIP_TRUSTED_HOST", "UV_INSECURE_HOST":
		r.unverified = append(r.unverified, words...)
		for _, word := range words {
			if word != "*" {
				r.allowWeb(word)
			}
		}
	case "npm_config_strict-ssl":
		if value == "false" {
			r.unverified = append(r.unverified, "*")
		}
	case "COMPOSER_AUTH":
		r.composerHosts(value)
	}
}

// allowWeb allows a host at its port, or else at those of HTTP and HTTPS. It ignores an invalid name.
func (r *reader) allowWeb(name string) {
	names := []string{name + ":443", name + ":80"}
	if _, _, err := net.SplitHostPort(name); err == nil {
		names = []string{name}
	} else if name == "localhost" || strings.HasPrefix(name, "127.") {
		return // A port of this machine is allowed only where it is named, as in a URL.
	}
	for _, name := range names {
		if host, err := egress.ParseHost(name); err == nil {
			r.hosts = append(r.hosts, host)
		}
	}
}

// address finds URLs in free text, up to the port. [url.Parse] cannot split them, because
// installers accept characters in a password that it refuses.
var address = regexp.MustCompile(`(?i)\b(https?|ssh|git)://(?:([^/\s"<>]*)@)?((?:\[[0-9a-f:.]+\]|[\w.-]+)(?::\d+)?)`)

// addresses allows the host of each URL in text. It returns the text with each password
// kept, removed or replaced by a stand-in, as passwords says.
func (r *reader) addresses(text string, passwords Passwords) string {
	return address.ReplaceAllStringFunc(text, func(whole string) string {
		match := address.FindStringSubmatch(whole)
		registry := url.URL{Scheme: strings.ToLower(match[1]), Host: match[3]}
		if host, err := egress.HostOf(&registry); err == nil {
			r.hosts = append(r.hosts, host)
		}
		if match[2] == "" || passwords == Given || !strings.HasPrefix(registry.Scheme, "http") {
			return whole
		}
		if passwords == Withheld {
			r.withheld = true
			return registry.String()
		}
		registry.User = r.keepLogin(registry, match[2])
		return registry.String()
	})
}

// keepLogin gives a login to the proxy and returns its stand-in, which is the same wherever that login appears.
func (r *reader) keepLogin(registry url.URL, written string) *url.Userinfo {
	user, password, _ := strings.Cut(written, ":")
	registry.User = url.UserPassword(Unescape(user), Unescape(password))
	for _, login := range r.logins {
		if login.Registry.String() == registry.String() {
			return login.StandIn
		}
	}
	standIn := url.UserPassword("fixmine", fmt.Sprint("kept-outside-", len(r.logins)+1))
	r.logins = append(r.logins, egress.Login{Registry: &registry, StandIn: standIn})
	return standIn
}

// Unescape decodes a user name or password from a URL. Like the installers, it takes invalid escapes literally.
func Unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

func (r *reader) policy() egress.Policy {
	policy := egress.Policy{Hosts: r.hosts, Upstream: r.upstream()}
	for _, login := range r.logins {
		login.Unverified = slices.ContainsFunc(r.unverified, func(host string) bool {
			registry := login.Registry
			return slices.Contains([]string{"*", registry.Host, registry.Hostname(), "https://" + registry.Host}, host)
		})
		policy.Logins = append(policy.Logins, login)
	}
	// Reading the system's certificates takes a while, and most installs only tunnel.
	if len(r.logins) > 0 || strings.HasPrefix(policy.Upstream.HTTPSProxy, "https:") {
		roots, err := x509.SystemCertPool()
		if err != nil {
			roots = x509.NewCertPool()
		}
		roots.AppendCertsFromPEM(r.authorities)
		policy.TLS = &tls.Config{RootCAs: roots, Certificates: r.identities}
	}
	return policy
}
