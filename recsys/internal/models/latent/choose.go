package latent

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/prefbook/prefbook/recsys/internal/evaluation/split"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/tune"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/numerics/memory"
)

// Data is a Problem whose rows, each a choice or a ranking, can be held out.
type Data interface {
	Problem
	// Voters is the number of people whose rows these are.
	Voters() float64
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
	Taken           bool    // the gain was real, and no class was empty

	empty  bool // some fit had a class with no voter
	start  Mixture
	losses []float64
}

// Choice is the result of Choose.
type Choice struct {
	Record  tune.Record
	Trials  []Trial // nil if the number was given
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

// Choose starts a mixture of so many classes, or with 0, of as many up to most as held-out rows support. A number is
// taken if its gain on the last that was taken is real, and none of its classes is empty. The search ends at the second
// number in a row that fails, or at the first on large data, where a gain is hardly missed.
func Choose(ctx context.Context, task string, data Data, classes, most int, seed uint64) (Choice, error) {
	if classes > 0 || most == 1 {
		start, err := Start(ctx, data, max(classes, 1), seed)
		return Choice{Start: start}, err
	}
	sizes := sizesUpTo(most)
	t := tune.Start(ctx, task, 1)
	defer t.Finish(ctx)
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
	for k, failures := 0, 0; k < len(sizes) && failures < patience; k++ {
		if err := memory.Check(task, Bytes(0, 0, items, sizes[k])); err != nil {
			return Choice{}, err
		}
		trial, err := try(t.Step(ctx, fmt.Sprintf("trying %d classes", sizes[k])), folds, sizes[k], seed)
		if err != nil {
			return Choice{}, err
		}
		trial.Loss = stat.Mean(trial.losses, weights)
		trial.Taken = k == 0
		if k > 0 {
			trial.compare(best, weights, len(sizes)-1)
		}
		failures++
		if trial.Taken {
			best = trial
			failures = 0
		}
		t.Add(fmt.Sprintf("Classes: %d", trial.Classes), trial.Loss)
		trial.start = Mixture{}
		trial.losses = nil
		choice.Trials = append(choice.Trials, trial)
	}
	t.Conclude("fifths of the data, held out in turn", "log-loss", best.Loss, "one class", choice.Trials[0].Loss)
	choice.Start, choice.Record = best.start, t.Record
	return choice, nil
}

// Finish runs EM from the start. Of a number that was chosen, it drops any class that all the data leaves empty.
func (c Choice) Finish(ctx context.Context, plan loop.Plan, data Data) (Mixture, loop.History, error) {
	for m := c.Start; ; {
		history, err := EM(ctx, plan, data, m)
		z := m.emptyClass(data)
		if err != nil || c.Trials == nil || z < 0 {
			return m, history, err
		}
		m = Mixture{Gamma: slices.Delete(m.Gamma, z, z+1), Shares: slices.Delete(m.Shares, z, z+1)}
	}
}

// emptyClass finds one of several classes that has less than half a voter, or else is −1.
func (m Mixture) emptyClass(data Data) int {
	return slices.IndexFunc(m.Shares, func(share float64) bool { return len(m.Shares) > 1 && share*data.Voters() < 0.5 })
}

// leastGain is a share of the loss. Below it, a gain may only mean that one fit has converged further than another.
const leastGain = 5e-4

// sizesUpTo counts 1 to 6, and then by halves: 9, 13, 19 and so on, with a stop at most.
func sizesUpTo(most int) (sizes []int) {
	const byOnes = 6
	for classes := 1; classes < most; {
		sizes = append(sizes, classes)
		if classes < byOnes {
			classes++
		} else {
			classes = classes * 3 / 2
		}
	}
	return append(sizes, most)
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
		trial.empty = trial.empty || trial.start.emptyClass(f.train) >= 0
		trial.losses = append(trial.losses, f.train.Losses(trial.start, f.heldOut)...)
	}
	return trial, nil
}

// compare is a paired t interval, in which a row counts as often as it was held out. Any of so many
// candidates could show that the voters disagree, so to leave one class the margin allows for them all.
func (t *Trial) compare(best Trial, weights []float64, candidates int) {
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
	if best.Classes > 1 {
		candidates = 1
	}
	t.Taken = tune.Sure(t.Gain, standardError, count, candidates) > 0 && t.Gain > leastGain*best.Loss && !t.empty
}
