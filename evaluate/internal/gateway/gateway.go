// Package gateway is an agent's one way out of its sandbox: an HTTP server on the
// host that passes requests to one model endpoint and, if asked, to package
// registries. It adds the credential, which the sandbox never has, refuses what
// would have the provider reach the web, and records every request.
package gateway

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/fixmine/fixmine/internal/model"
	"github.com/fixmine/fixmine/task"
)

// Port is the gateway's on the sandbox's loopback. It lies above the ports that Linux hands out.
const Port = 61808

// Address is the gateway's in the sandbox.
var Address = fmt.Sprint("http://127.0.0.1:", Port)

// DummyKey is what an agent is given for a credential.
const DummyKey = "no-key-is-needed-here"

// ErrPaused is wrapped by the error for a quota or a budget that has run out.
var ErrPaused = errors.New("paused")

// Options configure a [Gateway].
type Options struct {
	// Endpoint is from [Complete]. Without a protocol, no model can be reached.
	Endpoint task.Endpoint
	// Model, if set, is the one model that may be asked for a reply. Models gives its other names.
	Model  string
	Models model.Catalog
	// Registries gives the address of each that is allowed, from [Registries].
	Registries map[string]string
	// Admit, if set, is asked before each request to the model. Its error halts the gateway.
	Admit func() error
	// Spent, if set, is told of each reply.
	Spent func(model string, tokens task.Tokens)
}

// Gateway serves the trials of one run. It is safe for concurrent use.
type Gateway struct {
	opts       Options
	credential *credential
	client     *http.Client
	// now is the clock by which waits are measured.
	now func() time.Time

	mu     sync.Mutex
	halted error
}

// New gets the credential, so that a missing one is found before any trial.
func New(ctx context.Context, opts Options) (*Gateway, error) {
	g := &Gateway{opts: opts, now: time.Now, credential: &credential{Endpoint: opts.Endpoint}, client: &http.Client{
		// The default transport follows the host's proxy settings. A redirect would take the key elsewhere.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	for _, value := range opts.Endpoint.Headers {
		g.credential.secrets = append(g.credential.secrets, value)
	}
	if address, err := url.Parse(opts.Endpoint.URL); err == nil {
		password, _ := address.User.Password()
		g.credential.secrets = append(g.credential.secrets, password, address.Query().Get("key"))
	}
	_, err := g.credential.get(ctx, "")
	return g, err
}

// Halted returns the error after which no trial can go on, if there is one.
func (g *Gateway) Halted() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.halted == nil && g.opts.Admit != nil {
		g.halted = g.opts.Admit()
	}
	return g.halted
}

func (g *Gateway) halt(err error) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.halted == nil {
		g.halted = err
	}
	return g.halted
}

// Env points the usual clients in a sandbox at the gateway.
func (g *Gateway) Env() (env []string) {
	if p, known := protocols[g.opts.Endpoint.Protocol]; known {
		base := Address
		key := p.keyVariables[0][0]
		if g.opts.Endpoint.Protocol == OpenAI {
			base += "/v1"
		}
		env = []string{"FIXMINE_GATEWAY=" + Address, p.urlVariable + "=" + base, key + "=" + DummyKey}
	}
	for _, r := range registries {
		if g.opts.Registries[r.name] != "" {
			env = append(env, r.env(Address+registryPath+r.name)...)
		}
	}
	return env
}
