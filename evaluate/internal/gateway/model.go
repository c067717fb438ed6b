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

	"github.com/fixmine/fixmine/internal/toolchain"
)

// A rate limit is waited out for this long and this often. After that it is taken for a quota.
const (
	maxWait  = 3 * time.Minute
	maxTries = 8
)

var (
	quota = regexp.MustCompile(`(?i)insufficient_quota|credit balance|billing_(?:error|hard_limit|not_active)|insufficient balance|usage_limit_reached|(?:usage|spend|spending) (?:limit|cap)|budget_exceeded|PerDayPer`)
	// passed are the request's headers that go on, and returned the reply's that come back.
	passed   = regexp.MustCompile(`^(?:Content-Type|Accept|User-Agent|Anthropic-(?:Version|Beta)|Openai-Beta|Originator|Version|Session.[Ii]d|X-(?:App|Goog-Api-Client|Stainless-.*|Codex-.*|Claude-Code-.*))$`)
	returned = regexp.MustCompile(`^(?:Content-Type|Retry-After|(?:X-)?Request-Id|X-Should-Retry|X-Codex-Turn-State)$`)
	// asksReply tells a request for a reply from one that counts tokens or lists models.
	asksReply = regexp.MustCompile(`(?:/messages|/responses|/compact|/completions|[gG]enerateContent)$`)
)

func (x *exchange) model() {
	body, err := x.body()
	var reach string
	if err == nil {
		x.entry.Asked, reach, err = inspect(x.opts.Endpoint.Protocol, x.r.URL.Path, body)
	}
	if x.entry.Asked = toolchain.Summary(x.entry.Asked); err != nil {
		x.refuse(RefusedOther, err.Error())
		return
	}
	x.mu.Lock()
	x.conversation.AddRequest(body)
	x.mu.Unlock()
	if reach != "" {
		x.refuse(RefusedWeb, reach+" would have the provider reach the web")
		return
	}
	fault, halt := "", x.Halted()
	if halt == nil {
		fault, halt = x.forward(body)
	}
	if halt != nil {
		if x.abort(x.halt(halt)); x.entry.Status == 0 {
			x.fail(http.StatusServiceUnavailable, "the run has stopped")
		}
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	switch {
	case !asksReply.MatchString(x.r.URL.Path), x.r.Context().Err() != nil && x.entry.Status != http.StatusOK:
	case fault == "" && x.entry.Status == http.StatusOK:
		x.record.Answered, x.record.Fault = x.record.Answered+1, ""
	case fault != "" || x.record.Answered == 0:
		x.record.Fault = cmp.Or(fault, fmt.Sprintf("the endpoint answered %d: %s", x.entry.Status, x.entry.Detail))
	}
}

func (x *exchange) body() ([]byte, error) {
	source := io.Reader(x.r.Body)
	if encoding := x.r.Header.Get("Content-Encoding"); encoding == "gzip" {
		unzipped, err := gzip.NewReader(source)
		if source = unzipped; err != nil {
			return nil, err
		}
	} else if encoding != "" {
		return nil, fmt.Errorf("the gateway cannot read a request in %s; turn compression off", encoding)
	}
	body, err := io.ReadAll(io.LimitReader(source, maxBody+1))
	if len(body) > maxBody {
		return nil, errors.New("the request is larger than 64 MiB")
	}
	return body, err
}

// forward returns a fault that is the endpoint's and not the agent's, or an error that halts the run.
func (x *exchange) forward(body []byte) (fault string, halt error) {
	var refused string
	var waited time.Duration
	for try := 1; ; try++ {
		key, err := x.credential.get(x.r.Context(), refused)
		if err != nil {
			return "", err
		}
		reply, err := x.send(body, key)
		if err != nil {
			x.fail(http.StatusBadGateway, "reaching the endpoint: "+string(x.credential.redact([]byte(withoutURL(err).Error()))))
			return x.entry.Detail, nil
		}
		status := reply.StatusCode
		if status < 300 {
			defer reply.Body.Close()
			return x.stream(reply)
		}
		text, _ := io.ReadAll(io.LimitReader(reply.Body, 1<<20)) // A part of an error will do.
		reply.Body.Close()
		text = x.credential.redact(text)
		said, wait := oneLine(text), retryAfter(reply.Header, try)
		denied := status == http.StatusUnauthorized || status == http.StatusForbidden || bytes.Contains(text, []byte("API_KEY_INVALID"))
		switch {
		case status == http.StatusPaymentRequired, status < 500 && quota.Match(text):
			return "", fmt.Errorf("%w: the endpoint's quota has run out: %s", ErrPaused, said)
		case denied && refused == "" && x.opts.Endpoint.KeyCommand != "":
			refused = key
			continue
		case denied && status != http.StatusForbidden: // Its words may quote a part of the key.
			return "", fmt.Errorf("%s refuses the credential with status %d; `fixmine doctor --agent` tries it", Public(x.opts.Endpoint.URL), status)
		case status == http.StatusTooManyRequests && (try == maxTries || waited+wait > maxWait):
			return "", fmt.Errorf("%w: the endpoint's rate limit does not lift: %s", ErrPaused, said)
		case status == http.StatusTooManyRequests:
			waited += wait
			if x.wait(wait) {
				continue
			}
		}
		x.begin(reply)
		_, _ = x.w.Write(text) // The agent may be gone.
		if x.entry.Detail = said; status >= 500 || status < 400 || denied || status == http.StatusRequestTimeout || status == http.StatusNotFound {
			fault = fmt.Sprintf("the endpoint answered %d: %s", status, said)
		}
		return fault, nil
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

func (x *exchange) wait(pause time.Duration) bool {
	x.mu.Lock()
	x.record.Waited += pause
	x.mu.Unlock()
	select {
	case <-time.After(pause):
		return true
	case <-x.r.Context().Done():
		return false
	}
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
	return toolchain.Summary(strings.Join(strings.Fields(string(text)), " "))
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
func (x *exchange) stream(reply *http.Response) (fault string, halt error) {
	x.begin(reply)
	var m meter
	lines, out := bufio.NewReader(io.LimitReader(reply.Body, 4*maxBody)), http.NewResponseController(x.w)
	var err error
	for err == nil {
		var line []byte
		line, err = lines.ReadBytes('\n')
		line = x.credential.redact(line)
		m.line(line)
		if _, _ = x.w.Write(line); lines.Buffered() == 0 { // If the agent is gone, the context ends the reading.
			_ = out.Flush()
		}
	}
	m.end()
	if asksReply.MatchString(x.r.URL.Path) {
		x.entry.Models, x.entry.Tokens = m.models, m.tokens
		if x.opts.Spent != nil {
			x.opts.Spent(x.entry.Model(), m.tokens)
		}
	}
	switch x.entry.Detail = oneLine(m.failure); {
	case m.failure != nil && quota.Match(m.failure):
		return "", fmt.Errorf("%w: the endpoint's quota has run out: %s", ErrPaused, x.entry.Detail)
	case m.failure != nil && !bytes.Contains(m.failure, []byte("context_length")) && !bytes.Contains(m.failure, []byte("invalid_")):
		return "the endpoint failed in its reply: " + x.entry.Detail, nil
	case !errors.Is(err, io.EOF) && x.r.Context().Err() == nil:
		x.entry.Detail = "the reply broke off: " + err.Error()
		return x.entry.Detail, nil
	}
	return "", nil
}

// Model is the one that a request's tokens are counted for.
func (r Request) Model() string {
	if len(r.Models) > 0 {
		return r.Models[len(r.Models)-1]
	}
	return r.Asked
}
