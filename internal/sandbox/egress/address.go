package egress

import (
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strings"
)

// notPublic holds the non-public networks that the methods of [netip.Addr] do not recognize.
var notPublic = []netip.Prefix{
	netip.MustParsePrefix("0.0.0.0/8"),        // this network
	netip.MustParsePrefix("100.64.0.0/10"),    // carrier-grade NAT, and many VPNs
	netip.MustParsePrefix("168.63.129.16/32"), // Azure's services for a machine
	netip.MustParsePrefix("192.0.0.0/24"),     // protocol assignments
	netip.MustParsePrefix("198.18.0.0/15"),    // benchmarks, and some virtual machines
	netip.MustParsePrefix("240.0.0.0/4"),      // reserved, and some clusters
	netip.MustParsePrefix("2001::/32"),        // Teredo, which holds an IPv4 address
	netip.MustParsePrefix("2002::/16"),        // 6to4, likewise
}

var (
	globalIPv6 = netip.MustParsePrefix("2000::/3")
	nat64      = netip.MustParsePrefix("64:ff9b::/96")
)

// isPublic reports whether an address is on the internet, and in none of this machine's own networks.
func isPublic(address netip.Addr, own []netip.Prefix) bool {
	address = address.WithZone("").Unmap()
	// On a network with IPv6 alone, public names resolve to these too.
	if nat64.Contains(address) {
		address = netip.AddrFrom4([4]byte(address.AsSlice()[12:]))
	}
	if !address.IsGlobalUnicast() || address.IsPrivate() || (address.Is6() && !globalIPv6.Contains(address)) {
		return false
	}
	holds := func(network netip.Prefix) bool { return network.Contains(address) }
	return !slices.ContainsFunc(notPublic, holds) && !slices.ContainsFunc(own, holds)
}

// ownNetworks are those of this machine's interfaces. A local network may have
// public addresses, and with IPv6 it mostly does.
func ownNetworks() ([]netip.Prefix, error) {
	addresses, err := net.InterfaceAddrs()
	if err != nil {
		return nil, fmt.Errorf("listing this machine's addresses: %w", err)
	}
	var own []netip.Prefix
	for _, address := range addresses {
		if network, err := netip.ParsePrefix(address.String()); err == nil {
			own = append(own, network.Masked())
		}
	}
	return own, nil
}

var (
	privateEndings = []string{"localhost", "localdomain", "local", "internal", "intranet", "lan", "home", "corp", "arpa", "svc"}
	// publicEnding leaves out numbers, since 127.1 and 0x7f.1 are addresses to most resolvers.
	publicEnding = regexp.MustCompile(`^[a-z0-9_.-]+\.([a-z][a-z0-9-]*)$`)
)

// looksPublic guesses whether a canonical name is public, for names that only the user's proxy can resolve.
func looksPublic(name string) bool {
	match := publicEnding.FindStringSubmatch(name)
	return match != nil && !slices.Contains(privateEndings, match[1]) && !strings.HasPrefix(name, "localhost.")
}
