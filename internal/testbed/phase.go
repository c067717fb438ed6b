package testbed

import (
	"context"
	"time"

	"github.com/fixmine/fixmine/internal/language"
)

// WholeSuites names the phase of runs that choose no tests.
const WholeSuites = "whole suites"

func phaseOf(chosen language.Selection) string {
	return [...]string{OnlyTests: "repeats", TheirUnits: "changed tests", WholeSuite: WholeSuites}[ScopeOf(chosen)]
}

type listenerKey struct{}

// ListenToPhases lets the benchmark see where the time goes. Under the context that it
// returns, listener is called at the end of each phase, from any goroutine.
func ListenToPhases(ctx context.Context, listener func(name string, took time.Duration)) context.Context {
	return context.WithValue(ctx, listenerKey{}, listener)
}

func beginPhase(ctx context.Context, name string) (end func()) {
	listener, _ := ctx.Value(listenerKey{}).(func(string, time.Duration))
	start := time.Now()
	return func() {
		if listener != nil {
			listener(name, time.Since(start))
		}
	}
}
