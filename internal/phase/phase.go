// Package phase adds up where validation's time goes, for the benchmark.
package phase

import (
	"context"
	"time"
)

type key struct{}

// Listen returns a context whose phases are told to listener as each ends, from any goroutine.
func Listen(ctx context.Context, listener func(name string, took time.Duration)) context.Context {
	return context.WithValue(ctx, key{}, listener)
}

// Begin starts a phase.
func Begin(ctx context.Context, name string) (end func()) {
	listener, _ := ctx.Value(key{}).(func(string, time.Duration))
	start := time.Now()
	return func() {
		if listener != nil {
			listener(name, time.Since(start))
		}
	}
}
