package egress

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"path"
	"regexp"
	"strconv"
	"strings"
)

// Host is a host or a network that may be reached even if its address is not public.
type Host struct {
	// name may hold a *. It is empty where the host is a network.
	name    string
	network netip.Prefix
	// port is zero for any.
	port int
}

var hostName = regexp.MustCompile(`^[a-z0-9_*][a-z0-9_.*-]*$`)

// ParseHost reads NAME, NAME:PORT, *.DOMAIN, an address, or a network such as 10.0.0.0/8.
func ParseHost(text string) (Host, error) {
	if network, err := netip.ParsePrefix(text); err == nil {
		return Host{network: network.Masked()}, nil
	}
	host := Host{name: canonical(text)}
	if name, port, err := net.SplitHostPort(text); err == nil {
		host.name = canonical(name)
		host.port, err = parsePort(port)
		if err != nil {
			return Host{}, err
		}
	}
	if _, err := netip.ParseAddr(host.name); err != nil && !hostName.MatchString(host.name) {
		return Host{}, fmt.Errorf("%q is not a host; write it as NAME, NAME:PORT, *.DOMAIN or 10.0.0.0/8", text)
	}
	if isLocalhost(host.name) && host.port == 0 {
		return Host{}, fmt.Errorf("%q is this machine, so it needs a port, as in localhost:8080", text)
	}
	return host, nil
}

// CheckHost refuses what [ParseHost] does.
func CheckHost(text string) error {
	_, err := ParseHost(text)
	return err
}

func parsePort(text string) (int, error) {
	port, err := strconv.ParseUint(text, 10, 16)
	if err != nil || port == 0 {
		return 0, fmt.Errorf("%q is not a port; give a number from 1 to 65535", text)
	}
	return int(port), nil
}

// canonical gives a name or an address one spelling.
func canonical(name string) string {
	if address, err := netip.ParseAddr(strings.Trim(name, "[]")); err == nil {
		return address.Unmap().String()
	}
	return strings.TrimSuffix(strings.ToLower(name), ".")
}

// isLocalhost reports whether a canonical name means the loopback.
func isLocalhost(name string) bool {
	address, err := netip.ParseAddr(name)
	return name == "localhost" || err == nil && (address.IsLoopback() || address.IsUnspecified())
}

// target is where a connection is to go. Its name is canonical.
type target struct {
	name string
	port int
}

func (t target) String() string { return net.JoinHostPort(t.name, strconv.Itoa(t.port)) }

var usualPorts = map[string]string{"http": "80", "https": "443", "ssh": "22", "git": "9418"}

func targetOf(address *url.URL) (target, error) {
	if address.Hostname() == "" {
		return target{}, errors.New("the address names no host")
	}
	port, err := parsePort(cmp.Or(address.Port(), usualPorts[address.Scheme]))
	return target{canonical(address.Hostname()), port}, err
}

// inURL formats the target without the scheme's default port, because a signed download link may depend on that.
func (t target) inURL(scheme string) string {
	return strings.TrimSuffix(t.String(), ":"+usualPorts[scheme])
}

// HostOf is the host and port that a URL leads to.
func HostOf(address *url.URL) (Host, error) {
	t, err := targetOf(address)
	return Host{name: t.name, port: t.port}, err
}

// names reports whether h matches the target's name and port.
func (h Host) names(t target) bool {
	if h.port != 0 && h.port != t.port {
		return false
	}
	if h.name == "localhost" && isLocalhost(t.name) {
		return t.name == "localhost" || t.name == "127.0.0.1" || t.name == "::1"
	}
	// A * matches only names. On addresses it would match far more than it seems to.
	if _, err := netip.ParseAddr(t.name); err == nil {
		return h.name == t.name
	}
	matches, _ := path.Match(h.name, t.name) // A bad pattern matches nothing.
	return matches
}

// holds reports whether h is an address that a name has resolved to, or a network around it.
func (h Host) holds(address netip.Addr, port int) bool {
	return h.network.Contains(address) || h.names(target{address.String(), port})
}
