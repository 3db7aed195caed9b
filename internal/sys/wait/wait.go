// Package wait sleeps and waits in a way that Ctrl-C can end.
package wait

import (
	"context"
	"time"
)

// For returns after d, or with the cause as soon as ctx ends.
func For(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Unless returns what work returns, or the cause as soon as ctx ends. It is for a long computation that cannot be
// cancelled, in a process that is about to exit. The work then runs on, so the caller must not touch what that uses.
func Unless[T any](ctx context.Context, work func() T) (T, error) {
	var none T
	if err := context.Cause(ctx); err != nil {
		return none, err
	}
	done := make(chan T, 1)
	go func() { done <- work() }()
	select {
	case result := <-done:
		return result, nil
	case <-ctx.Done():
		return none, context.Cause(ctx)
	}
}
