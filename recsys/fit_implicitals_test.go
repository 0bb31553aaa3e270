package recsys

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// alsByFullTables is eq. 4 and 5 of Hu, Koren & Volinsky, with every cell visited. It returns the scores and eq. 3.
func alsByFullTables(t *testing.T, confidence, preference *mat.Dense, rank int, penalty float64) (*mat.Dense, float64) {
	users, items := confidence.Dims()
	x, y := mat.NewDense(users, rank, nil), mat.NewDense(items, rank, nil)
	x.Apply(func(u, k int, _ float64) float64 { return math.Sin(float64(1 + u*(k+2))) }, x)
	solve := func(own, fixed *mat.Dense, c, p mat.Matrix) {
		rows, columns := c.Dims()
		for r := range rows {
			var weighted, left mat.Dense
			var right, solution mat.VecDense
			weighted.Mul(fixed.T(), mat.NewDiagDense(columns, mat.Row(nil, r, c)))
			left.Mul(&weighted, fixed)
			left.Add(&left, mat.NewDiagDense(rank, slices.Repeat([]float64{penalty}, rank)))
			right.MulVec(&weighted, mat.NewVecDense(columns, mat.Row(nil, r, p)))
			if err := solution.SolveVec(&left, &right); err != nil {
				t.Fatal(err)
			}
			own.SetRow(r, solution.RawVector().Data)
		}
	}
	for range 150 {
		solve(y, x, confidence.T(), preference.T())
		solve(x, y, confidence, preference)
	}
	var scores, errors mat.Dense
	scores.Mul(x, y.T())
	errors.Apply(func(u, i int, score float64) float64 {
		return confidence.At(u, i) * math.Pow(preference.At(u, i)-score, 2)
	}, &scores)
	return &scores, mat.Sum(&errors) + penalty*(math.Pow(mat.Norm(x, 2), 2)+math.Pow(mat.Norm(y, 2), 2))
}

func TestImplicitALSReachesTheOptimumOfFullTables(t *testing.T) {
	const rank, penalty, alpha = 4, 6, 1.5
	r := syntheticCounts(40, 24, 14, 0.95, 1)
	check := func(f ImplicitALS, excess *mat.Dense) {
		t.Helper()
		excess.Apply(func(_, _ int, e float64) float64 { return 1 + alpha*e }, excess)
		want, loss := alsByFullTables(t, excess, fullTable(r, justOne), rank, penalty)
		m := mustFit(t, f, r)
		wantScores(t, m, r, want, 5e-3)
		history := m.History().Col("objective").Float()
		if last := history[len(history)-1]; math.Abs(last+loss) > 1e-4*loss {
			t.Errorf("the objective ends at %v, and the loss is %v", last, loss)
		}
	}
	f := ImplicitALS{Rank: rank, Penalty: penalty, Confidence: alpha, Steps: 150, Published: true}
	check(f, fullTable(r, func(amount float64) float64 { return amount }))

	median := slices.Sorted(slices.Values(r.data.ByUser.Val))[r.Len()/2]
	damped := fullTable(r, func(amount float64) float64 { return math.Log2(1 + amount/median) })
	users, items := r.Dims()
	var discounted mat.Dense
	discounted.Apply(func(u, i int, weight float64) float64 {
		user := max(mat.Sum(damped.RowView(u)), 1) * float64(users) / mat.Sum(damped)
		item := max(mat.Sum(damped.ColView(i)), 1) * float64(items) / mat.Sum(damped)
		return weight * math.Pow(user, -0.3) * math.Pow(item, -0.35)
	}, damped)
	f.Published, f.NoPopularity = false, true
	check(f, &discounted)
}

func TestImplicitALSFollowsTheAmounts(t *testing.T) {
	r := syntheticCounts(400, 80, 20, 0.9, 1)
	m := mustFit(t, ImplicitALS{}, r)
	first, second := groupItems(r, 0), groupItems(r, 1)
	lead := func(amounts ...float64) float64 {
		plays := sure(NewRatings(slices.Repeat([]string{"new"}, 4), slices.Concat(first[:2], second[:2]), amounts))
		folded := sure(FoldIn(t.Context(), m, plays.AsCounts()))
		return stat.Mean(folded.Score("new", first[2:]), nil) - stat.Mean(folded.Score("new", second[2:]), nil)
	}
	if lead(50, 50, 1, 1) <= 0 || lead(1, 1, 50, 50) >= 0 {
		t.Error("the scores do not follow what the user played most")
	}
}
