// Package phase adds up where validation's time goes, for the benchmark.
package testbed

import (
	"context"
	"time"
)

type key struct{}

// ListenToPhases returns a context whose phases are told to listener as each ends, from any goroutine.
func ListenToPhases(ctx context.Context, listener func(name string, took time.Duration)) context.Context {
	return context.WithValue(ctx, key{}, listener)
}

// beginPhase starts a phase.
func beginPhase(ctx context.Context, name string) (end func()) {
	listener, _ := ctx.Value(key{}).(func(string, time.Duration))
	start := time.Now()
	return func() {
		if listener != nil {
			listener(name, time.Since(start))
		}
	}
}
