package egress

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"golang.org/x/net/http/httpproxy"
)

// Every connection in this file goes to one of the test's own servers.

var starters = map[string]func(http.Handler) *httptest.Server{"http": httptest.NewServer, "https": httptest.NewTLSServer}

// registry answers with the password that it was sent.
func registry(t *testing.T, scheme string) *url.URL {
	server := starters[scheme](http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		fmt.Fprint(w, "served ", password)
	}))
	t.Cleanup(server.Close)
	return &url.URL{Scheme: scheme, Host: server.Listener.Addr().String()}
}

// start returns a proxy, and a function that makes a request through it and returns the body or the error.
// The client trusts only the proxy's certificate if there is one.
func start(t *testing.T, policy Policy) (*Proxy, func(method, address string) string) {
	t.Helper()
	p, err := New(policy)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Close)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	go p.Serve(listener)
	roots := x509.NewCertPool()
	hasOwn := roots.AppendCertsFromPEM(p.Certificate())
	client := http.Client{Transport: &http.Transport{
		Proxy:           http.ProxyURL(&url.URL{Scheme: "http", Host: listener.Addr().String()}),
		TLSClientConfig: &tls.Config{RootCAs: roots, InsecureSkipVerify: !hasOwn},
	}}
	return p, func(method, address string) string {
		request, err := http.NewRequestWithContext(t.Context(), method, address, nil)
		if err != nil {
			t.Fatal(err)
		}
		response, err := client.Do(request)
		if err != nil {
			return err.Error()
		}
		defer response.Body.Close()
		body, _ := io.ReadAll(response.Body)
		return string(body)
	}
}

func TestOnlyNamedLocalServersAreReached(t *testing.T) {
	for scheme := range starters {
		named := registry(t, scheme)
		other := registry(t, scheme)
		p, fetch := start(t, Policy{Hosts: hostsOf(t, named.Host)})
		if got := fetch("GET", named.String()); got != "served " {
			t.Errorf("%s: got %q", named, got)
		}
		if got := fetch("GET", other.String()); !strings.Contains(got, "install_hosts") {
			t.Errorf("%s: got %q", other, got)
		}
		if problems := p.Problems(); len(problems) != 1 || !strings.Contains(problems[0], other.Host) {
			t.Errorf("the problems are %q", problems)
		}
		if got := fmt.Sprint(p.Ports()); got != "[31287 "+named.Port()+"]" {
			t.Errorf("the ports are %s", got)
		}
	}
}

func TestAPasswordIsAddedOnlyToReadsFromItsRegistry(t *testing.T) {
	for scheme := range starters {
		own := registry(t, scheme)
		other := registry(t, "http")
		own.User = url.UserPassword("me", "s3cret")
		login := Login{Registry: own, StandIn: url.UserPassword("a", "stand-in"), Unverified: true}
		_, fetch := start(t, Policy{Hosts: hostsOf(t, own.Host, other.Host), Logins: []Login{login}})
		base := scheme + "://a:stand-in@" + own.Host
		for _, c := range [][3]string{
			{"GET", base, "served s3cret"},
			{"POST", base + "/index/git-upload-pack", "served s3cret"},
			{"POST", base + "/index/git-receive-pack", "served stand-in"},
			{"GET", scheme + "://" + own.Host, "served "},
			{"GET", "http://a:stand-in@" + other.Host, "served stand-in"},
		} {
			if got := fetch(c[0], c[1]); got != c[2] {
				t.Errorf("%s %s: got %q, want %q", c[0], c[1], got, c[2])
			}
		}
	}
}

func TestTheUsersProxyGetsItsPassword(t *testing.T) {
	asked := make(chan string, 2)
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked <- r.Method + " " + r.Host + " " + r.Header.Get("Proxy-Authorization")
		w.WriteHeader(http.StatusForbidden)
	}))
	defer upstream.Close()
	address := "http://me:s3cret@" + upstream.Listener.Addr().String()
	p, fetch := start(t, Policy{
		Hosts:    hostsOf(t, "packages.example"),
		Upstream: httpproxy.Config{HTTPProxy: address, HTTPSProxy: address},
	})
	for scheme, want := range map[string]string{"http": "GET packages.example", "https": "CONNECT packages.example:443"} {
		body := fetch("GET", scheme+"://packages.example/")
		if len(asked) != 1 {
			t.Fatalf("%s: the user's proxy was asked %d times: %s", scheme, len(asked), body)
		}
		if got := <-asked; got != want+" Basic bWU6czNjcmV0" {
			t.Errorf("%s: got %q", scheme, got)
		}
	}
	if got := strings.Join(p.Problems(), "\n"); got != "cannot reach packages.example:443: your proxy answered 403 Forbidden" {
		t.Errorf("the problems are %q", got)
	}
}
