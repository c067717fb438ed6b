package model

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/fixmine/fixmine/internal/testutil/modeltest"
	"github.com/fixmine/fixmine/task"
)

const key = "sk-host-0123456789"

// setEnv clears every provider's variables, and sets the given ones.
func setEnv(t *testing.T, env map[string]string) {
	for _, p := range providers {
		t.Setenv(p.urlVariable, "")
		for _, variable := range p.keyVariables {
			t.Setenv(variable.name, "")
		}
	}
	for name, value := range env {
		t.Setenv(name, value)
	}
}

// ping asks an endpoint for a reply, and returns what was passed on of it.
func ping(t *testing.T, e task.Endpoint, chat bool) (*Reply, string, error) {
	t.Helper()
	e, err := Complete(e)
	if err != nil {
		t.Fatal(err)
	}
	client, err := NewClient(t.Context(), e)
	if err != nil {
		return nil, "", err
	}
	request := client.Ping("m-1", chat)
	if !client.Serves(request.Method, request.URL.Path) || !AsksReply(request.URL.Path) {
		t.Errorf("%s does not take its own ping for a request for a reply", e.Protocol)
	}
	reply, err := client.Send(t.Context(), &request)
	if err != nil || !reply.OK() {
		return reply, "", err
	}
	var text strings.Builder
	err = reply.Stream(func(line []byte, _ bool) { text.Write(line) })
	return reply, text.String(), err
}

func TestEveryProviderAnswersAPing(t *testing.T) {
	for _, p := range providers {
		for _, chat := range []bool{false, true} {
			server := modeltest.New(t)
			setEnv(t, map[string]string{p.urlVariable: server.URL, p.keyVariables[0].name: key})
			reply, text, err := ping(t, task.Endpoint{Protocol: p.protocol}, chat)
			if err != nil {
				t.Fatal(err)
			}
			tokens := task.Tokens{Input: modeltest.Input, Output: modeltest.Output, CacheRead: modeltest.Cached}
			if !reply.Whole || reply.Tokens != tokens || fmt.Sprint(reply.Models) != "[m-1]" || !strings.Contains(text, "Done.") {
				t.Errorf("%s: %+v", p.protocol, reply)
			}
			header := server.Seen()[0].Header
			if header.Get(p.keyHeader) != key && header.Get("Authorization") != "Bearer "+key {
				t.Errorf("%s: the endpoint got %v", p.protocol, header)
			}
		}
	}
}

func TestComplete(t *testing.T) {
	type env = map[string]string
	for _, c := range []struct {
		given task.Endpoint
		env   env
		want  string
	}{
		{task.Endpoint{Protocol: Anthropic}, env{"CLAUDE_CODE_OAUTH_TOKEN": "x"}, "CLAUDE_CODE_OAUTH_TOKEN subscription"},
		{task.Endpoint{Protocol: Anthropic}, env{"ANTHROPIC_API_KEY": "x", "ANTHROPIC_AUTH_TOKEN": "x"}, "ANTHROPIC_API_KEY key"},
		{task.Endpoint{Protocol: Gemini, Auth: AsBearer}, env{"GOOGLE_API_KEY": "x"}, "GOOGLE_API_KEY bearer"},
		{task.Endpoint{Protocol: OpenAI}, env{"OPENAI_BASE_URL": "http://own.test/v1/"}, "http://own.test/v1  key"},
		{task.Endpoint{Protocol: OpenAI, KeyCommand: "x"}, env{"OPENAI_API_KEY": "x"}, "https://api.openai.com/v1  key"},
		{task.Endpoint{Protocol: OpenAI}, nil, "set OPENAI_API_KEY, or give --key-command"},
		{task.Endpoint{Protocol: OpenAI, KeyEnv: "OPENAI_API_KEY"}, nil, "which is not set"},
		{task.Endpoint{Protocol: OpenAI, URL: "own.test"}, nil, "the endpoint is not an address"},
		{task.Endpoint{Protocol: OpenAI, Auth: "basic"}, nil, "no way to send a credential"},
		{task.Endpoint{Protocol: "other"}, nil, "is not a protocol"},
	} {
		setEnv(t, c.env)
		e, err := Complete(c.given)
		got := e.URL + " " + e.KeyEnv + " " + e.Auth
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%+v with %v gives %q, want %q", c.given, c.env, got, c.want)
		}
	}
}

func TestProtocolOf(t *testing.T) {
	for name, want := range map[string]string{
		"Claude-Opus-4": Anthropic, "anthropic/x": Anthropic, "gemini-3-pro": Gemini, "gpt-5": OpenAI, "qwen3": OpenAI,
	} {
		if got := ProtocolOf(name); got != want {
			t.Errorf("%s speaks %s, want %s", name, got, want)
		}
	}
}

func TestWhatAFailureMeans(t *testing.T) {
	setEnv(t, map[string]string{"ANTHROPIC_API_KEY": key})
	for _, c := range []struct {
		status     int
		body, want string
	}{
		{400, "Your credit balance is too low", "quota"},
		{402, "", "quota"},
		{401, "bad key " + key, "error"},
		{400, `{"reason":"API_KEY_INVALID"}`, "error"},
		{400, "no such field", "request"},
		{500, "the prompt is too long", "request"},
		{403, "flagged by moderation", "request"},
		{200, `data: {"type":"error","error":{"type":"invalid_request_error"}}`, "request"},
		{200, `data: {"type":"error","error":{"type":"overloaded_error"}}`, "provider"},
		{400, "Overloaded", "provider"},
		{404, "gone", "provider"},
		{500, "usage limit of " + key, "provider"},
	} {
		server := modeltest.New(t)
		server.Intercept = func(w http.ResponseWriter, _ *http.Request, _ int) bool {
			w.Header().Set("Request-Id", key)
			http.Error(w, c.body, c.status)
			return true
		}
		reply, _, err := ping(t, task.Endpoint{Protocol: Anthropic, URL: server.URL}, false)
		got := "provider"
		switch {
		case errors.Is(err, ErrQuota):
			got = "quota"
		case err != nil:
			got = "error"
		case reply.BlamesRequest(true):
			got = "request"
		}
		said := fmt.Sprint(err)
		if reply != nil {
			said = fmt.Sprint(string(reply.Failure), reply.Header)
		}
		if got != c.want || strings.Contains(said, key) {
			t.Errorf("%+v: %s, saying %s", c, got, said)
		}
	}
}

func TestAnUnreachableEndpointsAddressIsNotQuoted(t *testing.T) {
	server := modeltest.New(t)
	server.Intercept = func(http.ResponseWriter, *http.Request, int) bool { panic(http.ErrAbortHandler) }
	setEnv(t, nil)
	_, _, err := ping(t, task.Endpoint{Protocol: Gemini, URL: server.URL + "?key=short"}, false)
	if !errors.Is(err, ErrUnreachable) || !strings.HasSuffix(err.Error(), io.EOF.Error()) ||
		strings.Contains(err.Error(), "short") {
		t.Error(err)
	}
}

func TestTheKeyCommand(t *testing.T) {
	setEnv(t, nil)
	server := modeltest.New(t)
	server.Intercept = func(w http.ResponseWriter, r *http.Request, _ int) bool {
		stale := r.Header.Get("X-Team") != "team fresh"
		if stale {
			w.WriteHeader(http.StatusForbidden)
		}
		return stale
	}
	asked := filepath.Join(t.TempDir(), "asked")
	for command, want := range map[string]string{
		fmt.Sprintf("if [ -e %s ]; then echo fresh; else echo stale; : >%[1]s; fi", asked): "<nil>",
		"true":             "it printed nothing",
		"echo key; exit 3": "exit status 3",
		"echo two words":   "has a space",
	} {
		e := task.Endpoint{Protocol: OpenAI, URL: server.URL, KeyCommand: command, Headers: map[string]string{"X-Team": "team $KEY"}}
		if reply, _, err := ping(t, e, true); !strings.Contains(fmt.Sprint(err), want) || err == nil && !reply.Whole {
			t.Errorf("%s: %+v, %v", command, reply, err)
		}
	}
}

func TestRetryAfter(t *testing.T) {
	for value, want := range map[string]time.Duration{
		"1.5": 1500 * time.Millisecond, "": 8 * time.Second, "-1": 8 * time.Second, "Mon, 02 Jan 2006 15:04:05 GMT": 0,
	} {
		reply := Reply{Header: http.Header{"Retry-After": {value}}}
		if got := reply.RetryAfter(3); got != want {
			t.Errorf("%q gives %v, want %v", value, got, want)
		}
	}
}
