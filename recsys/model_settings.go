package recsys

import (
	"fmt"

	"github.com/prefbook/prefbook/recsys/internal/numerics/memory"
	"github.com/prefbook/prefbook/recsys/internal/output/settings"
)

// checkFit is the first line of a Fit or a Split of ratings.
func checkFit(fitter any, train *Ratings) error {
	if train.Len() == 0 {
		return fmt.Errorf("%s: %w", settings.TypeName(fitter), errNoRatings)
	}
	return settings.Check(fitter)
}

// checkMemory refuses a fit that would allocate more bytes than are left. Every Fit calls it before it starts.
func checkMemory(fitter Fitter, bytes float64) error {
	return memory.Check(settings.TypeName(fitter), bytes)
}
