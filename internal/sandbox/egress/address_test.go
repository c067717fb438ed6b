package egress

import (
	"context"
	"errors"
	"net/netip"
	"strings"
	"testing"

	"golang.org/x/net/http/httpproxy"
	"pgregory.net/rapid"

	"github.com/fixmine/fixmine/internal/testutil"
)

// No test in this file makes a connection or asks a name server.

func TestWhichAddressesArePublic(t *testing.T) {
	own := []netip.Prefix{netip.MustParsePrefix("93.184.216.0/28"), netip.MustParsePrefix("2a01:4f8:1:2::/64")}
	const public = "1.1.1.1 93.184.216.34 172.32.0.1 100.128.0.1 2606:4700::1111 ::ffff:1.1.1.1 64:ff9b::101:101"
	for text := range strings.FieldsSeq(public) {
		if !isPublic(netip.MustParseAddr(text), own) {
			t.Errorf("%s is refused", text)
		}
	}
	const private = `127.0.0.1 127.8.9.1 0.0.0.0 0.1.2.3 10.0.0.1 172.17.0.1 192.168.1.1 169.254.169.254 100.100.100.200
		168.63.129.16 192.0.0.192 198.19.0.1 224.0.0.1 255.255.255.255 240.0.0.1 93.184.216.2
		:: ::1 ::127.0.0.1 ::ffff:127.0.0.1 ::ffff:10.0.0.1 fe80::1 fe80::1%eth0 fec0::1 fd00:ec2::254 ff02::1
		64:ff9b::7f00:1 64:ff9b::a9fe:a9fe 64:ff9b:1::1 2002:7f00:1:: 2001:0:1::1 2a01:4f8:1:2::99 2a01:4f8:1:2::99%eth0`
	for text := range strings.FieldsSeq(private) {
		if isPublic(netip.MustParseAddr(text), own) {
			t.Errorf("%s is allowed", text)
		}
	}
}

func TestEverySpellingOfAnAddressIsJudgedAlike(t *testing.T) {
	testutil.CheckProperty(t, 500, func(t *rapid.T) {
		first := rapid.SampledFrom([]byte{0, 8, 10, 100, 127, 169, 172, 192, 224}).Draw(t, "first")
		rest := rapid.SliceOfN(rapid.Byte(), 3, 3).Draw(t, "rest")
		plain := netip.AddrFrom4([4]byte{first, rest[0], rest[1], rest[2]})
		for _, prefix := range []string{"::ffff:", "64:ff9b::"} {
			if isPublic(netip.MustParseAddr(prefix+plain.String()), nil) != isPublic(plain, nil) {
				t.Fatalf("%s%s is judged otherwise", prefix, plain)
			}
		}
	})
}

func hostsOf(t *testing.T, texts ...string) []Host {
	t.Helper()
	var hosts []Host
	for _, text := range texts {
		host, err := ParseHost(text)
		if err != nil {
			t.Fatal(err)
		}
		hosts = append(hosts, host)
	}
	return hosts
}

func TestWhatIsPassedToTheUsersProxy(t *testing.T) {
	p, err := New(Policy{
		Hosts:    hostsOf(t, "Registry.Corp.:8443", "*.mirror.example", "10.1.0.0/16", "[fd00::5]:443"),
		Upstream: httpproxy.Config{HTTPSProxy: "proxy.example:3128"},
	})
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	p.ownNetworks = func() ([]netip.Prefix, error) { return nil, nil }
	p.lookUp = func(_ context.Context, _, name string) (found []netip.Addr, _ error) {
		known := map[string]string{"open.example": "1.1.1.1", "mixed.example": "1.1.1.1 10.0.0.1", "near.example": "10.1.2.3"}
		for text := range strings.FieldsSeq(known[name] + " " + name) {
			if address, err := netip.ParseAddr(text); err == nil {
				found = append(found, address)
			}
		}
		return found, nil
	}
	for to, allowed := range map[target]bool{
		{"open.example", 443}:             true,
		{"unknown.example", 443}:          true,
		{"near.example", 22}:              true,
		{"registry.corp", 8443}:           true,
		{"a.mirror.example", 1}:           true,
		{"fd00::5", 443}:                  true,
		{"fd00::5", 22}:                   false,
		{"registry.corp", 22}:             false,
		{"mixed.example", 443}:            false,
		{"10.2.0.1", 443}:                 false,
		{"127.1", 443}:                    false,
		{"2130706433", 443}:               false,
		{"0x7f.0x1", 443}:                 false,
		{"wiki", 443}:                     false,
		{"app.localhost", 443}:            false,
		{"metadata.google.internal", 443}: false,
	} {
		if _, err := p.upstreamFor(t.Context(), "https", to); errors.Is(err, errRefused) == allowed {
			t.Errorf("%s: %v", to, err)
		}
	}
}

func TestBadHostsAreRefused(t *testing.T) {
	for _, text := range []string{
		"", "https://a.example", "a.example/path", "a.example:0", "a.example:99999", "a b", "localhost", "127.0.0.1",
	} {
		if CheckHost(text) == nil {
			t.Errorf("%q is taken", text)
		}
	}
}
