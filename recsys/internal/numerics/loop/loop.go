// Package loop runs the iterations of every fitter: stopping, history, progress, cancellation and divergence.
package loop

import (
	"context"
	"fmt"
	"math"
)

// Plan says how long to iterate.
type Plan struct {
	Task      string  // shown on the progress bar, and in errors
	Steps     int     // the most steps to take
	Tolerance float64 // stop once a step changes the objective by less than this share; 0 takes every step
}

// History records a run.
type History struct {
	Objective []float64 // one value a step; higher is better
	Converged bool      // the tolerance ended the run
}

// Run calls step until the plan ends, ctx is cancelled, or the objective that it returns is not finite.
func Run(ctx context.Context, plan Plan, step func(i int) (objective float64, err error)) (History, error) {
	var h History
	progress := Progress{Task: plan.Task, Total: plan.Steps}
	Report(ctx, progress)
	defer progress.Finish(ctx)
	for i := 0; i < plan.Steps && !h.Converged; i++ {
		if err := ctx.Err(); err != nil {
			return h, fmt.Errorf("%s: %w", plan.Task, err)
		}
		objective, err := step(i)
		if err != nil {
			return h, fmt.Errorf("%s: %w", plan.Task, err)
		}
		if math.IsNaN(objective) || math.IsInf(objective, 0) {
			return h, fmt.Errorf("%s diverged at step %d: use a stronger penalty or a smaller model", plan.Task, i+1)
		}
		h.Converged = i > 0 && math.Abs(objective-h.Objective[i-1]) < plan.Tolerance*math.Abs(objective)
		h.Objective = append(h.Objective, objective)
		progress.Done, progress.Note = i+1, fmt.Sprintf("objective %.6g", objective)
		Report(ctx, progress)
	}
	progress.Total = progress.Done
	return h, nil
}
