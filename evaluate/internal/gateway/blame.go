package gateway

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"time"

	"github.com/fixmine/fixmine/evaluate/internal/transcript"
)

// stall is the silence after which an agent that leaves is taken to have tired of the endpoint.
const stall = 30 * time.Second

var (
	quota = regexp.MustCompile(`(?i)insufficient[_ ](?:quota|balance|credits)|credit[_ ]balance` +
		`|billing_(?:error|hard_limit|not_active)|usage_(?:limit_reached|not_included)|out of extra usage` +
		`|(?:usage|spend|spending) (?:limit|cap)|spend_limit_exceeded|budget_(?:exceeded|reached)|PerDayPer`)
	// tooLong is the agent's doing under any status: some servers answer it with a 500.
	tooLong = regexp.MustCompile(`(?i)context.?(?:length|window|size)|(?:prompt|input) is too long` +
		`|exceeds the maximum number of tokens`)
	// providersDoing is the provider's under any status: routers pass such failures on as a 400.
	providersDoing = regexp.MustCompile(`(?i)overloaded|"server_error"|internal.server.error|rate_limit|slow_down` +
		`|"(?:UNAVAILABLE|RESOURCE_EXHAUSTED|DEADLINE_EXCEEDED|FAILED_PRECONDITION)"|model_not_found|invalid_api_key` +
		`|organization has been disabled|credential is only authorized` +
		`|upstream connect|no healthy|bad.gateway|gateway.time.?out|(?:service|temporarily).unavailable`)
	// flagged is a router's moderation, and unknownItem a reference to something that the provider has not stored.
	flagged     = regexp.MustCompile(`(?i)moderation|flagged|content.policy`)
	unknownItem = regexp.MustCompile(`(?i)previous.response|with id |\bfile[-_]\w`)
	// badRequest is how an error that has no status of its own blames the request.
	badRequest = regexp.MustCompile(`(?i)invalid_(?:request|prompt|argument|value|image|base64)|image_\w+"|_too_large` +
		`|_policy|content_filter|"code":\s*"?(?:400|413|422)\b`)
)

// isAgentsStatus reports whether an error's status and body blame the agent's request.
func (x *exchange) isAgentsStatus(status int, body []byte) bool {
	switch status {
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity:
		return tooLong.Match(body) || !providersDoing.Match(body)
	case http.StatusInternalServerError:
		return tooLong.Match(body)
	case http.StatusForbidden:
		return flagged.Match(body)
	case http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotImplemented:
		// An endpoint need not have each part of the API, but what has answered must not go away.
		x.mu.Lock()
		defer x.mu.Unlock()
		return unknownItem.Match(body) || !slices.ContainsFunc(x.record.Requests, func(earlier Request) bool {
			return earlier.Path == x.entry.Path && earlier.Status == http.StatusOK
		})
	}
	return false
}

// isAgentsError reports whether an error inside a reply blames the agent's request.
func isAgentsError(text []byte) bool {
	return badRequest.Match(text) && !providersDoing.Match(text)
}

// outcome is how a request to the endpoint ended.
type outcome struct {
	// answered says that the model replied, if only in part before the agent left.
	answered bool
	// fault is a failure of the endpoint's, and rejection an error that the request has earned.
	fault, rejection string
	// left says that the agent went away, after the endpoint had been silent for so long.
	left    bool
	silence time.Duration
}

// setback is a request that came to nothing, and not by the agent's doing.
type setback struct {
	outcome
	shape transcript.Shape
	end   time.Time
}

// madeGoodBy reports whether a request carries the failed one's work on. Agents also
// ask for titles and summaries, without tools, and such a reply makes up for nothing.
func (s setback) madeGoodBy(next transcript.Shape) bool {
	return next.HasTools || !s.shape.HasTools && next.Messages >= s.shape.Messages
}

// settle records what a request for a reply means for the trial.
func (s *Session) settle(shape transcript.Shape, start time.Time, result outcome) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := s.now()
	s.record.otherModel = ""
	s.record.sideFault = ""
	if result.answered {
		s.record.Answered++
	}
	if result.answered || result.rejection != "" {
		s.limitedSince = time.Time{}
	}
	if s.record.Answered == 0 && result.rejection != "" {
		result.fault = result.rejection // An agent that cannot begin is badly set up.
	}

	if n := len(s.setbacks); n > 0 && s.setbacks[n-1].left && s.setbacks[n-1].shape == shape {
		// The agent asks the same again, so it had tired of waiting, however soon.
		tired := s.setbacks[n-1]
		s.lose(tired.end.Add(-tired.silence), start)
	}
	unheard := result.left && (!result.answered || result.silence >= stall)
	if result.fault == "" && unheard {
		// It says nothing of the endpoint's health, so the earlier setbacks stand.
		s.setbacks = append(s.setbacks, setback{outcome: result, shape: shape, end: now})
		if result.silence >= stall {
			s.lose(now.Add(-result.silence), now)
		}
		return
	}
	s.setbacks = slices.DeleteFunc(s.setbacks, func(old setback) bool {
		madeGood := old.madeGoodBy(shape)
		if madeGood && old.fault != "" && old.shape == shape {
			s.lose(old.end, start) // The agent paused before it tried again.
		}
		return madeGood
	})
	if result.fault != "" {
		s.setbacks = append(s.setbacks, setback{outcome: result, shape: shape, end: now})
		s.lose(start, now)
	}
}

// settleSide records how a request to count tokens or to list models has ended.
func (s *Session) settleSide(result outcome) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.record.sideFault = result.fault
	if result.fault == "" && result.left {
		s.record.sideFault = "the agent left before the endpoint answered"
	}
}

// lose counts a span as lost, once however many requests shared it. The caller holds the lock.
func (s *Session) lose(from, to time.Time) {
	if from.Before(s.lostUntil) {
		from = s.lostUntil
	}
	if to.After(from) {
		s.record.Waited += to.Sub(from)
		s.lostUntil = to
	}
}

// Ending says how an agent's work ended.
type Ending struct {
	Time time.Duration
	// TimedOut says that its time limit ended it, and Failed that it ended by itself with an error.
	TimedOut, Failed bool
}

// Hindrance returns what the endpoint or the gateway did to keep an agent from a fair try, if anything.
func (r Record) Hindrance(end Ending) error {
	switch {
	case r.Fault != "":
		return errors.New(r.Fault)
	case end.Failed && r.otherModel != "":
		return errors.New(r.otherModel)
	case r.sideFault != "" && (end.Failed || r.Answered == 0):
		return errors.New(r.sideFault)
	case end.TimedOut && r.Waited > end.Time/10:
		return fmt.Errorf("the agent ran out of time, of which %v went to the endpoint's rate limit or failures; try fewer --jobs",
			r.Waited.Round(time.Millisecond))
	case r.unanswered == nil:
		return nil
	}
	silence := r.unanswered.silence
	gaveUp := !end.TimedOut && (end.Failed || silence >= stall || r.Answered == 0)
	if gaveUp || end.TimedOut && silence > end.Time/2 {
		return fmt.Errorf("the agent ended after the endpoint had been silent for %v", silence.Round(time.Millisecond))
	}
	return nil
}
