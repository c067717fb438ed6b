package gateway

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
)

// Probe asks the model for one short reply, as an agent in a sandbox would. With
// chat, it is in OpenAI's older form, which other providers copy.
func (g *Gateway) Probe(ctx context.Context, model string, chat bool) (Request, error) {
	name, _ := json.Marshal(model) // It is text.
	path := "/v1/messages"
	body := fmt.Sprintf(`{"model":%s,"max_tokens":16,"messages":[{"role":"user","content":"Say OK."}]}`, name)
	switch protocol := g.opts.Endpoint.Protocol; {
	case protocol == Gemini:
		path = "/v1beta/models/" + model + ":generateContent"
		body = `{"contents":[{"role":"user","parts":[{"text":"Say OK."}]}]}`
	case protocol == OpenAI && chat:
		path = "/v1/chat/completions"
		body = fmt.Sprintf(`{"model":%s,"messages":[{"role":"user","content":"Say OK."}]}`, name)
	case protocol == OpenAI:
		path = "/v1/responses"
		body = fmt.Sprintf(`{"model":%s,"instructions":"Be brief.","store":false,"stream":true,"input":[{"role":"user","content":"Say OK."}]}`, name)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, path, strings.NewReader(body))
	if err != nil {
		return Request{}, err
	}
	if g.opts.Endpoint.Protocol == Anthropic {
		request.Header.Set("Anthropic-Version", "2023-06-01")
	}
	s := g.Session(Project{}, func(error) {})
	s.ServeHTTP(httptest.NewRecorder(), request)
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
		if asksReply.MatchString(request.Path) {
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
