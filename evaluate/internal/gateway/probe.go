package gateway

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
)

// Probe asks the model for one short reply, as an agent in a sandbox would. With
// chat, it is in OpenAI's older form, which other providers copy.
func (g *Gateway) Probe(ctx context.Context, model string, chat bool) (Request, error) {
	name, _ := json.Marshal(model) // It is text.
	path, body := "/v1/messages", fmt.Sprintf(`{"model":%s,"max_tokens":16,"messages":[{"role":"user","content":"Say OK."}]}`, name)
	switch protocol := g.opts.Endpoint.Protocol; {
	case protocol == Gemini:
		path, body = "/v1beta/models/"+model+":generateContent", `{"contents":[{"role":"user","parts":[{"text":"Say OK."}]}]}`
	case protocol == OpenAI && chat:
		path, body = "/v1/chat/completions", fmt.Sprintf(`{"model":%s,"messages":[{"role":"user","content":"Say OK."}]}`, name)
	case protocol == OpenAI:
		path, body = "/v1/responses", fmt.Sprintf(`{"model":%s,"instructions":"Be brief.","store":false,"stream":true,"input":[{"role":"user","content":"Say OK."}]}`, name)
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
	record := s.Record()
	if err := g.Halted(); err != nil {
		return Request{}, err
	}
	if err := ctx.Err(); err != nil {
		return Request{}, err
	}
	reply := record.Requests[0]
	if record.Answered == 0 || reply.Detail != "" {
		return reply, errors.New(cmp.Or(record.Fault, reply.Detail))
	}
	return reply, nil
}
