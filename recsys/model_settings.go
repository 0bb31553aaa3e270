package recsys

import (
	"cmp"
	"fmt"
	"slices"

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

// checkRatings is checkFit for a model that learns from how ratings differ.
func checkRatings(fitter Fitter, train *Ratings) error {
	if err := checkFit(fitter, train); err != nil {
		return err
	}
	first := train.data.ByUser.Val[0]
	if !slices.ContainsFunc(train.data.ByUser.Val, func(value float64) bool { return value != first }) {
		return fmt.Errorf("%s learns from ratings that differ, and every value here is %g: for clicks or purchases, use TopN{}", settings.TypeName(fitter), first)
	}
	return nil
}

// checkMemory refuses a fit that would allocate more bytes than are left. Every Fit calls it before it starts.
func checkMemory(fitter Fitter, bytes float64) error {
	return memory.Check(settings.TypeName(fitter), bytes)
}

// rounded is a default that was worked out from the data, to the digits that a fitter's name shows.
func rounded(setting float64) float64 { return settings.Round(setting, 4) }

// literal is a preset's argument as a setting. A setting of 0 asks for the default, so 0 becomes a number that rounding cannot tell from it.
func literal(argument float64) float64 { return cmp.Or(argument, 1e-30) }
