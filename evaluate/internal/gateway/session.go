package gateway

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"log"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/fixmine/fixmine/evaluate/internal/transcript"
	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/leak"
	"github.com/fixmine/fixmine/task"
)

// These bound what one trial can take of the host.
const (
	maxBody     = 64 << 20
	maxRequests = 50_000
	maxAtOnce   = 16
)

// Request is the record of one request. It has no header and no text of the conversation.
type Request struct {
	Number  int     `json:"number"`
	Time    string  `json:"time"`
	Method  string  `json:"method"`
	Path    string  `json:"path"`
	Status  int     `json:"status"`
	Seconds float64 `json:"seconds"`
	// Asked is the model in the request, and Models are those that the reply named.
	Asked  string      `json:"asked,omitempty"`
	Models []string    `json:"models,omitempty"`
	Tokens task.Tokens `json:"tokens,omitzero"`
	// Refused is why the gateway did not pass it on. Detail goes with that, or with a failure.
	Refused string `json:"refused,omitempty"`
	Detail  string `json:"detail,omitempty"`
}

// The values of [Request.Refused].
const (
	RefusedWeb     = "web_tool"
	RefusedProject = "project"
	RefusedHost    = "other_host"
	RefusedModel   = "other_model"
	RefusedOther   = "not_allowed"
)

// Record is all that passed in one trial.
type Record struct {
	Requests []Request `json:"requests"`
	// Calls are the tool calls in the conversations that were sent to the model.
	Calls []transcript.Call `json:"calls,omitempty"`
	// Answered counts the model's replies, and Waited is the time lost to the endpoint's rate limits and failures.
	Answered int           `json:"-"`
	Waited   time.Duration `json:"-"`
	// Fault is a failure of the endpoint that the agent did not get past. Misdirected
	// is the first post that the gateway could not place.
	Fault       string `json:"-"`
	Misdirected string `json:"-"`

	// unanswered is a request that the agent gave up on, and did not get past.
	unanswered *setback
	// otherModel is why the last request for a reply was refused, if it was for its model.
	otherModel string
	// sideFault is the endpoint's failure of the last request, if that was not for a reply. Most agents can do without those.
	sideFault string
}

// Tokens adds them up by model.
func (r Record) Tokens() map[string]task.Tokens {
	sums := map[string]task.Tokens{}
	for _, request := range r.Requests {
		if len(request.Models) > 0 || request.Tokens.Total() > 0 {
			sums[request.Model()] = sums[request.Model()].Plus(request.Tokens)
		}
	}
	return sums
}

// Project is what registries must not deliver.
type Project struct {
	// Is reports whether a package's name is the project's.
	Is  func(name string) bool
	Fix leak.Fix
}

// Session is the gateway of one trial.
type Session struct {
	*Gateway
	project Project
	// abort ends the trial when the gateway halts.
	abort context.CancelCauseFunc
	turns chan struct{}
	// recorded, if set, is told of each request that has ended.
	recorded func(Request)
	// files holds the addresses that registries' listings have given, by the token in their place.
	files sync.Map

	mu           sync.Mutex
	record       Record
	conversation transcript.Transcript
	// setbacks are the requests that failed, and that no later one has made good.
	setbacks []setback
	// limitedSince is when the endpoint's rate limit began to hold, or zero.
	limitedSince time.Time
	// lostUntil is the end of the last span that was added to the record's Waited.
	lostUntil time.Time
}

// Session begins a trial.
func (g *Gateway) Session(project Project, abort context.CancelCauseFunc) *Session {
	return &Session{Gateway: g, project: project, abort: abort, turns: make(chan struct{}, maxAtOnce)}
}

// Serve answers until the listener closes, and returns when each request is on record.
func (s *Session) Serve(listener net.Listener) {
	ctx, cancel := context.WithCancel(context.Background())
	var open sync.WaitGroup
	server := http.Server{
		Handler: s, MaxHeaderBytes: 64 << 10, ErrorLog: log.New(io.Discard, "", 0),
		BaseContext: func(net.Listener) context.Context { return ctx },
		ConnState: func(_ net.Conn, state http.ConnState) {
			switch state {
			case http.StateNew:
				open.Add(1)
			case http.StateClosed:
				open.Done()
			}
		},
	}
	_ = server.Serve(listener) // It ends with the sandbox.
	cancel()
	_ = server.Close()
	open.Wait()
}

// Record returns what has passed so far.
func (s *Session) Record() Record {
	s.mu.Lock()
	defer s.mu.Unlock()
	record := s.record
	record.Requests = slices.Clone(record.Requests)
	record.Calls = s.conversation.Calls
	for _, open := range s.setbacks {
		if open.fault != "" {
			record.Fault = open.fault
		} else {
			record.unanswered = &open
		}
	}
	return record
}

// exchange is one request on its way.
type exchange struct {
	*Session
	w     http.ResponseWriter
	r     *http.Request
	entry Request
}

func (s *Session) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.turns <- struct{}{}
	defer func() { <-s.turns }()
	start := time.Now()
	x := &exchange{s, w, r, Request{Time: start.UTC().Format(time.RFC3339), Method: language.Summary(r.Method), Path: language.Summary(r.URL.Path)}}
	s.mu.Lock()
	x.entry.Number = len(s.record.Requests) + 1
	if x.entry.Number <= maxRequests {
		s.record.Requests = append(s.record.Requests, x.entry)
	}
	s.mu.Unlock()
	if x.entry.Number > maxRequests {
		x.fail(http.StatusForbidden, "this trial has made too many requests")
		return
	}
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		x.entry.Seconds = time.Since(start).Round(time.Millisecond).Seconds()
		s.record.Requests[x.entry.Number-1] = x.entry
		if s.recorded != nil {
			s.recorded(x.entry)
		}
	}()
	switch p, known := protocols[s.opts.Endpoint.Protocol]; {
	case r.URL.Host != "":
		x.entry.Path = language.Summary(r.URL.Host + r.URL.Path)
		x.refuse(RefusedHost, "the gateway is no proxy")
	case strings.HasPrefix(r.URL.Path, registryPath):
		x.registry()
	case known && p.routes.MatchString(r.Method+" "+r.URL.Path):
		x.model()
	case known:
		x.refuse(RefusedOther, "the gateway passes only the "+s.opts.Endpoint.Protocol+" protocol's requests for a reply; --protocol chooses another")
	default:
		x.refuse(RefusedOther, "this run has no model; give --model")
	}
}

func (x *exchange) refuse(reason, detail string) {
	x.entry.Refused = reason
	x.fail(http.StatusForbidden, detail)
	x.mu.Lock()
	defer x.mu.Unlock()
	if reason == RefusedModel {
		x.record.otherModel = x.entry.Detail
	}
	if x.r.Method == http.MethodPost && (reason == RefusedOther || reason == RefusedModel) {
		x.record.Misdirected = cmp.Or(x.record.Misdirected, x.entry.Path+": "+x.entry.Detail)
	}
}

// fail answers in a shape that the clients of all three protocols show.
func (x *exchange) fail(status int, detail string) {
	type failure struct {
		Type    string `json:"type"`
		Code    int    `json:"code"`
		Message string `json:"message"`
	}
	x.entry.Status = status
	x.entry.Detail = language.Summary(detail)
	x.w.Header().Set("Content-Type", "application/json")
	x.w.WriteHeader(status)
	_ = json.NewEncoder(x.w).Encode(struct { // The agent may be gone.
		Type  string  `json:"type"`
		Error failure `json:"error"`
	}{"error", failure{"gateway_error", status, x.entry.Detail}})
}
