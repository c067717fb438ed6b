package egress

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"net"
	"net/http"
	"net/url"
	"path"
	"time"
)

// Login is a registry's password that stays on the host. The sandbox is given a
// stand-in, so its installer still chooses which requests need the password.
type Login struct {
	// Registry has the real user and password.
	Registry *url.URL
	StandIn  *url.Userinfo
	// Unverified says that the user's settings accept any certificate from this registry.
	Unverified bool
}

func (l Login) isAt(t target) bool {
	own, err := targetOf(l.Registry)
	return err == nil && own == t
}

func (p *Proxy) loginAt(t target) (Login, bool) {
	for _, login := range p.policy.Logins {
		if login.isAt(t) {
			return login, true
		}
	}
	return Login{}, false
}

// logIn replaces a stand-in with the real password, but only for the login's own registry, and only on requests that read.
func (p *Proxy) logIn(request *http.Request, t target) {
	if request.Method != http.MethodGet && request.Method != http.MethodHead && !isGitFetch(request) {
		return
	}
	for _, login := range p.policy.Logins {
		isItsRegistry := login.isAt(t) && login.Registry.Scheme == request.URL.Scheme
		if isItsRegistry && request.Header.Get("Authorization") == basicAuth(login.StandIn) {
			request.Header.Set("Authorization", basicAuth(login.Registry.User))
		}
	}
}

// isGitFetch is true for the POST with which git reads, as from a Cargo registry's index.
func isGitFetch(request *http.Request) bool {
	return request.Method == http.MethodPost && path.Base(request.URL.Path) == "git-upload-pack"
}

func basicAuth(user *url.Userinfo) string {
	password, _ := user.Password()
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password))
}

// intercept answers a client in the registry's place, since a password cannot be added to a tunnel.
func (p *Proxy) intercept(client net.Conn, scheme string, t target) {
	if scheme == "https" {
		client = tls.Server(client, p.authority.server)
	}
	serveHTTP(client, func(w http.ResponseWriter, r *http.Request) { p.forward(w, r, scheme, t) })
}

// authority is a certificate authority that lets the proxy answer as the registries of its logins.
// Its key is discarded after it has signed that one certificate.
type authority struct {
	certificate []byte
	server      *tls.Config
}

// Certificate is what the sandbox must trust besides its usual ones, in PEM. It is nil if there is none.
func (p *Proxy) Certificate() []byte { return p.authority.certificate }

func authorityFor(logins []Login) (authority, error) {
	server := newCertificate("fixmine's proxy for installs")
	server.KeyUsage = x509.KeyUsageDigitalSignature
	server.ExtKeyUsage = []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}
	for _, login := range logins {
		if login.Registry.Scheme != "https" {
			continue
		}
		name := canonical(login.Registry.Hostname())
		if address := net.ParseIP(name); address != nil {
			server.IPAddresses = append(server.IPAddresses, address)
		} else {
			server.DNSNames = append(server.DNSNames, name)
		}
	}
	if len(server.IPAddresses)+len(server.DNSNames) == 0 {
		return authority{}, nil
	}
	root := newCertificate("fixmine, for one install")
	root.KeyUsage = x509.KeyUsageCertSign
	root.IsCA = true
	root.SubjectKeyId = []byte(rand.Text())
	rootKey, rootErr := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	serverKey, serverErr := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err := errors.Join(rootErr, serverErr); err != nil {
		return authority{}, err
	}
	rootBytes, rootErr := x509.CreateCertificate(rand.Reader, root, root, rootKey.Public(), rootKey)
	serverBytes, serverErr := x509.CreateCertificate(rand.Reader, server, root, serverKey.Public(), rootKey)
	if err := errors.Join(rootErr, serverErr); err != nil {
		return authority{}, err
	}
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: rootBytes})
	signed := tls.Certificate{Certificate: [][]byte{serverBytes}, PrivateKey: serverKey}
	return authority{certificate: certificate, server: &tls.Config{Certificates: []tls.Certificate{signed}}}, nil
}

func newCertificate(name string) *x509.Certificate {
	// The clock of an engine's virtual machine can be far off.
	const leeway = 7 * 24 * time.Hour
	return &x509.Certificate{
		Subject:               pkix.Name{CommonName: name},
		NotBefore:             time.Now().Add(-leeway),
		NotAfter:              time.Now().Add(leeway),
		BasicConstraintsValid: true,
	}
}
