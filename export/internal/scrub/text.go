package scrub

import (
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/language/all"
)

// What stands in the place of the private.
const (
	privateHost = "private.invalid"
	privatePath = "/private"
	withheld    = "withheld"
)

// publicHosts count with their subdomains.
var publicHosts = append([]string{
	"github.com", "githubusercontent.com", "gitlab.com", "bitbucket.org", "codeberg.org",
	"debian.org", "ubuntu.com", "docker.io", "mcr.microsoft.com", privateHost,
}, all.PublicDomains...)

var (
	address = regexp.MustCompile(`\b[a-z][a-z0-9+]*://[^\s'"` + "`" + `<>\\;,()|]+|\bgit@[\w.-]+:[\w./-]+`)
	// A version in Go's spelling is no host.
	email       = regexp.MustCompile(`[\w.+-]+@(?:[A-Za-uw-z]|v[^\d\s]|\d+[A-Za-z]|\d+\.[A-Za-z])[\w-]*(?:\.[\w-]+)*\.[A-Za-z]{2,}\b:?|[\w.+-]+@\d+\.[A-Za-z]{2,}\b`)
	homePath    = regexp.MustCompile(`(^|[^\w./-])/(?:home|Users|root|mnt|media|Volumes)/[^\s'"` + "`" + `:;,)]*`)
	bareHost    = regexp.MustCompile(`(^|==|[\s=,'"@*.])((?:[\w-]+\.){2,}(?:com|net|org|io|dev|cloud|edu|gov|de|uk|fr|cn|jp)|(?:[\w-]+\.)+(?:local|internal|intranet|corp|lan)|(?:\d{1,3}\.){3}\d{1,3})($|[\s:/,'"])`)
	loopbackURL = regexp.MustCompile(`://(?:localhost|127\.)`)
	npmTarball  = regexp.MustCompile(`(?:/@[\w.-]+)?/[\w.-]+/-/[^?#]+\.tgz$`)
	givenSecret = regexp.MustCompile(`(?i)((?:(?:(?:token|secret|passw(?:or)?d|api[_-]?key|_auth)\w*|_pass|_key)["']?(?:=|: +)|--(?:token|password) +|\b(?:Bearer|Basic) +|_authToken +)["']?)[^\s"'$&;|]+`)
)

func isPublic(host string) bool {
	return slices.ContainsFunc(publicHosts, func(public string) bool {
		return strings.HasSuffix("."+host, "."+public) && !strings.Contains(host, "pkg.github.com")
	})
}

// withoutHosts is for a recipe, where a host may stand without a scheme. Elsewhere that would be a module's name.
func withoutHosts(text string) string {
	return bareHost.ReplaceAllStringFunc(text, func(found string) string {
		parts := bareHost.FindStringSubmatch(found)
		if isPublic(parts[2]) || strings.HasPrefix(parts[2], "127.") || parts[2] == "0.0.0.0" || strings.HasSuffix(parts[1], "==") {
			return found
		}
		return parts[1] + privateHost + parts[3]
	})
}

func (s *Scrubber) text(text string) string {
	text = address.ReplaceAllStringFunc(text, s.address)
	text = email.ReplaceAllStringFunc(text, func(found string) string {
		if strings.HasPrefix(found, "git@") && strings.HasSuffix(found, ":") {
			return found
		}
		return "nobody@" + privateHost + strings.Repeat(":", strings.Count(found, ":"))
	})
	for _, host := range slices.Sorted(maps.Keys(s.hosts)) {
		text = strings.ReplaceAll(text, host, privateHost)
	}
	for _, path := range append(slices.Clip(s.paths), homePath) {
		text = path.ReplaceAllStringFunc(text, func(found string) string {
			if before, _, _ := strings.Cut(found, "/"); !strings.HasPrefix(found[len(before):]+"/", "/home/sandbox/") {
				return before + privatePath
			}
			return found
		})
	}
	return text
}

// address leaves the loopback alone: that is the sandbox's own, where a task's services listen.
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
		if parsed.User = nil; givenSecret.MatchString(parsed.RawQuery) {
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
