package gateway

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/fixmine/fixmine/evaluate/internal/transcript"
)

// stall is how long the endpoint must have been silent for an agent that leaves to count as having given up on it.
const stall = 30 * time.Second

// outcome is how a request to the endpoint ended.
type outcome struct {
	// answered says that the model replied, if only in part before the agent left.
	answered bool
	// fault is a failure of the endpoint's, and rejection an error that is the request's own fault.
	fault, rejection string
	// left says that the agent went away, after the endpoint had been silent for so long.
	left    bool
	silence time.Duration
}

// setback is a request that failed or went unanswered through no fault of the agent.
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

// hasAnswered reports whether the endpoint has answered a request for the path in this trial.
func (s *Session) hasAnswered(path string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(s.record.Requests, func(r Request) bool { return r.Path == path && r.Status == http.StatusOK })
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
		// The agent repeats its request, so it had given up waiting, however short the silence was.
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

// lose counts a span of time as lost to the endpoint, once even if requests overlap. The caller holds the lock.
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

// Hindrance returns what the endpoint or the gateway did to keep an agent from a fair attempt, if anything.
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
