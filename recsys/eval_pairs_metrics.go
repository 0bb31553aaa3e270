package recsys

import (
	"context"

	"github.com/go-gota/gota/dataframe"

	"github.com/prefbook/prefbook/recsys/internal/evaluation/eval"
	"github.com/prefbook/prefbook/recsys/internal/output/gota"
)

// LogLoss is the mean of −ln P(what happened), over held-out games or whole rankings. Lower is better.
// It is the default metric for those.
type LogLoss struct{}

func (LogLoss) String() string { return "log-loss" }

func (LogLoss) measure() eval.Measure {
	return resultMeasure(true, func(f *eval.Forecasts) eval.Mean { return f.LogLoss })
}

// Accuracy is the share of held-out games that ended as the model thought likeliest, or of a ranking's
// pairs that it has in the right order.
type Accuracy struct{}

func (Accuracy) String() string { return "accuracy" }

func (Accuracy) measure() eval.Measure {
	return resultMeasure(false, func(f *eval.Forecasts) eval.Mean { return f.Accuracy })
}

// CalibrationError is the mean distance of the points of [Calibration] from the diagonal, weighted by their
// counts. Lower is better, and chance alone keeps it above 0.
type CalibrationError struct{}

func (CalibrationError) String() string { return "calibration error" }

func (CalibrationError) measure() eval.Measure {
	return resultMeasure(true, func(f *eval.Forecasts) eval.Mean { return f.CalibrationError })
}

func resultMeasure(lowerIsBetter bool, of func(f *eval.Forecasts) eval.Mean) eval.Measure {
	return eval.Measure{
		Task: eval.PredictResults, LowerIsBetter: lowerIsBetter, Needs: "a held-out game, or two items in a ranking",
		OfUser: func(o *eval.Outcome) (_, _ float64) { return of(&o.Forecasts).OfUser() },
	}
}

// Calibration sorts the chances that a model gives to every result of the held-out games, or to the pairs in
// held-out rankings, into ten bins. A row has a bin's mean chance ("predicted"), the share that came true
// ("observed"), that share's 95% interval ("low", "high") and the "count".
func Calibration(ctx context.Context, model Model, split AnySplit) dataframe.DataFrame {
	if isNil(split) {
		return gota.Failed("Calibration: %w", eval.ErrNoSplit)
	}
	f := split.fold()
	results, ok := f.Fold.(*eval.Results)
	if !ok {
		return gota.Failed("Calibration needs a PairSplit or a RankingSplit")
	}
	measured, err := f.measurable(ctx, model)
	if err != nil {
		return gota.Failed("Calibration: %w", err)
	}
	curve, err := results.Curve(ctx, measured)
	if err != nil {
		return gota.Failed("Calibration: %w", err)
	}
	return dataframe.New(
		gota.Of("predicted", curve, func(b eval.Bin) float64 { return b.Predicted }),
		gota.Of("observed", curve, func(b eval.Bin) float64 { return b.Observed.Mean }),
		gota.Of("low", curve, func(b eval.Bin) float64 { return b.Observed.Low }),
		gota.Of("high", curve, func(b eval.Bin) float64 { return b.Observed.High }),
		gota.Of("count", curve, func(b eval.Bin) float64 { return b.Weight }))
}
