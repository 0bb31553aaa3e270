package recsys_test

import (
	"errors"
	"math"
	"os"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/prefbook/prefbook/recsys"
	"github.com/prefbook/prefbook/recsys/datasets"
)

func realTable(t testing.TB, name string) *recsys.Binary {
	t.Helper()
	if os.Getenv("PREFBOOK_DATA") == "" {
		t.Skip("PREFBOOK_DATA is not set")
	}
	set, err := datasets.LoadBinary(t.Context(), name)
	if err != nil {
		t.Fatal(err)
	}
	return set.Binary
}

// reconstructions holds, for ranks 1, 2, 4 and 8: linear PCA's errors by NumPy's SVD; logistic PCA's in
// Table 2 of Schein et al., rescaled to true percent; and the best log-likelihoods that 300 of their
// iterations reached in NumPy.
var reconstructions = map[string]struct{ linearMinimum, linearBalanced, paperMinimum, paperBalanced, likelihood [4]float64 }{
	"msweb": {
		[4]float64{.885, .817, .659, .475}, [4]float64{15.23, 14.14, 13.61, 11.12},
		[4]float64{.959, .701, .502, .237}, [4]float64{12.8, 11.5, 7.60, 3.55}, [4]float64{-319822, -261824, -182853, -87244},
	},
	"ml-100k": {
		[4]float64{5.563, 5.282, 4.976, 4.566}, [4]float64{17.34, 15.69, 13.39, 11.52},
		[4]float64{5.55, 5.18, 4.79, 4.28}, [4]float64{16.4, 14.2, 11.8, 9.93}, [4]float64{-231806, -211954, -188113, -164768},
	},
	"internet-ads": {
		[4]float64{.709, .682, .614, .573}, [4]float64{26.83, 23.87, 21.65, 17.65},
		[4]float64{.700, .591, .388, .124}, [4]float64{19.7, 12.0, 6.26, 2.68}, [4]float64{-163017, -127208, -76693, -29220},
	},
}

func TestRealLogisticPCAReproducesThePaper(t *testing.T) {
	slowRealData(t)
	for name, want := range reconstructions {
		t.Run(name, func(t *testing.T) {
			data := realTable(t, name)
			measure := func(m *recsys.ComponentModel, err error) (_ *recsys.ComponentModel, minimum, balanced float64) {
				if err != nil {
					t.Fatal(err)
				}
				report, err := recsys.EvaluateBinary(t.Context(), m, data)
				if err != nil {
					t.Fatal(err)
				}
				return m, 100 * report.MinimumError, 100 * report.BalancedError
			}
			for k, rank := range []int{1, 2, 4, 8} {
				_, minimum, balanced := measure(recsys.PCA{Rank: rank}.Fit(t.Context(), data))
				t.Logf("linear, rank %d: errors %.3f%% and %.2f%%", rank, minimum, balanced)
				if !(math.Abs(minimum/want.linearMinimum[k]-1) < 0.01 && math.Abs(balanced/want.linearBalanced[k]-1) < 0.01) {
					t.Errorf("want %v%% and %v%%", want.linearMinimum[k], want.linearBalanced[k])
				}
				m, minimum, balanced := measure(recsys.LogisticPCA{Rank: rank, Penalty: 0.1}.Fit(t.Context(), data))
				t.Logf("logistic, rank %d: errors %.3f%% and %.2f%% (paper: %v%% and %v%%), log-likelihood %.0f after %d steps",
					rank, minimum, balanced, want.paperMinimum[k], want.paperBalanced[k], m.LogLikelihood(), m.History().Nrow())
				if !(m.LogLikelihood() >= 1.002*want.likelihood[k] && minimum <= 1.03*want.paperMinimum[k]) {
					t.Errorf("want a log-likelihood of %v and a minimum error of %v%%", want.likelihood[k], want.paperMinimum[k])
				}
			}
		})
	}
}

// The settings of both models won on a validation split of the training visits, in notebook 03.
func TestRealLogisticPCARecommendsBetterThanPopularityAndPCA(t *testing.T) {
	split, err := recsys.Holdout{Count: 1, Seed: 1}.Split(realTable(t, "msweb").Ratings())
	if err != nil {
		t.Fatal(err)
	}
	metric := recsys.CatalogueNDCG{}
	models := []recsys.Fitter{recsys.LogisticPCA{Rank: 32, Penalty: 15}, recsys.Popularity{}, recsys.PCA{Rank: 1}, recsys.PCA{Rank: 8}}
	c, err := recsys.Compare{Models: models, Metrics: []recsys.Metric{metric}, Seeds: 1}.Run(t.Context(), split)
	if err != nil {
		t.Fatal(err)
	}
	names := c.Models()
	for _, rival := range names[1:] {
		test, err := c.Test(names[0], rival, metric)
		t.Logf("%.4f against %s, %.4f: %v", c.Mean(names[0], metric), rival, c.Mean(rival, metric), test)
		if err != nil || !(test.Low > 0 && test.Holm < 0.001) {
			t.Errorf("no significant win: %v", err)
		}
	}
}

func TestRealDefaultLogisticPCABeatsPopularityOnMSWeb(t *testing.T) {
	split, err := recsys.Holdout{Count: 1, Seed: 1}.Split(realTable(t, "msweb").Ratings())
	if err != nil {
		t.Fatal(err)
	}
	metric := recsys.CatalogueNDCG{}
	c, err := recsys.Compare{Models: []recsys.Fitter{recsys.LogisticPCA{}, recsys.Popularity{}}, Metrics: []recsys.Metric{metric}, Seeds: 1}.Run(t.Context(), split)
	if err != nil {
		t.Fatal(err)
	}
	ours, popularity := c.Mean("LogisticPCA", metric), c.Mean("Popularity", metric)
	t.Logf("%.4f, and popularity %.4f", ours, popularity)
	if !(ours > popularity+0.05) {
		t.Error("want a lead of 0.05")
	}
}

func TestRealChooseIsSimpleOnHouseVotes(t *testing.T) {
	for seed := range int64(2) {
		choice, err := recsys.LogisticPCA{Seed: seed}.Choose(t.Context(), realTable(t, "house-votes-84"), nil, nil)
		if err != nil {
			t.Fatal(err)
		}
		t.Log(choice)
		if choice.Best.Rank > 2 || !strings.Contains(choice.String(), "6,568 held-out cells") {
			t.Error("want every known cell hidden once, and little more than the two parties")
		}
	}
}

// Most of Last.fm's artists have one listener, and the factors must not go to those.
func TestRealNormalFAConvergesOnLastFM(t *testing.T) {
	if os.Getenv("PREFBOOK_DATA") == "" {
		t.Skip("PREFBOOK_DATA is not set")
	}
	set, err := datasets.LastFM(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for name, data := range map[string]mat.Matrix{"who played what": set.Ratings.Binary(), "plays": set.Ratings.Matrix()} {
		m, err := recsys.NormalFA{Rank: 16}.Fit(t.Context(), data)
		longer, longerErr := recsys.NormalFA{Rank: 16, Steps: 150, Tolerance: 1e-12}.Fit(t.Context(), data)
		linear, linearErr := recsys.PCA{Rank: 16}.Fit(t.Context(), data)
		if err := errors.Join(err, longerErr, linearErr); err != nil {
			t.Fatal(err)
		}
		explained := m.DevianceExplained()
		t.Logf("%s: %.4f explained in %d steps, %.4f in %d, and %.4f by PCA", name, explained, m.History().Nrow(),
			longer.DevianceExplained(), longer.History().Nrow(), linear.DevianceExplained())
		if !strings.Contains(m.String(), "converged") || !(math.Abs(explained-longer.DevianceExplained()) < 0.002) {
			t.Errorf("%s: it has not converged", name)
		}
		if name == "who played what" && !(explained > linear.DevianceExplained()/2) {
			t.Error("it explains far less than PCA")
		}
	}
}
