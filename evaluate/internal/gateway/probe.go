package gateway

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"

	"github.com/fixmine/fixmine/internal/model"
)

// Probe sends [model.Client.Ping] the way that an agent's request goes.
func (g *Gateway) Probe(ctx context.Context, modelName string, chat bool) (Request, error) {
	ping := g.client.Ping(modelName, chat)
	request := &http.Request{Method: ping.Method, URL: ping.URL, Header: ping.Header, Body: io.NopCloser(bytes.NewReader(ping.Body))}
	s := g.Session(Project{}, func(error) {})
	s.ServeHTTP(httptest.NewRecorder(), request.WithContext(ctx))
	return s.verdict(ctx, s.Record().Requests[0])
}

// Watch is [Gateway.Probe] for a request that an agent makes itself. run starts the agent with
// serve as its gateway, and is cancelled after its first request for a reply. It returns why it has ended.
func (g *Gateway) Watch(ctx context.Context, run func(context.Context, func(net.Listener)) error) (Request, error) {
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	first := make(chan Request, 1)
	s := g.Session(Project{}, stop)
	s.recorded = func(request Request) {
		if model.AsksReply(request.Path) {
			select {
			case first <- request:
			default:
			}
			stop(nil)
		}
	}
	ended := run(running, s.Serve)
	select {
	case request := <-first:
		return s.verdict(ctx, request)
	default:
		return Request{}, ended
	}
}

// verdict returns an error unless the request got a whole reply.
func (s *Session) verdict(ctx context.Context, request Request) (Request, error) {
	if err := s.Halted(); err != nil {
		return request, err
	}
	if err := ctx.Err(); err != nil {
		return request, err
	}
	if request.Status != http.StatusOK || request.Detail != "" {
		return request, errors.New(cmp.Or(s.Record().Fault, request.Detail))
	}
	return request, nil
}
