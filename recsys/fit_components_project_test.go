package recsys

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/prefbook/prefbook/recsys/internal/models/gpca"
)

func reloaded(t *testing.T, m *ComponentModel) *ComponentModel {
	t.Helper()
	path := filepath.Join(t.TempDir(), "model")
	sure(0, Save(path, m))
	return sure(Load(path)).(*ComponentModel)
}

// rowOf is one row of the table that a model holds, as text, so that missing cells compare equal.
func rowOf(m *ComponentModel, label string) string {
	return fmt.Sprint(mat.Row(nil, m.users.Find(label), m.Data()))
}

func TestFoldInKeepsTheThresholdOfBinaryAbove(t *testing.T) {
	train := ratingLines(t, "u a 5, u b 4, u c 1, v a 2, v c 5, v d 4, w b 5, w d 3")
	m := sure(LogisticPCA{Rank: 1, Penalty: 0.5}.Fit(t.Context(), train.BinaryAbove(3)))
	for _, m := range []*ComponentModel{m, reloaded(t, m)} {
		folded := sure(m.FoldIn(t.Context(), ratingLines(t, "new a 1, new b 3, new c 5, u a 2, u d 4")))
		if got := rowOf(folded, "new") + rowOf(folded, "u"); got != "[0 0 1 0][0 1 0 1]" {
			t.Errorf("the rows are %s", got)
		}
		likes := sure(m.FoldIn(t.Context(), ratingLines(t, "new c 5")))
		if !slices.Equal(folded.Score("new", m.Items()), likes.Score("new", m.Items())) {
			t.Error("low ratings change the scores")
		}
	}
}

func TestACountOfZeroIsNoEventToComponents(t *testing.T) {
	counts := ratingLines(t, "u a 5, u b 0, v a 2, v c 5, w b 7, w c 1")
	counts.data.Counts = true
	for _, f := range componentFitters() {
		m := mustFit(t, f, counts).(*ComponentModel)
		folded := sure(m.FoldIn(t.Context(), ratingLines(t, "new a 0, new c 30")))
		if got := rowOf(folded, "u") + rowOf(folded, "new"); got != "[1 0 0][0 0 1]" {
			t.Errorf("%T: the rows are %s", f, got)
		}
	}
}

// survey is synthetic: 200 respondents answer 16 questions.
func survey() *Binary {
	questions := strings.Fields("roads schools taxes water trains parks police housing trade energy health pensions farms defence courts arts")
	return sure(BinaryFromMatrix(plantBinary(13, 200, 16, 0).x, nil, questions))
}

func respondent(answers []float64, questions ...string) *Binary {
	return sure(BinaryFromMatrix(mat.NewDense(1, len(answers), answers), []string{"new"}, questions))
}

func TestProjectOfAPartlyAskedRespondent(t *testing.T) {
	ctx, data := t.Context(), survey()
	spelledOut := slices.Repeat([]float64{math.NaN()}, 16)
	spelledOut[0], spelledOut[2], spelledOut[3] = 0, 1, 1
	for name, fit := range componentFits(2, 0) {
		m := sure(fit(ctx, data))
		got := sure(m.Project(ctx, respondent([]float64{1, 0, 1}, "taxes", "roads", "water")))
		want := sure(m.Project(ctx, respondent(spelledOut, data.Columns()...)))
		folded := sure(m.FoldIn(ctx, ratingLines(t, "new taxes 1, new roads 0, new water 1")))
		scores := got.Score("new", data.Columns())
		if got.Impute().Nrow() != 13 || !slices.Equal(scores, want.Score("new", data.Columns())) || !slices.Equal(scores, folded.Score("new", data.Columns())) {
			t.Errorf("%s: the other questions are not missing: %s", name, rowOf(got, "new"))
		}
		if got.History().Nrow() != 0 || reloaded(t, got).String() != got.String() {
			t.Errorf("%s: the summary is not the row's own: %v", name, got)
		}
		if !closeTo(folded.LogLikelihood(), m.LogLikelihood()+got.LogLikelihood(), 1e-6) {
			t.Errorf("%s: FoldIn does not add the row's log-likelihood", name)
		}
		if m.core.Family != gpca.Bernoulli {
			continue
		}
		likelihood := -math.Log1p(math.Exp(scores[0])) - math.Log1p(math.Exp(-scores[2])) - math.Log1p(math.Exp(-scores[3]))
		if !closeTo(got.LogLikelihood(), likelihood, 1e-4) {
			t.Errorf("%s: the log-likelihood is %v, and that of the three answers %v", name, got.LogLikelihood(), likelihood)
		}
	}
}

func TestProjectAccountsForEveryColumn(t *testing.T) {
	ctx := t.Context()
	m := sure(LogisticPCA{Rank: 2, Penalty: 1}.Fit(ctx, survey()))
	events := sure(m.Project(ctx, ratingLines(t, "new taxes 1, new lighthouses 1").Binary()))
	if events.Impute().Nrow() != 0 || !strings.Contains(events.String(), "lighthouses") {
		t.Errorf("absent events are not zeros, or the unknown one is not named: %v", events)
	}
	if extra := sure(m.Project(ctx, respondent([]float64{1, 0}, "taxes", "lighthouses"))); !strings.Contains(extra.String(), "lighthouses") {
		t.Errorf("the unknown column is not named: %v", extra)
	}
	wantErrorWith(t, errorOf(m.Project(ctx, respondent([]float64{1, 0}, "taxes", "Scools"))), `"Scools"`, `did you mean "schools"`)
	wantErrorWith(t, errorOf(events.Reconstruct("New")), `did you mean "new"`)
}

// The oracle is the deviance of Reconstruct's cells, by the textbook's formula.
func TestDevianceExplainedIsOneFigure(t *testing.T) {
	data := plantBinary(14, 90, 25, 0.15).binary()
	means := sure(asMatrix(data)).cells.ColumnMoments()
	for name, fit := range componentFits(3, 2) {
		m := sure(fit(t.Context(), data))
		if m.core.Mixture {
			continue
		}
		deviance := map[gpca.Family]func(x, mean float64) float64{
			gpca.Gaussian:  func(x, mean float64) float64 { return (x - mean) * (x - mean) },
			gpca.Bernoulli: func(x, mean float64) float64 { return -2 * math.Log(x*mean+(1-x)*(1-mean)) },
			gpca.Poisson:   func(x, mean float64) float64 { return 2 * (mean - x - x*math.Log(mean)) },
		}[m.core.Family]
		var own, null float64
		expected := sure(m.Reconstruct())
		for r := range 90 {
			for c := range 25 {
				if x := data.At(r, c); !math.IsNaN(x) {
					own += deviance(x, expected.At(r, c))
					null += deviance(x, means[c].Mean)
				}
			}
		}
		by := m.DevianceByAxes(t.Context()).Col("explained").Float()
		if !closeTo(m.DevianceExplained(), 1-own/null, 1e-4) || by[2] != m.DevianceExplained() || !slices.IsSorted(by) {
			t.Errorf("%s: %v explained, %v by axes, and %v by the cells", name, m.DevianceExplained(), by, 1-own/null)
		}
	}
}

func TestChooseTakesTheSimplestWithinOneStandardError(t *testing.T) {
	data := plantBinary(3, 200, 60, 0.1).binary()
	choice := sure(LogisticPCA{}.Choose(t.Context(), data, []int{8, 2, 1}, []float64{0.1, 4}))
	df := choice.DataFrame()
	if choice.Best.Rank != 2 || choice.Best.Penalty != 4 || df.Nrow() != 6 || !strings.Contains(choice.String(), "5 folds") {
		t.Errorf("got %v", choice)
	}
	low, high := df.Col("low").Float(), df.Col("high").Float()
	for k, loss := range df.Col("log-loss").Float() {
		if !(low[k] < loss && loss < high[k] && high[k]-low[k] < loss/4) {
			t.Errorf("a log-loss of %v has the interval %v to %v", loss, low[k], high[k])
		}
	}
	// Under so strong a penalty every rank is the column means, and only rounding tells them apart.
	if tied := sure(LogisticPCA{}.Choose(t.Context(), data, []int{4, 1, 2}, []float64{500, 1000})).Best; tied.Rank != 1 || tied.Penalty != 1000 {
		t.Errorf("of equal models it takes %+v", tied)
	}
	wantErrorWith(t, errorOf(LogisticPCA{}.Choose(t.Context(), nil, nil, nil)), "no cells")
}
