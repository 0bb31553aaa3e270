package recsys

import (
	"math"

	"github.com/prefbook/prefbook/recsys/internal/evaluation/eval"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/metrics"
)

// CatalogueNDCG is the NDCG of the top K recommendations, where each held-out item gains 1. K defaults to 10.
type CatalogueNDCG struct{ K int }

func (m CatalogueNDCG) String() string { return atDepth("catalogue NDCG", m.K) }

func (m CatalogueNDCG) measure() eval.Measure { return hitMeasure(m.K, metrics.Hits.NDCG) }

// Precision is the share of the top K recommendations that were held out. K defaults to 10.
type Precision struct{ K int }

func (m Precision) String() string { return atDepth("precision", m.K) }

func (m Precision) measure() eval.Measure { return hitMeasure(m.K, metrics.Hits.Precision) }

// Recall is the share of a user's held-out items that are in the top K recommendations. K defaults to 10.
type Recall struct{ K int }

func (m Recall) String() string { return atDepth("recall", m.K) }

func (m Recall) measure() eval.Measure { return hitMeasure(m.K, metrics.Hits.Recall) }

// MAP is the mean average precision of the top K recommendations; a perfect list gets 1. K defaults to 10.
type MAP struct{ K int }

func (m MAP) String() string { return atDepth("MAP", m.K) }

func (m MAP) measure() eval.Measure { return hitMeasure(m.K, metrics.Hits.AveragePrecision) }

// MRR is the mean reciprocal rank of the first held-out item in the top K recommendations. K defaults to 10.
type MRR struct{ K int }

func (m MRR) String() string { return atDepth("MRR", m.K) }

func (m MRR) measure() eval.Measure { return hitMeasure(m.K, metrics.Hits.ReciprocalRank) }

// HitRate is the share of users with a held-out item in their top K recommendations. K defaults to 10.
type HitRate struct{ K int }

func (m HitRate) String() string { return atDepth("hit rate", m.K) }

func (m HitRate) measure() eval.Measure { return hitMeasure(m.K, metrics.Hits.Any) }

func hitMeasure(k int, of func(metrics.Hits, int) float64) eval.Measure {
	return eval.Measure{
		Task: eval.RankCatalogue, Depth: depthOf(k), Bounds: eval.Share,
		OfHits: func(hits metrics.Hits) float64 { return of(hits, depthOf(k)) },
		OfUser: func(o *eval.Outcome) (value, weight float64) { return of(o.Hits, depthOf(k)), 1 },
	}
}

// MeanPopularity is the mean, over a user's top K, of the share of training users who have the item.
// Lower counts as better. K defaults to 10.
type MeanPopularity struct{ K int }

func (m MeanPopularity) String() string { return atDepth("mean popularity", m.K) }

func (m MeanPopularity) measure() eval.Measure {
	measure := popularityMeasure(m.K, func(share float64) float64 { return share })
	measure.LowerIsBetter = true
	measure.Bounds = eval.Share
	return measure
}

// Novelty is the mean, over a user's top K, of −log₂ of the share of training users who have the
// item. K defaults to 10.
type Novelty struct{ K int }

func (m Novelty) String() string { return atDepth("novelty", m.K) }

func (m Novelty) measure() eval.Measure {
	return popularityMeasure(m.K, func(share float64) float64 { return -math.Log2(share) })
}

func popularityMeasure(k int, of func(share float64) float64) eval.Measure {
	return listMeasure(k, 1, "an item left to offer", func(o *eval.Outcome, list []int32) (mean float64) {
		for _, i := range list {
			mean += of(o.Catalogue.Popularity(i)) / float64(len(list))
		}
		return mean
	})
}

// Diversity is one less the mean cosine between the training audiences of two items in a user's top
// K. K defaults to 10.
type Diversity struct {
	K int `max:"1000"`
}

func (m Diversity) String() string { return atDepth("diversity", m.K) }

func (m Diversity) measure() eval.Measure {
	measure := listMeasure(m.K, 2, "a list of two items", func(o *eval.Outcome, list []int32) float64 { return o.Catalogue.Diversity(list) })
	measure.Bounds = eval.Share
	return measure
}

// listMeasure measures each user's top k, if it has at least the given length.
func listMeasure(k, shortest int, needs string, of func(o *eval.Outcome, list []int32) float64) eval.Measure {
	return eval.Measure{
		Task: eval.RankCatalogue, Depth: depthOf(k), Needs: needs, Bounds: eval.Positive,
		OfUser: func(o *eval.Outcome) (value, weight float64) {
			list := o.Top(depthOf(k))
			if len(list) < shortest {
				return 0, 0
			}
			return of(o, list), 1
		},
	}
}

// Coverage is the share of the training items that are in some test user's top K. It has no value
// for a single user, and so no interval or test. K defaults to 10.
type Coverage struct{ K int }

func (m Coverage) String() string { return atDepth("coverage", m.K) }

func (m Coverage) measure() eval.Measure {
	return eval.Measure{Task: eval.RankCatalogue, Depth: depthOf(m.K), OfLists: eval.Coverage}
}

// Gini is the Gini index of how often each training item is in a test user's top K: 0 if all are offered
// alike, and near 1 if a few take every place. Like Coverage, it has no interval. K defaults to 10.
type Gini struct{ K int }

func (m Gini) String() string { return atDepth("Gini", m.K) }

func (m Gini) measure() eval.Measure {
	return eval.Measure{Task: eval.RankCatalogue, Depth: depthOf(m.K), LowerIsBetter: true, OfLists: eval.Gini}
}

// CatalogueMetrics lists the six usual metrics of the top k recommendations.
func CatalogueMetrics(k int) []Metric {
	return []Metric{CatalogueNDCG{k}, Precision{k}, Recall{k}, MAP{k}, MRR{k}, Coverage{k}}
}

// TopNMetric is a metric of your own, of each user's top K. It is only ever called from your goroutine.
type TopNMetric struct {
	Name          string
	K             int // default 10
	LowerIsBetter bool
	// Of gets the user's recommendations, best first, and their held-out items. NaN leaves the user out.
	Of func(user string, recommended, heldOut []string) float64
}

func (m TopNMetric) String() string {
	if m.Name == "" {
		return ""
	}
	return atDepth(m.Name, m.K)
}

func (m TopNMetric) measure() eval.Measure {
	measure := ownMeasure(eval.RankCatalogue, m.LowerIsBetter)
	measure.Depth = depthOf(m.K)
	if m.Of != nil {
		measure.OfUser = func(o *eval.Outcome) (_, _ float64) {
			return ifFinite(m.Of(o.User, o.Catalogue.Items.NamesAt(o.Top(measure.Depth)), o.HeldOut()))
		}
	}
	return measure
}
