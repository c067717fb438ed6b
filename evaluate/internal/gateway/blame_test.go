package gateway

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/fixmine/fixmine/internal/model"
	"github.com/fixmine/fixmine/internal/testutil/modeltest"
	"github.com/fixmine/fixmine/task"
)

const (
	messages  = "/v1/messages"
	responses = "/v1/responses"
	chat      = "/v1/chat/completions"
	generate  = "/v1beta/models/m:streamGenerateContent?alt=sse"

	// work is a request of an agent's own conversation, and title one of its helper.
	work  = `{"model":"m","tools":[{}],"messages":[{},{}]}`
	title = `{"model":"m","messages":[{}]}`
)

var protocolOf = map[string]string{messages: model.Anthropic, responses: model.OpenAI, chat: model.OpenAI,
	generate: model.Gemini}

func events(data ...string) string { return "data: " + strings.Join(data, "\n\ndata: ") + "\n\n" }

// afterAReply begins a trial in which the endpoint has answered once, and gives its next answer to second.
func afterAReply(t *testing.T, path string, second http.HandlerFunc) trial {
	server := modeltest.New(t)
	server.Intercept = func(w http.ResponseWriter, r *http.Request, number int) bool {
		if number == 2 {
			second(w, r)
		}
		return number == 2
	}
	tr := against(t, protocolOf[path], server)
	tr.ask(path, work)
	return tr
}

func answering(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

// skipTime stops the gateway's clock, and returns what moves it on.
func (tr trial) skipTime() func(time.Duration) {
	var passed atomic.Int64
	start := time.Now()
	tr.now = func() time.Time { return start.Add(time.Duration(passed.Load())) }
	return func(d time.Duration) { passed.Add(int64(d)) }
}

func (tr trial) askUntil(ctx context.Context, w http.ResponseWriter, path string) {
	tr.ServeHTTP(w, httptest.NewRequestWithContext(ctx, http.MethodPost, path, strings.NewReader(work)))
}

func TestWhoseFailureAReplyIs(t *testing.T) {
	const (
		created = `{"type":"response.created","response":{"model":"m","error":null}}`
		started = `{"type":"message_start","message":{"model":"m","content":[]}}`
		chunk   = `{"choices":[{"delta":{"content":"x"},"finish_reason":null}]}`
		part    = `{"candidates":[{"content":{"parts":[{"text":"x"}]}}]}`
	)
	for _, c := range []struct {
		providers bool
		path      string
		status    int
		body      string
	}{
		{true, responses, 200, events(created)},
		{true, responses, 200, events(created, "[DONE]")},
		{true, responses, 200, events(created, `{"type":"error","code":"server_error","message":"x"}`)},
		{true, responses, 200, events(`{"type":"error","error":{"type":"invalid_request_error","code":"server_is_overloaded"}}`)},
		{true, responses, 200, events(`{"type":"response.failed","response":{"error":null,"instructions":"context length"}}`)},
		{true, responses, 200, `{"status":"failed","output":[]}`},
		{true, responses, 200, `data: {"type":"response.completed","respo`},
		{true, messages, 200, events(started, `{"type":"message_delta","delta":{"stop_reason":"end_turn"}}`)},
		{true, messages, 200, "event: error\ndata: upstream went away\n\n" + events(`{"type":"message_stop"}`)},
		{true, messages, 200, ""},
		{true, messages, 200, "<html>Sign in</html>"},
		{true, messages, 200, `{"content":[{"text":"cut`},
		{true, chat, 200, events(chunk)},
		{true, chat, 200, events(chunk, `{"choices":[{"finish_reason":"error"}]}`, "[DONE]")},
		{true, chat, 200, `{"choices":[{"error":{"code":502}}]}`},
		{true, chat, 200, "\n\n" + `{"error":{"code":502,"message":"invalid_json from upstream"}}`},
		{true, chat, 200, `{"choices":[]}`},
		{true, chat, 400, `{"error":{"metadata":{"raw":"Overloaded"}}}`},
		{true, chat, 404, "No endpoints found"},
		{true, chat, 404, "File not found"},
		{true, chat, 400, `{"error":{"metadata":{"raw":"upstream connect error"}}}`},
		{true, chat, 424, "the model failed"},
		{true, generate, 200, events(part)},
		{true, generate, 200, "[" + part + "]"},
		{true, generate, 200, events(part) + "{\n \"error\": {\"code\": 503}\n}\n"},
		{true, generate, 499, `{"error":{"status":"CANCELLED"}}`},
		{true, generate, 400, `{"error":{"status":"FAILED_PRECONDITION"}}`},

		{false, responses, 200, events(created, `{"type":"response.incomplete","response":{"status":"incomplete"}}`)},
		{false, responses, 200, events(created, `{"type":"error","code":"context_length_exceeded"}`)},
		{false, responses, 200, events(`{"type":"response.failed","response":{"error":{"code":"invalid_prompt"}}}`)},
		{false, responses, 404, `{"error":{"code":"previous_response_not_found"}}`},
		{false, messages, 200, events(started, `{"type":"content_block_delta","delta":{"text":"overloaded"}}`,
			`{"type":"message_stop"}`)},
		{false, messages, 404, `{"error":{"message":"File not found: file_011CNha8"}}`},
		{false, messages, 413, `{"error":{"type":"request_too_large"}}`},
		{false, chat, 200, ": waiting\n\n" + events(chunk, `{"choices":[{"finish_reason":"length"}]}`)},
		{false, chat, 200, "data: " + chunk + "\ndata: [DONE]\n"},
		{false, chat, 200, `{"error":{"code":400,"message":"no such tool"}}`},
		{false, chat, 500, "the request exceeds the available context size"},
		{false, generate, 200, events(`{"promptFeedback":{"blockReason":"SAFETY"}}`)},
		{false, generate, 200, "[" + part + `,{"candidates":[{"finishReason":"MALFORMED_FUNCTION_CALL"}]}]`},
	} {
		tr := afterAReply(t, c.path, answering(c.status, c.body))
		_, passedOn := tr.ask(c.path, work)
		if err := tr.Record().Hindrance(Ending{Failed: true}); (err != nil) != c.providers || passedOn != c.body {
			t.Errorf("%+v: %v, and the agent got %q", c, err, passedOn)
		}
	}
}

func TestOnlyTheWorkGoingOnMakesAFaultGood(t *testing.T) {
	const toolless = `{"model":"m","messages":[{},{}]}`
	for _, c := range []struct {
		failed, path, next string
		stands             bool
	}{
		{work, messages + "/count_tokens", work, true},
		{work, messages, title, true},
		{toolless, messages, title, true},
		{work, messages, work, false},
		{title, messages, work, false},
		{toolless, messages, toolless, false},
	} {
		tr := afterAReply(t, messages, answering(529, "overloaded"))
		tr.ask(messages, c.failed)
		tr.ask(c.path, c.next)
		if fault := tr.Record().Fault; (fault != "") != c.stands {
			t.Errorf("%+v: %q", c, fault)
		}
	}
}

func TestTimeSpentOnOverloadsIsNotTheAgents(t *testing.T) {
	tr := afterAReply(t, messages, answering(529, "overloaded"))
	skip := tr.skipTime()
	tr.ask(messages, work)
	skip(5 * time.Minute)
	tr.ask(messages, work)
	record := tr.Record()
	if record.Hindrance(Ending{Time: 30 * time.Minute, TimedOut: true}) == nil ||
		record.Hindrance(Ending{Time: time.Hour, TimedOut: true}) != nil ||
		record.Hindrance(Ending{Time: 30 * time.Minute}) != nil {
		t.Errorf("%+v", record)
	}
}

func TestAFailedCountHindersOnlyAnAgentThatEndsOnIt(t *testing.T) {
	tr := afterAReply(t, messages, answering(503, "down"))
	tr.ask(messages+"/count_tokens", work)
	if record := tr.Record(); record.Hindrance(Ending{Failed: true}) == nil || record.Hindrance(Ending{}) != nil {
		t.Errorf("after the count: %+v", record)
	}
	tr.ask(messages, work)
	if err := tr.Record().Hindrance(Ending{Failed: true}); err != nil {
		t.Errorf("after a later reply: %v", err)
	}
}

func TestAHangIsNotTheFailureOfAnImpatientAgent(t *testing.T) {
	var leave func()
	server := modeltest.New(t)
	server.Intercept = func(_ http.ResponseWriter, r *http.Request, _ int) bool {
		leave()
		<-r.Context().Done()
		return true
	}
	tr := against(t, model.Anthropic, server)
	skip := tr.skipTime()
	for range 6 {
		ctx, cancel := context.WithCancel(t.Context())
		leave = func() {
			skip(10 * time.Second)
			cancel()
		}
		tr.askUntil(ctx, httptest.NewRecorder(), messages)
	}
	for _, end := range []Ending{{}, {Time: time.Minute, TimedOut: true}} {
		if tr.Record().Hindrance(end) == nil {
			t.Errorf("%+v is held against the agent", end)
		}
	}
}

// leaving is an agent that goes away as soon as it is sent anything.
type leaving struct {
	*httptest.ResponseRecorder
	leave func()
}

func (l leaving) Flush() { l.leave() }

func TestAnAgentThatLeaves(t *testing.T) {
	for _, c := range []struct {
		name      string
		begun     bool
		silence   time.Duration
		end       Ending
		providers bool
	}{
		{"cancels a stream", true, 0, Ending{Failed: true}, false},
		{"tires of a stream that has stalled", true, 5 * time.Minute, Ending{Failed: true}, true},
		{"tires of waiting for headers", false, time.Minute, Ending{}, true},
		{"fails for want of headers", false, time.Second, Ending{Failed: true}, true},
		{"ends with a helper's request open", false, time.Second, Ending{}, false},
		{"runs out of time in an ordinary request", false, time.Minute, Ending{Time: time.Hour, TimedOut: true}, false},
		{"runs out of time in one that hangs", false, 20 * time.Minute, Ending{Time: time.Hour, TimedOut: true}, true},
	} {
		ctx, cancel := context.WithCancel(t.Context())
		var leave func()
		tr := afterAReply(t, messages, func(w http.ResponseWriter, r *http.Request) {
			if c.begun {
				fmt.Fprint(w, events(`{"type":"message_start"}`))
				w.(http.Flusher).Flush()
			} else {
				leave()
			}
			<-r.Context().Done()
		})
		skip := tr.skipTime()
		leave = func() {
			skip(c.silence)
			cancel()
		}
		tr.askUntil(ctx, leaving{httptest.NewRecorder(), leave}, messages)
		if err := tr.Record().Hindrance(c.end); (err != nil) != c.providers {
			t.Errorf("%s: %v", c.name, err)
		}
	}
}

// readThen is a transport that calls its function once a reply has come.
type readThen func()

func (then readThen) RoundTrip(r *http.Request) (*http.Response, error) {
	defer then()
	return http.DefaultTransport.RoundTrip(r)
}

// Gemini CLI waits a minute for headers, and then sends its request anew.
func TestARateLimitOutlastsAClientThatGivesUp(t *testing.T) {
	server := modeltest.New(t)
	server.Intercept = func(w http.ResponseWriter, _ *http.Request, number int) bool {
		if number > 1 {
			w.Header().Set("Retry-After", "30")
			w.WriteHeader(http.StatusTooManyRequests)
		}
		return number > 1
	}
	tr := against(t, model.Gemini, server)
	tr.ask(generate, work)
	skip := tr.skipTime()
	for minutes := range 4 {
		ctx, giveUp := context.WithCancel(t.Context())
		tr.client.Transport = readThen(giveUp)
		tr.askUntil(ctx, httptest.NewRecorder(), generate)
		paused := errors.Is(context.Cause(tr.aborted), ErrPaused)
		if fault := tr.Record().Fault; paused != (minutes == 3) || !strings.Contains(fault, "429") {
			t.Fatalf("after %d minutes: paused is %v, and the fault %q", minutes, paused, fault)
		}
		skip(time.Minute)
	}
}

func TestAWaitForAnEarlierTryIsNoSilence(t *testing.T) {
	server := modeltest.New(t)
	tr := against(t, model.OpenAI, server)
	skip := tr.skipTime()
	ctx, giveUp := context.WithCancel(t.Context())
	server.Intercept = func(w http.ResponseWriter, r *http.Request, number int) bool {
		if number == 2 {
			skip(time.Minute)
			w.WriteHeader(http.StatusUnauthorized)
		}
		if number == 3 {
			giveUp()
			<-r.Context().Done()
		}
		return number > 1
	}
	tr.ask(chat, work)
	tr.askUntil(ctx, httptest.NewRecorder(), chat)
	if err := tr.Record().Hindrance(Ending{}); err != nil || len(server.Seen()) != 3 {
		t.Errorf("after %d requests: %v", len(server.Seen()), err)
	}
}

func TestWhatARequestHasLearntOutlastsARateLimit(t *testing.T) {
	server := modeltest.New(t)
	server.Intercept = func(w http.ResponseWriter, _ *http.Request, number int) bool {
		switch number {
		case 1:
			http.Error(w, "unknown field stream_options", http.StatusBadRequest)
		case 2, 4:
			w.WriteHeader(http.StatusUnauthorized)
		case 3:
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(http.StatusTooManyRequests)
		}
		return number <= 4
	}
	tr := against(t, model.OpenAI, server)
	tr.ask(chat, `{"model":"m","stream":true}`)
	seen := server.Seen()
	if len(seen) != 4 || strings.Contains(seen[3].Body, "stream_options") || tr.Halted() == nil {
		t.Errorf("halted by %v, after %+v", tr.Halted(), seen)
	}
}

func TestABrokenReplyBreaksForTheAgentToo(t *testing.T) {
	tr := afterAReply(t, chat, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, events(`{"choices":[{"delta":{"content":"half"}}]}`))
		w.(http.Flusher).Flush()
		panic(http.ErrAbortHandler)
	})
	reply, err := http.Post(tr.server.URL+chat, "", strings.NewReader(work))
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	if text, err := io.ReadAll(reply.Body); err == nil {
		t.Errorf("the agent took %q for the whole", text)
	}
}

func TestTokens(t *testing.T) {
	want := task.Tokens{Input: 10, Output: 7, CacheRead: 60, CacheWrite: 30}
	for _, body := range []string{
		events(`{"type":"response.completed","response":{"usage":{"input_tokens":100,"output_tokens":7,"total_tokens":107,` +
			`"input_tokens_details":{"cached_tokens":60,"cache_write_tokens":30}}}}`),
		`{"usage":{"prompt_tokens":100,"completion_tokens":2,"total_tokens":107,` +
			`"prompt_tokens_details":{"cached_tokens":60,"cache_write_tokens":30}}}`,
		`{"usage":{"prompt_tokens":100,"completion_tokens":7,"cache_read_input_tokens":60,"cache_creation_input_tokens":30}}`,
		events(`{"message":{"usage":{"input_tokens":10,"output_tokens":1,"cache_read_input_tokens":60,"cache_creation_input_tokens":30}}}`,
			`{"usage":{"output_tokens":7}}`),
		`{"usage":{"input_tokens":4,"output_tokens":5,"cache_read_input_tokens":60,"cache_creation_input_tokens":30,"iterations":[` +
			`{"type":"compaction","input_tokens":6,"output_tokens":2},{"type":"message","input_tokens":4,"output_tokens":5}]}}`,
	} {
		tr := afterAReply(t, chat, answering(200, body))
		tr.ask(chat, work)
		if got := tr.Record().Requests[1].Tokens; got != want {
			t.Errorf("%s: %+v", body, got)
		}
	}
}

func TestAStreamedChatIsCountedThoughTheAgentDoesNotAsk(t *testing.T) {
	const request = `{"model":"m","stream":true}`
	tr := afterAReply(t, chat, answering(422, "no such field: stream_options"))
	if status, _ := tr.ask(chat, request); status != http.StatusOK {
		t.Errorf("a server that lacks the option answers %d", status)
	}
	_, text := tr.ask(chat, request)
	if got := tr.Record().Requests[2].Tokens; got.Output != modeltest.Output || strings.Contains(text, "prompt_tokens") {
		t.Errorf("%+v, and the agent got %s", got, text)
	}
}

func TestASwapOutsideTheModelFieldIsRecorded(t *testing.T) {
	for _, second := range []http.HandlerFunc{
		answering(200, `{"model":"m","content":[],"usage":{"iterations":[{"type":"fallback_message","model":"other"}]}}`),
		answering(200, events(`{"type":"response.completed","response":{"model":"m","headers":{"OpenAI-Model":"other"}}}`)),
		func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("OpenAI-Model", "other")
			fmt.Fprint(w, `{"model":"m","output":[]}`)
		},
	} {
		tr := afterAReply(t, responses, second)
		tr.ask(responses, work)
		if got := tr.Record().Requests[1].Models; fmt.Sprint(got) != "[m other]" {
			t.Errorf("the models are %v", got)
		}
	}
}

func TestAnotherModelIsRefusedBeforeItIsPaidFor(t *testing.T) {
	for _, c := range []struct {
		protocol, path, body string
		refused              bool
	}{
		{model.OpenAI, responses, `{"model":"openai/gpt-5"}`, false},
		{model.OpenAI, responses, `{"model":"our-deployment"}`, false},
		{model.Anthropic, messages + "/count_tokens", `{"model":"claude-haiku-4-5"}`, false},
		{model.Anthropic, messages, `{"model":"claude-haiku-4-5"}`, true},
		{model.OpenAI, responses, `{"model":"gpt-5-mini"}`, true},
		{model.OpenAI, responses, `{"model":"gpt-5-mini","Model":"gpt-5"}`, true},
		{model.OpenAI, chat, `{"model":"gpt-5","models":["gpt-5-mini"]}`, true},
		{model.Gemini, generate, `{"model":"gpt-5"}`, true},
	} {
		server := modeltest.New(t)
		tr := begin(t, Options{
			Endpoint: task.Endpoint{Protocol: c.protocol, URL: server.URL},
			Model:    "gpt-5",
			Models:   model.Catalog{"our-deployment": {Aliases: []string{"gpt-5"}}},
		}, Project{})
		tr.ask(c.path, c.body)
		record := tr.Record()
		if (record.Requests[0].Refused == RefusedModel) != c.refused || (len(server.Seen()) == 0) != c.refused {
			t.Errorf("%+v: %+v", c, record.Requests[0])
		}
		if (record.Hindrance(Ending{Failed: true}) != nil) != c.refused || record.Hindrance(Ending{}) != nil {
			t.Errorf("%+v: only an agent that fails at the refusal is hindered", c)
		}
	}
}

func TestHeadersThatPass(t *testing.T) {
	headers := map[string]bool{
		"x-openai-internal-codex-responses-lite": true, "x-openai-subagent": true, "thread-id": true, "x-client-request-id": true,
		"openai-organization": false, "x-goog-user-project": false, "cookie": false,
	}
	request := httptest.NewRequest(http.MethodPost, responses, strings.NewReader(work))
	for name := range headers {
		request.Header.Set(name, "true")
	}
	server := modeltest.New(t)
	against(t, model.OpenAI, server).ServeHTTP(httptest.NewRecorder(), request)
	for name, passes := range headers {
		if got := server.Seen()[0].Header.Get(name); (got == "true") != passes {
			t.Errorf("%s: %q", name, got)
		}
	}
}
