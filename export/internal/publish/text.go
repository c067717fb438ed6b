package publish

import (
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/language/all"
)

// The placeholders for what is removed.
const (
	privateHost = "private.invalid"
	privatePath = "/private"
	withheld    = "withheld"
)

// publicHosts and their subdomains may be published.
var publicHosts = append([]string{
	"github.com", "githubusercontent.com", "gitlab.com", "bitbucket.org", "codeberg.org",
	"debian.org", "ubuntu.com", "docker.io", "mcr.microsoft.com", privateHost,
}, all.PublicDomains...)

var (
	address = regexp.MustCompile(`\b[a-z][a-z0-9+]*://[^\s'"` + "`" + `<>\\;,()|]+|\bgit@[\w.-]+:[\w./-]+`)
	// email does not match a dependency with its version, such as m@v1.2.3-beta.rc.
	email = regexp.MustCompile(`[\w.+-]+@(?:[A-Za-uw-z]|v[^\d\s]|\d+[A-Za-z]|\d+\.[A-Za-z])[\w-]*(?:\.[\w-]+)*\.[A-Za-z]{2,}\b:?` +
		`|[\w.+-]+@\d+\.[A-Za-z]{2,}\b`)
	homePath = regexp.MustCompile(`(^|[^\w./-])/(?:home|Users|root|mnt|media|Volumes)/[^\s'"` + "`" + `:;,)]*`)
	bareHost = regexp.MustCompile(`(^|==|[\s=,'"@*.])((?:[\w-]+\.){2,}(?:com|net|org|io|dev|cloud|edu|gov|de|uk|fr|cn|jp)` +
		`|(?:[\w-]+\.)+(?:local|internal|intranet|corp|lan)|(?:\d{1,3}\.){3}\d{1,3})($|[\s:/,'"])`)
	loopbackURL = regexp.MustCompile(`://(?:localhost|127\.)`)
	npmTarball  = regexp.MustCompile(`(?:/@[\w.-]+)?/[\w.-]+/-/[^?#]+\.tgz$`)
	givenSecret = regexp.MustCompile(`(?i)((?:(?:(?:token|secret|passw(?:or)?d|api[_-]?key|_auth)\w*|_pass|_key)["']?(?:=|: +)` +
		`|--(?:token|password) +|\b(?:Bearer|Basic) +|_authToken +)["']?)[^\s"'$&;|]+`)
)

func isPublic(host string) bool {
	return slices.ContainsFunc(publicHosts, func(public string) bool {
		return strings.HasSuffix("."+host, "."+public) && !strings.Contains(host, "pkg.github.com")
	})
}

// withoutHosts removes private hosts that have no scheme. It is only for recipes: elsewhere such a name is a module's.
func withoutHosts(text string) string {
	return bareHost.ReplaceAllStringFunc(text, func(found string) string {
		parts := bareHost.FindStringSubmatch(found)
		host := parts[2]
		isLocal := strings.HasPrefix(host, "127.") || host == "0.0.0.0"
		isVersion := strings.HasSuffix(parts[1], "==")
		if isPublic(host) || isLocal || isVersion {
			return found
		}
		return parts[1] + privateHost + parts[3]
	})
}

func (s *Scrubber) text(text string) string {
	text = address.ReplaceAllStringFunc(text, s.address)
	text = email.ReplaceAllStringFunc(text, func(found string) string {
		if strings.HasPrefix(found, "git@") && strings.HasSuffix(found, ":") { // This is a remote, which address has checked.
			return found
		}
		return "nobody@" + privateHost + strings.Repeat(":", strings.Count(found, ":"))
	})
	for _, host := range slices.Sorted(maps.Keys(s.hosts)) {
		text = strings.ReplaceAll(text, host, privateHost)
	}
	for _, path := range append(slices.Clip(s.paths), homePath) {
		text = path.ReplaceAllStringFunc(text, func(found string) string {
			before, rest, _ := strings.Cut(found, "/")
			if strings.HasPrefix(rest+"/", "home/sandbox/") {
				return found
			}
			return before + privatePath
		})
	}
	return text
}

// address scrubs one URL. A loopback address stays, since that is where a task's services listen in the sandbox.
func (s *Scrubber) address(text string) string {
	spelled := text
	if rest, isSSH := strings.CutPrefix(text, "git@"); isSSH {
		spelled = "ssh://" + strings.Replace(rest, ":", "/", 1)
	}
	parsed, err := url.Parse(spelled)
	scheme, _, _ := strings.Cut(spelled, "://")
	switch {
	case err != nil:
	case parsed.Hostname() == "localhost" || parsed.Hostname() == "127.0.0.1" || parsed.Hostname() == "::1":
		if !strings.HasPrefix(scheme, "http") || parsed.User == nil && !npmTarball.MatchString(parsed.Path) {
			return text
		}
	case parsed.Host == "":
		if !strings.HasSuffix(scheme, "file") || strings.HasPrefix(parsed.Path+"/", "/testbed/") {
			return text
		}
		return scheme + "://" + privatePath
	case isPublic(parsed.Hostname()):
		if parsed.User == nil && parsed.RawQuery == "" {
			return text
		}
		parsed.User = nil
		if givenSecret.MatchString(parsed.RawQuery) {
			parsed.RawQuery = ""
		}
		return parsed.String()
	case strings.Contains(parsed.Hostname(), "."):
		s.hosts[parsed.Hostname()] = true
	}
	if err == nil && npmTarball.MatchString(parsed.Path) { // npm takes this host to mean the registry in use.
		return "https://registry.npmjs.org" + npmTarball.FindString(parsed.Path)
	}
	return scheme + "://" + privateHost + "/"
}
