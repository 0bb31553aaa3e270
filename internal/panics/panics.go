// Package panics turns a panic in a user's own model or metric into an error that says where it happened.
package panics

import (
	"context"
	"errors"
	"fmt"
)

type locatorKey struct{}

// WithLocator returns a context under which [Error] asks locate for the line that the calling goroutine
// has panicked at. It returns "" if it does not know.
func WithLocator(ctx context.Context, locate func() string) context.Context {
	return context.WithValue(ctx, locatorKey{}, locate)
}

// Error returns the error for a panic. Call it in the deferred function that has recovered cause.
func Error(ctx context.Context, what string, cause any) error {
	err := fmt.Errorf("%s: %v", what, cause)
	if locate, ok := ctx.Value(locatorKey{}).(func() string); ok {
		if line := locate(); line != "" {
			err = fmt.Errorf("%w (%s)", err, line)
		}
	}
	return errors.Join(err, ctx.Err())
}
