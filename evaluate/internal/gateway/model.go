package gateway

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/fixmine/fixmine/internal/language"
)

// A rate limit is waited out for this long and this often. After that it is taken for a quota.
const (
	maxWait  = 3 * time.Minute
	maxTries = 8
)

var (
	// passed are the request's headers that go on. None of them chooses an account or holds a credential.
	passed = regexp.MustCompile(`(?i)^(?:content-type|accept|user-agent|x-app|x-client-request-id|x-stainless-.*` +
		`|anthropic-(?:version|beta|dangerous-direct-browser-access)|x-claude-code-.*|x-goog-api-client` +
		`|openai-beta|originator|version|(?:session|thread|conversation).id|x-codex-.*|x-responses.*` +
		`|x-openai-(?:internal-codex-.*|subagent|memgen-request))$`)
	// returned are the reply's headers that come back.
	returned = regexp.MustCompile(`(?i)^(?:content-type|retry-after(?:-ms)?|(?:x-)?request-id|x-should-retry` +
		`|x-codex-turn-state|x-reasoning-included|openai-model)$`)
	// asksReply tells a request for a reply from one that counts tokens or lists models.
	asksReply = regexp.MustCompile(`(?:/messages|/responses|/compact|/completions|[gG]enerateContent)$`)
)

// model passes a request on to the endpoint, unless it is refused.
func (x *exchange) model() {
	body, err := x.body()
	if err != nil {
		x.refuse(RefusedOther, err.Error())
		return
	}
	asked, reach, err := inspect(x.opts.Endpoint.Protocol, x.r.URL.Path, body)
	if err != nil {
		x.refuse(RefusedOther, err.Error())
		return
	}
	if len(asked) > 0 {
		x.entry.Asked = language.Summary(asked[0])
	}
	x.mu.Lock()
	shape := x.conversation.AddRequest(body)
	x.mu.Unlock()
	if reach != "" {
		x.refuse(RefusedWeb, reach+" would have the provider reach the web")
		return
	}
	if other := x.otherModel(asked); other != "" {
		x.entry.Asked = language.Summary(other)
		x.refuse(RefusedModel, fmt.Sprintf("the agent asked for %s, and not %s; give that as --model, or list it under `aliases`",
			other, x.opts.Model))
		return
	}

	start := x.now()
	var result outcome
	halt := x.Halted()
	if halt == nil {
		result, halt = x.forward(body)
	}
	if halt != nil {
		x.abort(x.halt(halt))
		if x.entry.Status == 0 {
			x.fail(http.StatusServiceUnavailable, "the run has stopped")
		}
		return
	}
	if x.asksReply() {
		x.settle(shape, start, result)
	} else {
		x.settleSide(result)
	}
}

func (x *exchange) asksReply() bool { return asksReply.MatchString(x.r.URL.Path) }

func (x *exchange) agentLeft() bool { return x.r.Context().Err() != nil }

// otherModel returns a model that would be paid for and is not the run's, if there is one.
func (x *exchange) otherModel(asked []string) string {
	if x.opts.Model == "" || !x.asksReply() {
		return ""
	}
	for _, model := range asked {
		if !x.opts.Models.Allows(x.opts.Model, model) {
			return model
		}
	}
	return ""
}

func (x *exchange) body() ([]byte, error) {
	source := io.Reader(x.r.Body)
	if encoding := x.r.Header.Get("Content-Encoding"); encoding == "gzip" {
		unzipped, err := gzip.NewReader(source)
		if err != nil {
			return nil, err
		}
		source = unzipped
	} else if encoding != "" {
		return nil, fmt.Errorf("the gateway cannot read a request in %s; turn compression off", encoding)
	}
	body, err := io.ReadAll(io.LimitReader(source, maxBody+1))
	if len(body) > maxBody {
		return nil, errors.New("the request is larger than 64 MiB")
	}
	return body, err
}

// forward returns how the request ended, or an error that halts the run.
func (x *exchange) forward(body []byte) (outcome, error) {
	var refusedKey string
	// limited is the outcome if the agent leaves while a rate limit is waited out.
	var limited outcome
	var withUsage []byte
	if x.isChat() {
		withUsage = askingUsage(body)
	}
	for try := 1; ; try++ {
		key, err := x.credential.get(x.r.Context(), refusedKey)
		if err != nil {
			return outcome{}, err
		}
		sent := x.now()
		request := body
		if withUsage != nil {
			request = withUsage
		}
		reply, err := x.send(request, key)
		if err != nil && x.agentLeft() {
			x.entry.Detail = "the agent left before the endpoint answered"
			return outcome{fault: limited.fault, left: true, silence: x.now().Sub(sent)}, nil
		}
		if err != nil {
			cause := x.credential.redact([]byte(withoutURL(err).Error()))
			x.fail(http.StatusBadGateway, "reaching the endpoint: "+string(cause))
			return outcome{fault: x.entry.Detail}, nil
		}
		status := reply.StatusCode
		if status < 300 {
			defer reply.Body.Close()
			return x.stream(reply, withUsage != nil)
		}
		text, _ := io.ReadAll(io.LimitReader(reply.Body, 1<<20)) // A part of an error will do.
		reply.Body.Close()
		text = x.credential.redact(text)
		said := oneLine(text)
		failure := fmt.Sprintf("the endpoint answered %d: %s", status, said)
		badKey := status == http.StatusUnauthorized || bytes.Contains(text, []byte("API_KEY_INVALID"))
		switch {
		case status == http.StatusPaymentRequired, status < 500 && quota.Match(text):
			return outcome{}, fmt.Errorf("%w: the endpoint's quota has run out: %s", ErrPaused, said)
		case withUsage != nil && bytes.Contains(text, []byte("stream_options")): // Not each server knows it.
			withUsage = nil
			continue
		case (badKey || status == http.StatusForbidden) && refusedKey == "" && x.opts.Endpoint.KeyCommand != "":
			refusedKey = key
			continue
		case badKey: // Its words may quote a part of the key.
			return outcome{}, fmt.Errorf("%s refuses the credential with status %d; `fixmine doctor --agent` tries it",
				Public(x.opts.Endpoint.URL), status)
		case status == http.StatusTooManyRequests:
			pause := retryAfter(reply.Header, try)
			if try >= maxTries || x.limitedFor()+pause > maxWait {
				return outcome{}, fmt.Errorf("%w: the endpoint's rate limit does not lift: %s", ErrPaused, said)
			}
			limited = outcome{fault: failure}
			if x.wait(pause) {
				continue
			}
		}
		x.begin(reply)
		_, _ = x.w.Write(text) // The agent may be gone.
		x.entry.Detail = said
		if x.isAgentsStatus(status, text) {
			return outcome{rejection: failure}, nil
		}
		return outcome{fault: failure}, nil
	}
}

func (x *exchange) send(body []byte, key string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(x.r.Context(), x.r.Method, target(x.opts.Endpoint, x.r.URL), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	for name, values := range x.r.Header {
		if passed.MatchString(name) {
			request.Header.Set(name, strings.Join(values, ","))
		}
	}
	if len(body) > 0 {
		request.Header.Set("Content-Type", "application/json") // It must be read as it was inspected.
	}
	x.credential.sign(request.Header, key)
	return x.client.Do(request)
}

// limitedFor is how long the rate limit has held. It goes by the trial and not by
// the request, since a client that tires of waiting sends a new one.
func (x *exchange) limitedFor() time.Duration {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.limitedSince.IsZero() {
		x.limitedSince = x.now()
	}
	return x.now().Sub(x.limitedSince)
}

// wait reports whether the agent is still there after the pause.
func (x *exchange) wait(pause time.Duration) bool {
	start := x.now()
	select {
	case <-time.After(pause):
	case <-x.r.Context().Done():
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	x.lose(start, x.now())
	return !x.agentLeft()
}

func retryAfter(header http.Header, try int) time.Duration {
	if seconds, err := strconv.ParseFloat(header.Get("Retry-After"), 64); err == nil && seconds >= 0 {
		return time.Duration(min(seconds, 1e6) * float64(time.Second))
	} else if at, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return max(0, time.Until(at))
	}
	return time.Second << try
}

func withoutURL(err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err
	}
	return err
}

func oneLine(text []byte) string {
	return language.Summary(strings.Join(strings.Fields(string(text)), " "))
}

func (x *exchange) begin(reply *http.Response) {
	for name, values := range reply.Header {
		if returned.MatchString(name) {
			x.w.Header().Set(name, string(x.credential.redact([]byte(values[0]))))
		}
	}
	x.entry.Status = reply.StatusCode
	x.w.WriteHeader(reply.StatusCode)
}

// stream passes each line on as it comes.
func (x *exchange) stream(reply *http.Response, hideUsage bool) (outcome, error) {
	x.begin(reply)
	m := meter{chat: x.isChat()}
	lines := bufio.NewReader(io.LimitReader(reply.Body, 4*maxBody))
	out := http.NewResponseController(x.w)
	heard := x.now()
	var err error
	for err == nil {
		var line []byte
		line, err = lines.ReadBytes('\n')
		line = x.credential.redact(line)
		if !keepAlive.Match(line) {
			heard = x.now()
		}
		m.line(line)
		if !hideUsage || !isUsageAlone(line) {
			_, _ = x.w.Write(line) // If the agent is gone, the context ends the reading.
		}
		if lines.Buffered() == 0 {
			_ = out.Flush()
		}
	}
	m.end()
	if !x.asksReply() {
		return outcome{}, nil
	}
	x.count(&m, reply.Header)

	x.entry.Detail = oneLine(m.failure)
	switch {
	case quota.Match(m.failure):
		return outcome{}, fmt.Errorf("%w: the endpoint's quota has run out: %s", ErrPaused, x.entry.Detail)
	case tooLong.Match(m.failure):
		return outcome{answered: true}, nil
	case m.failure != nil && isAgentsError(m.failure):
		return outcome{rejection: "the endpoint rejected the request: " + x.entry.Detail}, nil
	case m.failure != nil:
		return outcome{fault: "the endpoint failed in its reply: " + x.entry.Detail}, nil
	case m.whole:
		return outcome{answered: true}, nil
	case errors.Is(err, io.EOF):
		x.entry.Detail = strings.TrimSpace("the reply ended before it was whole " + oneLine(m.plain))
		return outcome{fault: x.entry.Detail}, nil
	case x.agentLeft():
		x.entry.Detail = "the agent left during the reply"
		return outcome{left: true, answered: m.begun, silence: x.now().Sub(heard)}, nil
	}
	// The agent's connection breaks too, so that it does not take a part for the whole.
	_ = out.SetWriteDeadline(time.Unix(0, 1))
	x.entry.Detail = "the reply broke off: " + err.Error()
	return outcome{fault: x.entry.Detail}, nil
}

// count records a reply's models and tokens.
func (x *exchange) count(m *meter, header http.Header) {
	x.entry.Models = m.models
	x.entry.Tokens = m.tokens
	// When OpenAI reroutes a request, only a header names the model that served it.
	served := cmp.Or(m.served, header.Get("Openai-Model"))
	if served != "" && (len(m.models) == 0 || !x.opts.Models.Same(x.entry.Model(), served)) {
		x.entry.Models = append(x.entry.Models, served)
	}
	if x.opts.Spent != nil && (m.whole || m.tokens.Total() > 0) {
		x.opts.Spent(x.entry.Model(), m.tokens)
	}
}

// Model is the one that a request's tokens are counted for.
func (r Request) Model() string {
	if len(r.Models) > 0 {
		return r.Models[len(r.Models)-1]
	}
	return r.Asked
}
