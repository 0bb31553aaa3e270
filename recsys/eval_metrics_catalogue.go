package recsys

import (
	"github.com/prefbook/prefbook/recsys/internal/evaluation/eval"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/metrics"
)

// CatalogueNDCG is the NDCG of the top K recommendations, where each held-out item gains 1. K defaults to 10.
type CatalogueNDCG struct{ K int }

func (m CatalogueNDCG) String() string { return atDepth("catalogue NDCG", m.K) }

func (m CatalogueNDCG) measure() eval.Measure { return eval.OfHits(m.K, metrics.Hits.NDCG) }

// Precision is the share of the top K recommendations that were held out. K defaults to 10.
type Precision struct{ K int }

func (m Precision) String() string { return atDepth("precision", m.K) }

func (m Precision) measure() eval.Measure { return eval.OfHits(m.K, metrics.Hits.Precision) }

// Recall is the share of a user's held-out items that are in the top K recommendations. K defaults to 10.
type Recall struct{ K int }

func (m Recall) String() string { return atDepth("recall", m.K) }

func (m Recall) measure() eval.Measure { return eval.OfHits(m.K, metrics.Hits.Recall) }

// MAP is the mean average precision of the top K recommendations; a perfect list gets 1. K defaults to 10.
type MAP struct{ K int }

func (m MAP) String() string { return atDepth("MAP", m.K) }

func (m MAP) measure() eval.Measure { return eval.OfHits(m.K, metrics.Hits.AveragePrecision) }

// MRR is the mean reciprocal rank of the first held-out item in the top K recommendations. K defaults to 10.
type MRR struct{ K int }

func (m MRR) String() string { return atDepth("MRR", m.K) }

func (m MRR) measure() eval.Measure { return eval.OfHits(m.K, metrics.Hits.ReciprocalRank) }

// HitRate is the share of users with a held-out item in their top K recommendations. K defaults to 10.
type HitRate struct{ K int }

func (m HitRate) String() string { return atDepth("hit rate", m.K) }

func (m HitRate) measure() eval.Measure { return eval.OfHits(m.K, metrics.Hits.Any) }

// MeanPopularity is the mean, over a user's top K, of the share of training users who have the item.
// Lower counts as better. K defaults to 10.
type MeanPopularity struct{ K int }

func (m MeanPopularity) String() string { return atDepth("mean popularity", m.K) }

func (m MeanPopularity) measure() eval.Measure { return eval.MeanPopularity(m.K) }

// Novelty is the mean, over a user's top K, of −log₂ of the share of training users who have the
// item. K defaults to 10.
type Novelty struct{ K int }

func (m Novelty) String() string { return atDepth("novelty", m.K) }

func (m Novelty) measure() eval.Measure { return eval.Novelty(m.K) }

// Diversity is one less the mean cosine between the training audiences of two items in a user's top
// K. K defaults to 10.
type Diversity struct {
	K int `max:"1000"`
}

func (m Diversity) String() string { return atDepth("diversity", m.K) }

func (m Diversity) measure() eval.Measure { return eval.Diversity(m.K) }

// Coverage is the share of the training items that are in some test user's top K. It has no value
// for a single user, and so no interval or test. K defaults to 10.
type Coverage struct{ K int }

func (m Coverage) String() string { return atDepth("coverage", m.K) }

func (m Coverage) measure() eval.Measure {
	return eval.Measure{Task: eval.RankCatalogue, Depth: eval.Depth(m.K), OfLists: eval.Coverage}
}

// Gini is the Gini index of how often each training item is in a test user's top K: 0 if all are offered
// alike, and near 1 if a few take every place. Like Coverage, it has no interval. K defaults to 10.
type Gini struct{ K int }

func (m Gini) String() string { return atDepth("Gini", m.K) }

func (m Gini) measure() eval.Measure {
	return eval.Measure{Task: eval.RankCatalogue, Depth: eval.Depth(m.K), LowerIsBetter: true, OfLists: eval.Gini}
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
	measure := eval.Own(eval.RankCatalogue, m.LowerIsBetter, m.Of != nil, func(o *eval.Outcome) float64 {
		return m.Of(o.User, o.Catalogue.Items.NamesAt(o.Top(eval.Depth(m.K))), o.HeldOut())
	})
	measure.Depth = eval.Depth(m.K)
	return measure
}
