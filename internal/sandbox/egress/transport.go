package egress

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"net/url"
)

// transportKey tells apart the ways of making a request that the proxy reads, and does not just tunnel.
type transportKey struct {
	scheme string
	target target
}

// transportFor returns a transport that connects to the target alone, or to the user's proxy for it.
func (p *Proxy) transportFor(ctx context.Context, scheme string, t target) (*http.Transport, error) {
	key := transportKey{scheme, t}
	if known, ok := p.transports.Load(key); ok {
		return known.(*http.Transport), nil
	}
	upstream, err := p.upstreamFor(ctx, scheme, t)
	if err != nil {
		return nil, err
	}
	transport := &http.Transport{TLSClientConfig: p.policy.TLS.Clone(), DisableCompression: true, MaxIdleConnsPerHost: 64}
	if upstream != nil {
		transport.Proxy = func(*http.Request) (*url.URL, error) { return upstream, nil }
	} else {
		transport.DialContext = func(ctx context.Context, _, _ string) (net.Conn, error) { return p.dialDirectly(ctx, t) }
	}
	if login, ok := p.loginAt(t); ok && login.Unverified {
		if transport.TLSClientConfig == nil {
			transport.TLSClientConfig = new(tls.Config)
		}
		transport.TLSClientConfig.InsecureSkipVerify = true
	}
	context.AfterFunc(p.life, transport.CloseIdleConnections)
	known, _ := p.transports.LoadOrStore(key, transport)
	return known.(*http.Transport), nil
}
