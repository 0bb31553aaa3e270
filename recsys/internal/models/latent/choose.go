package latent

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/prefbook/prefbook/recsys/internal/evaluation/split"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/numerics/memory"
)

// Data is a Problem whose rows, each a choice or a ranking, can be held out.
type Data interface {
	Problem
	// Counts says how often each row was seen.
	Counts() []float64
	// WithCounts is the same rows with other counts, which may be 0.
	WithCounts(ctx context.Context, counts []float64) (Data, error)
	// Losses lists −log P of each row whose count in heldOut is not 0, under a mixture of this data.
	Losses(m Mixture, heldOut []float64) []float64
}

// Trial is how one number of classes did on the held-out rows.
type Trial struct {
	Classes         int
	Loss            float64 // the mean log-loss
	Against         int     // the best smaller number of classes; 0 for the first trial
	Gain, Low, High float64 // that one's loss less this one's, with its 95% interval
	Taken           bool    // the gain was enough

	start  Mixture
	losses []float64
}

// Choice is the result of Choose.
type Choice struct {
	Trials  []Trial
	Start   Mixture // of the chosen number of classes, fitted to most of the data
	HeldOut float64 // the total count of the held-out rows
}

// Fifths of the rows are held out in turn, until they hold enough choices.
const (
	parts         = 5
	enoughHeldOut = 8_000
	spareCases    = 1_000_000
)

type fold struct {
	train   Data
	pooled  Mixture
	heldOut []float64
}

// Choose finds how many classes the data supports, up to most. To leave one class, the 95% interval of the
// gain in held-out log-loss must lie above 0. From then on a gain of one standard error is enough. The search
// ends at the second number in a row that fails, or at the first on large data, where a gain is hardly missed.
func Choose(ctx context.Context, task string, data Data, most int, seed uint64) (Choice, error) {
	progress := loop.Progress{Task: task, Note: "choosing the number of classes"}
	loop.Report(ctx, progress)
	defer loop.Report(ctx, loop.Progress{Task: task, Finished: true})
	folds, weights, err := makeFolds(ctx, data, seed)
	if err != nil {
		return Choice{}, err
	}
	items, choices := data.Size()
	patience := 2
	if choices > largeData {
		patience = 1
	}
	choice := Choice{HeldOut: floats.Sum(weights)}
	var best Trial
	for classes, failures := 1, 0; classes <= most && failures < patience; classes = nextSize(classes, most) {
		if err := memory.Check(task, Bytes(0, 0, items, classes)); err != nil {
			return Choice{}, err
		}
		progress.Note = fmt.Sprintf("trying %d classes", classes)
		trial, err := try(loop.Within(ctx, &progress), folds, classes, seed)
		if err != nil {
			return Choice{}, err
		}
		trial.Loss = stat.Mean(trial.losses, weights)
		trial.Taken = classes == 1
		if classes > 1 {
			trial.compare(best, weights)
		}
		failures++
		if trial.Taken {
			best = trial
			failures = 0
		}
		trial.start = Mixture{}
		trial.losses = nil
		choice.Trials = append(choice.Trials, trial)
	}
	choice.Start = best.start
	return choice, nil
}

// leastGain is a share of the loss. Below it, a gain may only mean that one fit has converged further than another.
const leastGain = 5e-4

// nextSize counts 1 to 6, and then by halves: 9, 13, 19 and so on, with a stop at most.
func nextSize(classes, most int) int {
	if classes < 6 || classes == most {
		return classes + 1
	}
	return min(classes*3/2, most)
}

// makeFolds also lists the counts of the held-out rows, fold after fold.
func makeFolds(ctx context.Context, data Data, seed uint64) (folds []fold, weights []float64, err error) {
	rows := split.Cut(data.Counts(), spareCases)
	cases := split.Cases{Start: []int{0, rows.Len()}}
	sidesOf := cases.Folds(parts, int64(seed), func(int) split.Side { return split.Test })
	_, choices := data.Size()
	for part := 0; part < parts && part*choices < parts*enoughHeldOut; part++ {
		sides := sidesOf(part)
		f := fold{heldOut: rows.On(split.Test, sides)}
		f.train, err = data.WithCounts(ctx, rows.On(split.Train, sides))
		if err != nil {
			return nil, nil, err
		}
		f.pooled, err = Pooled(ctx, f.train)
		if err != nil {
			return nil, nil, err
		}
		folds = append(folds, f)
		for _, count := range f.heldOut {
			if count > 0 {
				weights = append(weights, count)
			}
		}
	}
	return folds, weights, nil
}

// try fits each fold afresh: a start from another fold's fit would have seen this one's held-out rows.
func try(ctx context.Context, folds []fold, classes int, seed uint64) (trial Trial, err error) {
	trial.Classes = classes
	for _, f := range folds {
		trial.start = f.pooled
		if classes > 1 {
			trial.start, err = bestOfStarts(ctx, f.train, f.pooled, classes, seed)
			if err != nil {
				return trial, err
			}
		}
		trial.losses = append(trial.losses, f.train.Losses(trial.start, f.heldOut)...)
	}
	return trial, nil
}

// compare is a paired t interval, in which a row counts as often as it was held out.
func (t *Trial) compare(best Trial, weights []float64) {
	gains := floats.SubTo(make([]float64, len(weights)), best.losses, t.losses)
	count := floats.Sum(weights)
	t.Against = best.Classes
	t.Gain = stat.Mean(gains, weights)
	standardError, quantile := math.Inf(1), 1.0
	if count >= 2 {
		standardError = math.Sqrt(max(stat.Variance(gains, weights), 0) / count)
		quantile = distuv.StudentsT{Sigma: 1, Nu: count - 1}.Quantile(0.975)
	}
	t.Low = t.Gain - quantile*standardError
	t.High = t.Gain + quantile*standardError
	needed := standardError
	if best.Classes == 1 {
		needed *= quantile
	}
	t.Taken = t.Gain > max(needed, leastGain*best.Loss)
}
