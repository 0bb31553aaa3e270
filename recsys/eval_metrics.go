package recsys

import (
	"errors"
	"fmt"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/evaluation/eval"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/metrics"
	"github.com/prefbook/prefbook/recsys/internal/output/settings"
)

// Metric is a measure for Evaluate, Compare and Search. Figures from different families cannot be compared:
//   - NDCG, PairAccuracy and KendallTau rank each user's held-out items among themselves;
//   - CatalogueNDCG, Recall and their like rank all that the user has not yet seen;
//   - MAE and RMSE measure predicted ratings.
//
// HeldOutMetric and TopNMetric make one of your own.
type Metric interface {
	// String is the metric's name in reports, such as "NDCG@10".
	String() string
	measure() eval.Measure
}

// measuresOf checks the metrics. With none, it takes the default.
func measuresOf(list []Metric, fallback Metric) ([]eval.Measure, error) {
	if len(list) == 0 {
		list = []Metric{fallback}
	}
	var measures []eval.Measure
	for _, metric := range list {
		if isNil(metric) {
			return nil, errors.New("a metric is nil, and must be a value such as NDCG{}")
		}
		if err := settings.Check(metric); err != nil {
			return nil, err
		}
		m := metric.measure()
		m.Name = metric.String()
		if m.Name == "" || m.OfUser == nil && m.OfLists == nil {
			return nil, fmt.Errorf("a %s needs a Name and an Of", settings.TypeName(metric))
		}
		measures = append(measures, m)
	}
	return measures, nil
}

// NDCG is the normalised discounted cumulative gain of the first K of a user's held-out items. Tied
// scores are averaged over all their orders. On a scale with negative ratings, r counts from the lowest.
type NDCG struct {
	K          int  // default 10
	LinearGain bool // a rating r gains r, not 2^r − 1; better for wide scales such as 0…100
}

func (m NDCG) String() string {
	if m.LinearGain {
		return atDepth("linear NDCG", m.K)
	}
	return atDepth("NDCG", m.K)
}

func (m NDCG) measure() eval.Measure { return eval.NDCG(m.K, m.LinearGain) }

// Of measures one list: item k has ratings[k] and scores[k].
func (m NDCG) Of(ratings, scores []float64) (float64, error) { return ofList(m, ratings, scores) }

// PairAccuracy is the share of a user's differently rated pairs that are in the right order. A tied
// score is half right.
type PairAccuracy struct{}

func (PairAccuracy) String() string { return "pair accuracy" }

func (PairAccuracy) measure() eval.Measure { return eval.OfPairs(metrics.Pairs.Accuracy, 0) }

// Of measures one list: item k has ratings[k] and scores[k].
func (m PairAccuracy) Of(ratings, scores []float64) (float64, error) {
	return ofList(m, ratings, scores)
}

// KendallTau is Kendall's τ-b between a user's ratings and scores. Constant scores get 0.
type KendallTau struct{}

func (KendallTau) String() string { return "Kendall's τ" }

func (KendallTau) measure() eval.Measure { return eval.OfPairs(metrics.Pairs.Tau, -1) }

// Of measures one list: item k has ratings[k] and scores[k].
func (m KendallTau) Of(ratings, scores []float64) (float64, error) { return ofList(m, ratings, scores) }

// MAE is the mean absolute error over all held-out ratings. It needs a RatingPredictor. Lower is better.
type MAE struct{}

func (MAE) String() string { return "MAE" }

func (MAE) measure() eval.Measure { return eval.Error(1) }

// Of measures one list of predictions, without clipping them.
func (m MAE) Of(ratings, predictions []float64) (float64, error) {
	return ofList(m, ratings, predictions)
}

// RMSE is the root mean squared error over all held-out ratings. It needs a RatingPredictor. Lower is better.
type RMSE struct{}

func (RMSE) String() string { return "RMSE" }

func (RMSE) measure() eval.Measure { return eval.Error(2) }

// Of measures one list of predictions, without clipping them.
func (m RMSE) Of(ratings, predictions []float64) (float64, error) {
	return ofList(m, ratings, predictions)
}

// HeldOutMetric is a metric of your own, of each user's held-out items. It is only ever called from your goroutine.
type HeldOutMetric struct {
	Name          string
	LowerIsBetter bool
	// Of gets the user's held-out ratings and the model's score for each. NaN leaves the user out.
	Of func(ratings, scores []float64) float64
}

func (m HeldOutMetric) String() string { return m.Name }

func (m HeldOutMetric) measure() eval.Measure {
	return eval.Own(eval.RankHeldOut, m.LowerIsBetter, m.Of != nil, func(o *eval.Outcome) float64 {
		return m.Of(slices.Clone(o.Ratings), slices.Clone(o.Scores))
	})
}

func atDepth(name string, k int) string { return fmt.Sprintf("%s@%d", name, eval.Depth(k)) }

func ofList(metric Metric, ratings, scores []float64) (float64, error) {
	measures, err := measuresOf(nil, metric)
	if err != nil {
		return 0, err
	}
	return measures[0].OfOne(ratings, scores)
}
