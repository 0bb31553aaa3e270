// Package note tells the user of a result that is valid but probably not what they meant, where the
// result itself, such as a frame, has no room to say so.
package note

import (
	"context"
	"fmt"
	"os"
)

type silenced struct{}

// Silenced returns a context under which nothing is printed. A server's clients must not fill its log.
func Silenced(ctx context.Context) context.Context { return context.WithValue(ctx, silenced{}, true) }

// Printf writes a line to standard error, which a notebook shows under the cell.
func Printf(ctx context.Context, format string, args ...any) {
	if ctx.Value(silenced{}) == nil {
		fmt.Fprintf(os.Stderr, "note: "+format+"\n", args...)
	}
}
