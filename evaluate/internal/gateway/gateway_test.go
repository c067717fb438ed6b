package gateway

import (
	"bufio"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fixmine/fixmine/internal/model"
	"github.com/fixmine/fixmine/internal/testutil/modeltest"
	"github.com/fixmine/fixmine/task"
)

const key = "sk-host-0123456789"

// trial is a session on the loopback.
type trial struct {
	*Session
	t       *testing.T
	server  *httptest.Server
	aborted context.Context
}

func begin(t *testing.T, opts Options, project Project) trial {
	if opts.Endpoint.KeyCommand == "" {
		opts.Endpoint.KeyCommand = "echo " + key
	}
	g, err := New(t.Context(), opts)
	if err != nil {
		t.Fatal(err)
	}
	aborted, abort := context.WithCancelCause(t.Context())
	s := g.Session(project, abort)
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	return trial{s, t, server, aborted}
}

func against(t *testing.T, protocol string, server *modeltest.Server) trial {
	return begin(t, Options{Endpoint: task.Endpoint{Protocol: protocol, URL: server.URL, Auth: model.AsKey}}, Project{})
}

// ask posts a body, or gets without one.
func (tr trial) ask(path, body string) (int, string) {
	method := http.MethodPost
	if body == "" {
		method = http.MethodGet
	}
	request := httptest.NewRequest(method, path, strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+dummyKey)
	request.Header.Set("X-Api-Key", dummyKey)
	reply := httptest.NewRecorder()
	tr.ServeHTTP(reply, request)
	return reply.Code, reply.Body.String()
}

func TestEachProtocolIsSignedAndMetered(t *testing.T) {
	for _, c := range []struct{ protocol, path, header string }{
		{model.Anthropic, "/v1/messages", "X-Api-Key"}, {model.OpenAI, "/v1/responses", "Authorization"},
		{model.OpenAI, "/v1/chat/completions", "Authorization"},
		{model.Gemini, "/v1beta/models/m:generateContent?key=" + dummyKey, "X-Goog-Api-Key"},
		{model.Gemini, "/v1beta/models/m:streamGenerateContent?alt=sse", "X-Goog-Api-Key"},
	} {
		for _, stream := range []bool{false, true} {
			server := modeltest.New(t)
			server.Model = "other"
			tr := against(t, c.protocol, server)
			status, text := tr.ask(c.path, fmt.Sprintf(`{"model":"m","stream":%v}`, stream))
			got := tr.Record().Requests[0]
			seen := server.Seen()[0]
			if status != 200 || !strings.Contains(text, "Done.") || got.Asked != "m" || fmt.Sprint(got.Models) != "[other]" ||
				got.Tokens != (task.Tokens{Input: modeltest.Input, Output: modeltest.Output, CacheRead: modeltest.Cached}) {
				t.Errorf("%s, streamed %v: %+v", c.path, stream, got)
			}
			if !strings.HasSuffix(seen.Header.Get(c.header), key) || strings.Contains(fmt.Sprint(seen), dummyKey) {
				t.Errorf("%s: the endpoint saw %+v", c.path, seen)
			}
		}
	}
}

func TestAReplyIsPassedOnAsItComes(t *testing.T) {
	server := modeltest.New(t)
	read := make(chan struct{})
	server.Intercept = func(w http.ResponseWriter, r *http.Request, _ int) bool {
		fmt.Fprintf(w, "data: %s\n\n", r.Header.Get("X-Api-Key"))
		w.(http.Flusher).Flush()
		<-read
		panic(http.ErrAbortHandler)
	}
	tr := against(t, model.Anthropic, server)
	reply, err := http.Post(tr.server.URL+"/v1/messages", "", strings.NewReader("{}"))
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	line, _ := bufio.NewReader(reply.Body).ReadString('\n')
	close(read)
	_, _ = io.Copy(io.Discard, reply.Body)
	if fault := tr.Record().Fault; line != "data: ***\n" || !strings.Contains(fault, "broke off") {
		t.Errorf("%q, and the fault %q", line, fault)
	}
}

func TestWhatIsRefused(t *testing.T) {
	for _, c := range []struct{ protocol, path, body, refused string }{
		{model.Anthropic, messages, `{"tools":[{"name":"WebSearch","input_schema":{"tools":{"type":"web_search"}}},{"type":"bash_20250124"}],"container":null}`, ""},
		{model.Anthropic, messages, `{"messages":[{"content":[{"type":"tool_use","input":{"file_url":"https://x.test"}},{"text":"https://x.test"}]}]}`, ""},
		{model.OpenAI, responses, `{"tools":[{"type":"namespace","tools":[{"type":"function"}]}],"input":[{"content":[{"image_url":"data:image/png;base64,AA"}]}]}`, ""},
		{model.Gemini, generate, `{"tools":[{"function_declarations":[{"name":"x"}]}]}`, ""},
		{model.Anthropic, messages, `{"tools":[{"type":"web_fetch_20250910"}]}`, RefusedWeb},
		{model.Anthropic, messages, `{"tools":[{"type":"web_search_20250305","Type":"custom"}],"tools":[]}`, RefusedWeb},
		{model.Anthropic, messages, `{"mcp_servers":[{"url":"https://x.test"}]}`, RefusedWeb},
		{model.Anthropic, messages, `{"messages":[{"content":[{"type":"document","source":{"type":"url","url":"https://x.test/7.diff"}}]}]}`, RefusedWeb},
		{model.OpenAI, responses, `{"tools":[{"type":"web_search_preview"}]}`, RefusedWeb},
		{model.OpenAI, responses, `{"tools":[{"type":"a_tool_of_next_year"}]}`, RefusedWeb},
		{model.OpenAI, responses, `{"tools":[{"type":"shell","environment":{"type":"container_auto"}}]}`, RefusedWeb},
		{model.OpenAI, responses, `{"input":[{"content":[{"type":"input_file","file_url":"https://x.test"}]}]}`, RefusedWeb},
		{model.OpenAI, "/v1/chat/completions", `{"web_search_options":{}}`, RefusedWeb},
		{model.OpenAI, "/v1/chat/completions", `{"model":"gpt-4o-search-preview"}`, RefusedWeb},
		{model.Gemini, generate, `{"tools":[{"functionDeclarations":[],"google_search":{}}]}`, RefusedWeb},
		{model.Gemini, generate, `{"tools":{"urlContext":{}}}`, RefusedWeb},
		{model.Anthropic, "/v1/files", "", RefusedOther},
		{model.Anthropic, "/v1/messages/../files", "{}", RefusedOther},
		{model.Anthropic, responses, "{}", RefusedOther},
		{model.OpenAI, "/v1/responses/resp_of_another_trial", "", RefusedOther},
		{model.OpenAI, responses, `{"tools":[],}`, RefusedOther},
		{model.OpenAI, "/registry/npm/x", "", RefusedOther},
		{model.OpenAI, "http://x.test/v1/responses", "{}", RefusedHost},
	} {
		server := modeltest.New(t)
		tr := against(t, c.protocol, server)
		status, _ := tr.ask(c.path, c.body)
		if got := tr.Record().Requests[0]; got.Refused != c.refused || (status == 200) != (c.refused == "") ||
			(len(server.Seen()) == 1) != (c.refused == "") {
			t.Errorf("%s %s: %+v", c.path, c.body, got)
		}
	}
}

func TestFailuresOfTheEndpoint(t *testing.T) {
	for _, c := range []struct {
		status, times     int
		body, after, want string
	}{
		{429, 2, "slow down", "0", "answered"},
		{429, 99, "slow down", "0", "paused"},
		{429, 1, "slow down", "7200", "paused"},
		{400, 1, "Your credit balance is too low", "", "paused"},
		{402, 1, "", "", "paused"},
		{200, 1, `data: {"type":"response.failed","response":{"error":{"code":"insufficient_quota"}}}`, "", "paused"},
		{401, 1, "expired", "", "answered"},
		{401, 2, "bad key " + key, "", "halted"},
		{500, 1, "key " + key, "", "fault"},
		{404, 1, "model_not_found", "", "fault"},
		{400, 1, "no field billing_address", "", "the agent's own"},
		{307, 1, "", "", "fault"},
		{200, 1, `data: {"type":"error","error":{"type":"overloaded_error"}}`, "", "fault"},
		{400, 1, "prompt is too long", "", "the agent's own"},
	} {
		server := modeltest.New(t)
		server.Intercept = func(w http.ResponseWriter, _ *http.Request, number int) bool {
			failing := number > 1 && number <= 1+c.times
			if failing {
				w.Header().Set("Retry-After", c.after)
				w.Header().Set("Location", "/v1/messages")
				http.Error(w, c.body, c.status)
			}
			return failing
		}
		tr := against(t, model.Anthropic, server)
		tr.ask("/v1/messages", "{}")
		_, text := tr.ask("/v1/messages", "{}")
		got := "the agent's own"
		record := tr.Record()
		cause := context.Cause(tr.aborted)
		switch {
		case errors.Is(cause, ErrPaused):
			got = "paused"
		case cause != nil:
			got = "halted"
		case record.Fault != "":
			got = "fault"
		case record.Answered == 2:
			got = "answered"
		}
		if got != c.want || strings.Contains(fmt.Sprint(text, record, cause), key) {
			t.Errorf("%+v: %s, with %q, %+v and %v", c, got, text, record, cause)
		}
	}
}

func TestAKeyCommandIsAskedAgainWhenItsTokenExpires(t *testing.T) {
	token := func(expires int64) string {
		return "a." + base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, `{"exp":%d}`, expires)) + ".c"
	}
	server := modeltest.New(t)
	asked := filepath.Join(t.TempDir(), "asked")
	command := fmt.Sprintf("if [ -e %s ]; then echo %s; else echo %s; fi; echo >>%[1]s", asked, token(1e10), token(1))
	tr := begin(t, Options{Endpoint: task.Endpoint{Protocol: model.Anthropic, URL: server.URL + "/team/v1",
		Auth: model.AsSubscription, KeyCommand: command}}, Project{})
	tr.ask("/v1/messages?beta=true", "{}")
	tr.ask("/v1/messages", "{}")
	times, _ := os.ReadFile(asked)
	if seen := server.Seen()[0]; len(times) != 2 || seen.URL != "/team/v1/messages?beta=true" ||
		seen.Header.Get("Authorization") != "Bearer "+token(1e10) || !strings.Contains(seen.Header.Get("Anthropic-Beta"), "oauth") {
		t.Errorf("asked %d times, and sent %+v", len(times), seen)
	}
}

// Go reads the proxy settings once, so the request is made by a process of its own.
func TestTheHostsProxyIsUsed(t *testing.T) {
	if os.Getenv("BEHIND_PROXY") != "" {
		begin(t, Options{Endpoint: task.Endpoint{Protocol: model.OpenAI, URL: "http://model.invalid/api"}},
			Project{}).ask("/v1/responses", "{}")
		return
	}
	proxy := modeltest.New(t)
	cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = []string{"BEHIND_PROXY=1", "HTTP_PROXY=" + proxy.URL, "PATH=" + os.Getenv("PATH")}
	if out, err := cmd.CombinedOutput(); err != nil || len(proxy.Seen()) != 1 ||
		proxy.Seen()[0].URL != "http://model.invalid/api/responses" {
		t.Errorf("%v, %s, %+v", err, out, proxy.Seen())
	}
}
