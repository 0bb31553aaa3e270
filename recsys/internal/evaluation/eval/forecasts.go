package eval

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/split"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/stats"
)

// Forecast is what a model said of one game, or of one pair in a ranking.
type Forecast struct {
	Chances  [3]float64 // of a loss, a tie and a win
	Happened int        // a place in Chances
	Weight   float64
}

// The places in a Forecast's Chances.
const (
	Loss = iota
	Tie
	Win
)

// leastChance bounds the log-loss of a result that a model called impossible.
const leastChance = 1e-15

// credit is 1 if the likeliest result happened. Equally likely ones share it.
func (f Forecast) credit() float64 {
	likeliest := slices.Max(f.Chances[:])
	if f.Chances[f.Happened] < likeliest {
		return 0
	}
	sharing := 0.0
	for _, chance := range f.Chances {
		if chance == likeliest {
			sharing++
		}
	}
	return 1 / sharing
}

// Bins is the number of equal ranges into which chances are sorted, for calibration.
const Bins = 10

// each visits every result that could have happened, with its bin, its chance, and 1 if it did.
func (f Forecast) each(visit func(bin int, chance, happened float64)) {
	for result, chance := range f.Chances {
		switch bin := min(int(chance*Bins), Bins-1); {
		case result == f.Happened:
			visit(bin, chance, 1)
		case result != Tie || chance > 0:
			visit(bin, chance, 0)
		}
	}
}

// Row is one held-out game or ranking.
type Row struct {
	LogLoss float64
	Pairs   []Forecast // whose weights add up to 1; there may be none
}

// Mean is a total and its weight.
type Mean struct{ Total, Weight float64 }

func (m *Mean) add(value, weight float64) {
	m.Total += weight * value
	m.Weight += weight
}

// OfUser gives the mean as a Measure does.
func (m Mean) OfUser() (value, weight float64) {
	if m.Weight == 0 {
		return 0, 0
	}
	return m.Total / m.Weight, m.Weight
}

// Forecasts sums up how a model did on one unit's rows.
type Forecasts struct{ LogLoss, Accuracy, CalibrationError Mean }

// Results is a fold of games or rankings.
type Results struct {
	noun, unit string
	units      *ids.Index
	rowsOf     func(unit int, visit func(row int, weight float64))
	counts     Counts
	activity   func(unit int) int // its number of training cases; may be nil

	// Predict asks a model about every row.
	Predict func(ctx context.Context, m Model) ([]Row, error)
}

// resultsByVoter is a fold whose units are voters. Voter v has the rows start[v]:start[v+1].
func resultsByVoter(noun string, voters *ids.Index, start []int, weights []float64, counts Counts) *Results {
	rowsOf := func(v int, visit func(int, float64)) {
		for row := start[v]; row < start[v+1]; row++ {
			visit(row, weights[row])
		}
	}
	return &Results{noun: noun, unit: "voters", units: voters, rowsOf: rowsOf, counts: counts}
}

// resultsByCase is a fold in which each game or ranking is a unit, also where a row stands for several.
func resultsByCase(noun string, weights []float64, counts Counts) *Results {
	const spare = 200_000
	cases := split.Cut(weights, spare)
	rowsOf := func(k int, visit func(int, float64)) { visit(cases.Case(k)) }
	return &Results{noun: noun, unit: noun, units: ids.New(ids.Numbered(cases.Len())), rowsOf: rowsOf, counts: counts}
}

// Noun implements Fold.
func (f *Results) Noun() string { return f.noun }

// Unit names what Users lists.
func (f *Results) Unit() string { return f.unit }

// Users implements Fold.
func (f *Results) Users() *ids.Index { return f.units }

// Check implements Fold.
func (f *Results) Check(measures []Measure) error {
	if f.units.Len() == 0 {
		return errors.New("the test set is empty")
	}
	for _, m := range measures {
		if m.Task != PredictResults {
			return fmt.Errorf("%s measures ratings: for %s, use LogLoss{}, Accuracy{} or CalibrationError{}", m.Name, f.noun)
		}
	}
	return nil
}

// eachPair visits a unit's forecasts.
func (f *Results) eachPair(rows []Row, unit int, visit func(pair Forecast, weight float64)) {
	f.rowsOf(unit, func(row int, weight float64) {
		for _, pair := range rows[row].Pairs {
			visit(pair, weight*pair.Weight)
		}
	})
}

// Observe implements Fold.
//
// The calibration error is Σ |happened − predicted| over the bins, as a share of all chances given. With each
// bin's sign fixed, that is a mean over the forecasts, and so has a value for each unit.
func (f *Results) Observe(ctx context.Context, m Model, _ []Measure) (Observation, error) {
	rows, err := f.Predict(ctx, m)
	if err != nil {
		return Observation{}, err
	}
	var excess [Bins]float64
	for unit := range f.units.Len() {
		f.eachPair(rows, unit, func(pair Forecast, weight float64) {
			pair.each(func(bin int, chance, happened float64) { excess[bin] += weight * (happened - chance) })
		})
	}
	fill := func(unit int, o *Outcome) {
		sums := &o.Forecasts
		*sums = Forecasts{}
		f.rowsOf(unit, func(row int, weight float64) { sums.LogLoss.add(rows[row].LogLoss, weight) })
		f.eachPair(rows, unit, func(pair Forecast, weight float64) {
			sums.Accuracy.add(pair.credit(), weight)
			pair.each(func(bin int, chance, happened float64) {
				sums.CalibrationError.add(math.Copysign(1, excess[bin])*(happened-chance), weight)
			})
		})
	}
	return Observation{Counts: f.counts, Fill: fill, Cost: func(int) int { return 1 }, Activity: f.activity}, nil
}

// Bin is one point of a calibration curve.
type Bin struct {
	Predicted float64
	Observed  stats.Estimate // with its interval across units
	Weight    float64
}

// Curve lists the bins that hold any chance.
func (f *Results) Curve(ctx context.Context, m Model) ([]Bin, error) {
	if err := f.Check(nil); err != nil {
		return nil, err
	}
	rows, err := f.Predict(ctx, m)
	if err != nil {
		return nil, err
	}
	var (
		predicted       [Bins]Mean
		totals, weights [Bins][]float64 // of the units that have a chance in the bin
	)
	for unit := range f.units.Len() {
		var observed [Bins]Mean
		f.eachPair(rows, unit, func(pair Forecast, weight float64) {
			pair.each(func(bin int, chance, happened float64) {
				predicted[bin].add(chance, weight)
				observed[bin].add(happened, weight)
			})
		})
		for bin, mean := range observed {
			if mean.Weight > 0 {
				totals[bin] = append(totals[bin], mean.Total)
				weights[bin] = append(weights[bin], mean.Weight)
			}
		}
	}
	var curve []Bin
	for bin, mean := range predicted {
		if chance, weight := mean.OfUser(); weight > 0 {
			curve = append(curve, Bin{chance, shareOf(totals[bin], weights[bin]), weight})
		}
	}
	return curve, nil
}

// shareOf estimates a share across units. Its interval is at least Wilson's, which does not
// vanish when all of a few units agree.
func shareOf(totals, weights []float64) stats.Estimate {
	const z = 1.96
	e := stats.Of(stats.Shares(totals, weights, false))
	n := 0.0
	for _, weight := range weights {
		n += max(weight, 1)
	}
	e.Mean = min(max(e.Mean, 0), 1)
	centre := (n*e.Mean + z*z/2) / (n + z*z)
	margin := z * math.Sqrt(n*e.Mean*(1-e.Mean)+z*z/4) / (n + z*z)
	if len(totals) == 1 {
		e.Low = e.Mean
		e.High = e.Mean
	}
	e.Low = max(min(e.Low, centre-margin), 0)
	e.High = min(max(e.High, centre+margin), 1)
	return e
}
