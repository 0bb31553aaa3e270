package recsys

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/prefbook/prefbook/recsys/internal/evaluation/stats"
)

// fitTable is the Fit of a fitter of tables, or nil for any other.
func fitTable(f Fitter) func(context.Context, *Binary) (*ComponentModel, error) {
	switch f := f.(type) {
	case interface {
		Fit(context.Context, *Binary) (*ComponentModel, error)
	}:
		return f.Fit
	case interface {
		Fit(context.Context, mat.Matrix) (*ComponentModel, error)
	}:
		return func(ctx context.Context, b *Binary) (*ComponentModel, error) { return f.Fit(ctx, b) }
	}
	return nil
}

// componentFitters has the zero value of every kind that fits a table.
func componentFitters() (fitters []Fitter) {
	for _, k := range kinds() {
		if fitTable(k.zero) != nil {
			fitters = append(fitters, k.zero)
		}
	}
	return fitters
}

// tableRecipe draws a synthetic table whose log-odds are a level plus effects of the given sizes.
type tableRecipe struct {
	rows, columns                   int
	level, byRow, byColumn, twoAxes float64
}

func (p tableRecipe) draw(seed uint64) *Binary {
	random := rand.New(rand.NewPCG(seed, 15))
	normal := func(n int) *mat.Dense {
		m := mat.NewDense(n, 3, nil)
		m.Apply(func(_, _ int, _ float64) float64 { return random.NormFloat64() }, m)
		return m
	}
	u, v := normal(p.rows), normal(p.columns)
	x := mat.NewDense(p.rows, p.columns, nil)
	x.Apply(func(r, c int, _ float64) float64 {
		theta := p.level + p.byRow*u.At(r, 2) + p.byColumn*v.At(c, 2) + p.twoAxes*floats.Dot(u.RawRowView(r)[:2], v.RawRowView(c)[:2])
		return math.Floor(random.Float64() + 1/(1+math.Exp(-theta)))
	}, x)
	return sure(BinaryFromMatrix(x, nil, nil))
}

// hiddenLosses is the log-loss of each hidden cell, with chances held within 0.001 and 0.999.
func hiddenLosses(data *Binary, split CellSplit, chance func(r, c int) float64) (losses []float64) {
	for r := range split.hidden.Rows() {
		for _, c := range split.hidden.Columns(r) {
			p := min(max(chance(r, int(c)), 0.001), 0.999)
			x := data.At(r, int(c))
			losses = append(losses, -math.Log(x*p+(1-x)*(1-p)))
		}
	}
	return losses
}

// trivialLosses is those of the column means or of the row means, whichever does better on the hidden
// cells themselves. Each mean includes two imaginary cells at the table's density.
func trivialLosses(data *Binary, split CellSplit) []float64 {
	mean := func(line []float64) float64 {
		known := slices.DeleteFunc(line, math.IsNaN)
		return (floats.Sum(known) + 2*split.Train.Density()) / float64(len(known)+2)
	}
	var rowMeans, columnMeans []float64
	for r := range data.Rows() {
		rowMeans = append(rowMeans, mean(mat.Row(nil, r, split.Train)))
	}
	for c := range data.Columns() {
		columnMeans = append(columnMeans, mean(mat.Col(nil, c, split.Train)))
	}
	byRow := hiddenLosses(data, split, func(r, _ int) float64 { return rowMeans[r] })
	byColumn := hiddenLosses(data, split, func(_, c int) float64 { return columnMeans[c] })
	if floats.Sum(byRow) < floats.Sum(byColumn) {
		return byRow
	}
	return byColumn
}

// byChance is the largest t-statistic that counts as chance, among some hundred comparisons.
const byChance = 3

func TestConformanceDefaultsPredictHiddenCells(t *testing.T) {
	for name, c := range map[string]struct {
		tableRecipe
		learnable bool
	}{
		"tall, row effects":   {tableRecipe{1000, 10, -2, 1.5, 0, 0}, false},
		"tall, two axes":      {tableRecipe{600, 16, 0, 0, 1, 1.5}, true},
		"tall, noise":         {tableRecipe{600, 12, -1, 0, 1, 0}, false},
		"wide, row effects":   {tableRecipe{20, 500, -1, 1, 0, 0}, false},
		"wide, two axes":      {tableRecipe{30, 400, 0, 0, 1, 1.5}, true},
		"wide, noise":         {tableRecipe{20, 500, -1, 0, 0.5, 0}, false},
		"sparse, both":        {tableRecipe{200, 120, -4, 1, 1, 0.5}, false},
		"sparse, noise":       {tableRecipe{200, 120, -4, 0, 0, 0}, false},
		"dense, two axes":     {tableRecipe{160, 70, 2, 0.5, 0.5, 1.2}, true},
		"small, a weak trend": {tableRecipe{30, 12, 0, 0.5, 0.5, 0.5}, false},
	} {
		data := c.draw(1)
		split := sure(data.HoldOutCells(0.2, 1))
		trivial := trivialLosses(data, split)
		for _, f := range componentFitters() {
			t.Run(fmt.Sprintf("%s/%s", name, fitterName(f)), func(t *testing.T) {
				m, err := fitTable(f)(t.Context(), split.Train)
				if _, counts := f.(MultinomialPCA); counts {
					wantErrorWith(t, err, "use LogisticPCA")
					return
				}
				expected := sure(sure(m, err).Reconstruct())
				excess := stats.Paired(hiddenLosses(data, split, expected.At), trivial)
				t.Logf("%+.4f (t = %.1f) beside the trivial %.4f; chosen: %s", excess.Mean, excess.T, stats.Of(trivial).Mean, m.core.Chosen)
				if !(excess.T < byChance) {
					t.Error("it loses to the trivial baseline")
				}
				if c.learnable && !(excess.T < -byChance) {
					t.Error("it misses the planted axes")
				}
				if loaded := reloaded(t, m); !slices.Equal(componentScores(sure(loaded.Project(t.Context(), data))), componentScores(sure(m.Project(t.Context(), data)))) {
					t.Error("the loaded model places rows elsewhere")
				}
			})
		}
	}
}

// wantNoLossToPopularity hides one item of each user.
func wantNoLossToPopularity(t *testing.T, r *Ratings, fitters []Fitter) {
	metric := CatalogueNDCG{}
	split := sure(Holdout{Count: 1, Seed: 1}.Split(r))
	fitters = append(slices.Clone(fitters), Popularity{})
	c := finished(Compare{Models: fitters, Metrics: []Metric{metric}, Seeds: 1}.Run(t.Context(), split))
	for _, name := range c.Models()[:len(fitters)-1] {
		lead := sure(c.Test(name, "Popularity", metric))
		t.Logf("%s %.4f, and popularity %.4f", name, c.Mean(name, metric), c.Mean("Popularity", metric))
		if !(lead.High >= 0) {
			t.Errorf("%s loses: %v", name, lead)
		}
	}
}

func TestConformanceDefaultsRecommendOnThinTables(t *testing.T) {
	for name, recipe := range map[string]tableRecipe{
		"only popularity": {400, 40, -3, 0, 1.5, 0},
		"weak tastes":     {400, 40, -3, 0.5, 1, 0.7},
	} {
		t.Run(name, func(t *testing.T) { wantNoLossToPopularity(t, recipe.draw(2).Ratings(), componentFitters()) })
	}
}

func TestRealComponentDefaultsRecommend(t *testing.T) {
	needFolds(t)
	root := os.Getenv("PREFBOOK_DATA")
	if root == "" {
		t.Skip("PREFBOOK_DATA is not set")
	}
	log := func(t *testing.T, path string, c Columns) *Ratings {
		if _, err := os.Stat(filepath.Join(root, path)); err != nil {
			t.Skip(err)
		}
		return sure(ReadLog(filepath.Join(root, path), c)).Ratings()
	}
	t.Run("Steam", func(t *testing.T) {
		wantNoLossToPopularity(t, log(t, "steam/game_play.dat", Columns{User: "User_ID", Item: "Game_ID", Rating: "Hours"}), componentFitters())
	})
	t.Run("Last.fm", func(t *testing.T) {
		wantNoLossToPopularity(t, log(t, "lastfm-2k/user_artists.dat", Columns{User: "userID", Item: "artistID", Rating: "weight"}), componentFitters())
	})
	t.Run("MS Web", func(t *testing.T) {
		wantNoLossToPopularity(t, msWebVisits(t, root), componentFitters())
	})
}

func msWebVisits(t *testing.T, root string) *Ratings {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(root, "msweb/anonymous-msweb.data"))
	if err != nil {
		t.Skip(err)
	}
	// A line C starts a visitor, and each line V after it is a visit.
	var visitor string
	var visits []string
	for line := range strings.Lines(string(text)) {
		switch fields := strings.Split(strings.TrimSpace(line), ","); fields[0] {
		case "C":
			visitor = fields[2]
		case "V":
			visits = append(visits, visitor+" "+fields[1]+" 1")
		}
	}
	return ratingLines(t, strings.Join(visits, ", ")).Binary().Ratings()
}

func TestChosenPenaltyDoesNotDependOnTheRowsOrder(t *testing.T) {
	data := plantBinary(16, 150, 30, 0.1).binary()
	reversed := data.Rows()
	slices.Reverse(reversed)
	m := sure(LogisticPCA{Rank: 2}.Fit(t.Context(), data))
	other := sure(LogisticPCA{Rank: 2}.Fit(t.Context(), sure(data.SelectRows(reversed...))))
	if !closeTo(other.core.RefitPenalty/m.core.RefitPenalty, 1, 0.02) {
		t.Errorf("got\n%v\nand\n%v", m, other)
	}
	told := sure(LogisticPCA{Rank: 2, Penalty: m.core.RefitPenalty}.Fit(t.Context(), data))
	if !slices.Equal(componentScores(told), componentScores(m)) {
		t.Errorf("the penalty in the summary does not give the same model: %v", m)
	}
}
