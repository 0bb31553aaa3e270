package recsys

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
)

// smallTable makes ratings, whole or all distinct, and their table with NaN where there is none.
func smallTable(t *testing.T, users, items int, round bool) (*Ratings, *mat.Dense) {
	random, table := rand.New(rand.NewPCG(5, 5)), mat.NewDense(users, items, nil)
	var us, is []string
	var values []float64
	table.Apply(func(u, i int, _ float64) float64 {
		if random.Float64() > 0.6 {
			return math.NaN()
		}
		value := 1 + 3*random.Float64() + float64((u+i)%2)
		if round {
			value = math.Round(value)
		}
		us, is, values = append(us, strconv.Itoa(u)), append(is, strconv.Itoa(i)), append(values, value)
		return value
	}, table)
	r, err := NewRatings(us, is, values)
	if err != nil {
		t.Fatal(err)
	}
	return r, table
}

func coRated(a, b []float64) (x, y []float64) {
	for k := range a {
		if !math.IsNaN(a[k] + b[k]) {
			x, y = append(x, a[k]), append(y, b[k])
		}
	}
	return x, y
}

// mostSimilar lists the k rows other than self with the largest positive similarity, of those that pass.
func mostSimilar(table mat.Matrix, self, k int, similarity func(x, y []float64) float64, pass func(row int) bool) (rows []int, weights []float64) {
	n, _ := table.Dims()
	weights = make([]float64, n)
	for v := range n {
		if weights[v] = similarity(coRated(mat.Row(nil, self, table), mat.Row(nil, v, table))); v != self && weights[v] > 0 && pass(v) {
			rows = append(rows, v)
		}
	}
	slices.SortStableFunc(rows, func(a, b int) int { return cmp.Compare(weights[b], weights[a]) })
	return rows[:min(k, len(rows))], weights
}

// naiveKNN is the textbook prediction for a row and a column.
func naiveKNN(table mat.Matrix, row, column, k int, similarity func(x, y []float64) float64, centre func(row int) float64) float64 {
	rows, weights := mostSimilar(table, row, k, similarity, func(v int) bool { return !math.IsNaN(table.At(v, column)) })
	var total, weight float64
	for _, v := range rows {
		total, weight = total+weights[v]*(table.At(v, column)-centre(v)), weight+weights[v]
	}
	return centre(row) + total/cmp.Or(weight, 1)
}

func scoresOf(t *testing.T, f Fitter, r *Ratings) func(u int) []float64 {
	t.Helper()
	m, err := f.FitModel(t.Context(), r)
	if err != nil {
		t.Fatal(err)
	}
	return func(u int) []float64 { return m.Score(strconv.Itoa(u), r.Items()) }
}

func TestPublishedKNNEqualsTheTextbook(t *testing.T) {
	r, table := smallTable(t, 30, 25, false)
	pearson := func(x, y []float64) float64 { return stat.Correlation(x, y, nil) }
	cosine := func(x, y []float64) float64 { return floats.Dot(x, y) / floats.Norm(x, 2) / floats.Norm(y, 2) }
	mean := func(u int) float64 {
		_, values := r.data.ByUser.Row(u)
		return stat.Mean(values, nil)
	}
	byUsers, byItems := scoresOf(t, PublishedUserKNN(4), r), scoresOf(t, PublishedItemKNN(4), r)
	for u := range 30 {
		upcc, ivs := byUsers(u), byItems(u)
		for i := range 25 {
			if want := naiveKNN(table, u, i, 4, pearson, mean); !(math.Abs(upcc[i]-want) <= 1e-9) {
				t.Fatalf("UPCC(%d, %d) = %v, want %v", u, i, upcc[i], want)
			}
			if want := naiveKNN(table.T(), i, u, 4, cosine, func(int) float64 { return 0 }); !(math.Abs(ivs[i]-want) <= 1e-9) {
				t.Fatalf("IVS(%d, %d) = %v, want %v", u, i, ivs[i], want)
			}
		}
	}
}

// naivePsi is EigenRank's table of preferences for user u.
func naivePsi(table *mat.Dense, u, k int) *mat.Dense {
	kendall := func(x, y []float64) float64 {
		discordant, c := 0.0, float64(len(x))
		for i := range x {
			for j := range x {
				if x[i] > x[j] && y[i] < y[j] {
					discordant++
				}
			}
		}
		return 1 - 4*discordant/(c*(c-1))
	}
	users, weights := mostSimilar(table, u, k, kendall, func(int) bool { return true })
	_, items := table.Dims()
	psi := mat.NewDense(items, items, nil)
	psi.Apply(func(i, j int, _ float64) float64 {
		var total, weight float64
		for _, v := range users {
			if difference := table.At(v, i) - table.At(v, j); !math.IsNaN(difference) {
				total, weight = total+weights[v]*difference, weight+weights[v]
			}
		}
		return total / cmp.Or(weight, 1)
	}, psi)
	return psi
}

func TestPublishedEigenRankEqualsItsDefinition(t *testing.T) {
	const users, items, teleport = 20, 37, 0.3
	for _, round := range []bool{true, false} {
		r, table := smallTable(t, users, items, round)
		walk := scoresOf(t, EigenRank{Published: true, Neighbours: 6, Teleport: teleport}, r)
		greedy := scoresOf(t, EigenRank{Published: true, Neighbours: 6, Greedy: true}, r)
		for u := range users {
			psi := naivePsi(table, u, 6)
			// The stationary π solves (I − (1 − teleport) Pᵀ) π = teleport · home.
			system, home := mat.NewDense(items, items, nil), make([]float64, items)
			system.Apply(func(j, i int, _ float64) float64 {
				return -(1 - teleport) * math.Exp(psi.At(j, i)-floats.LogSumExp(mat.Col(nil, i, psi)))
			}, system)
			for i := range items {
				if system.Set(i, i, system.At(i, i)+1); !math.IsNaN(table.At(u, i)) {
					home[i] = math.Exp(table.At(u, i))
				}
			}
			floats.Scale(teleport*items/floats.Sum(home), home)
			var want mat.VecDense
			if err := want.SolveVec(system, mat.NewVecDense(items, home)); err != nil || !floats.EqualApprox(walk(u), want.RawVector().Data, 1e-4) {
				t.Fatalf("user %d: the walk gives %v, want %v (%v)", u, walk(u), want.RawVector().Data, err)
			}

			order := make([]int, items)
			floats.Argsort(greedy(u), order)
			for ; len(order) > 0; order = order[:len(order)-1] {
				potentials := make([]float64, len(order))
				for k, i := range order {
					for _, j := range order {
						potentials[k] += psi.At(i, j) - psi.At(j, i)
					}
				}
				if !(potentials[len(order)-1] >= floats.Max(potentials)-1e-3) {
					t.Fatalf("user %d: the greedy order takes the last of %v", u, potentials)
				}
			}
		}
	}
}

var neighbourhoodFitters = []Fitter{
	UserKNN{}, ItemKNN{}, EigenRank{}, EigenRank{Greedy: true}, PublishedUserKNN(0), PublishedItemKNN(0), PublishedEigenRank(0),
}

func TestEigenRankPlacesItemsOutsideItsCore(t *testing.T) {
	r := twoCamps(t, 80, 120, 0.4)
	for _, greedy := range []bool{false, true} {
		whole, part := scoresOf(t, EigenRank{Greedy: greedy}, r)(3), scoresOf(t, EigenRank{Greedy: greedy, Core: 30}, r)(3)
		seen := r.data.ByUser.Columns(3)
		for _, i := range slices.Backward(seen) { // the walk teleports to these only where they are in the core
			whole, part = slices.Delete(whole, int(i), int(i)+1), slices.Delete(part, int(i), int(i)+1)
		}
		if tau, err := (KendallTau{}).Of(whole, part); err != nil || !(tau >= 0.9) {
			t.Errorf("greedy %v: a small core agrees with the whole at τ = %v, %v", greedy, tau, err)
		}
	}
}

func TestIndifferentUsersGetThePopulationsRankingAndAreNobodysNeighbour(t *testing.T) {
	r := ratingLines(t, "0 a 4, 0 b 4, 0 e 4, 1 a 1, 1 b 2, 1 c 5, 1 d 1, 2 a 2, 2 b 3, 2 c 5, 2 d 2, 3 a 0, 3 b 0, 3 e 0")
	for _, f := range neighbourhoodFitters {
		m, err := f.FitModel(t.Context(), r)
		if err != nil {
			t.Fatal(err)
		}
		for _, user := range []string{"0", "3"} {
			if tau, _ := (KendallTau{}).Of(m.Score(user, r.Items()), m.Score("stranger", r.Items())); tau != 1 {
				t.Errorf("%+v: user %s gets %v", f, user, m.Score(user, r.Items()))
			}
		}
		if users, ok := m.(*UserKNNModel); ok && strings.Contains(users.Explain("1", "e").String(), "similar user") {
			t.Errorf("%+v: %v", f, users.Explain("1", "e"))
		}
	}
}

// Many users at once take another way to their neighbours than one user does, and so do many items.
func TestBatchesFindTheSameNeighbours(t *testing.T) {
	// Synthetic: popular items make a batch worth its while.
	random := rand.New(rand.NewPCG(7, 7))
	var lines []string
	for u := range 600 {
		for i := range 300 {
			if random.Float64() < float64(6+u%9)/float64(i+8) && (i < 100 || i%2 == u%2) {
				lines = append(lines, fmt.Sprint(u, i, 1+3*random.Float64()+float64((u+i)%2)))
			}
		}
	}
	r := ratingLines(t, strings.Join(lines, ","))
	// Users of the pool are compared with each other only once. Those who have been folded in are not such users.
	extra := ratingLines(t, "new 0 5,new 1 1,new 2 4,new 3 2,7 298 5,7 299 1")
	users := slices.Concat(r.Users()[:450], []string{"new"})
	for _, f := range []Fitter{UserKNN{Neighbours: 20, Damping: 1}, EigenRank{Neighbours: 20, Damping: 1, Core: 40}, ItemKNN{Neighbours: 20, Damping: 1}} {
		m := sure(FoldIn(t.Context(), mustFit(t, f, r), extra))
		together := Recommend(t.Context(), m, Request{N: 3, Users: users})
		items, scores := together.Col("item").Records(), together.Col("score").Float()
		for k, user := range users {
			alone := m.Score(user, items[3*k:3*k+3])
			if !floats.EqualApprox(alone, scores[3*k:3*k+3], 1e-4) {
				t.Fatalf("%+v: user %s scores %v alone, and %v in a batch", f, user, alone, scores[3*k:3*k+3])
			}
		}
	}
}

// A square table would take 90 GB for the users, or 10 GB for the items.
func TestNeighbourhoodsHoldNoSquareTable(t *testing.T) {
	if testing.Short() {
		t.Skip("fits large data")
	}
	random := rand.New(rand.NewPCG(6, 6))
	var users, items []string
	var values []float64
	add := func(u, i int) {
		users, items, values = append(users, strconv.Itoa(u)), append(items, strconv.Itoa(i)), append(values, float64(1+random.IntN(5)))
	}
	for i := range 50000 {
		add(0, i)
	}
	for u := 1; u < 150000; u++ {
		add(u, u%500)
		add(u, 500+u%499)
	}
	r, err := NewRatings(users, items, values)
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range neighbourhoodFitters {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		m, err := f.FitModel(t.Context(), r)
		if err != nil {
			t.Fatal(err)
		}
		scores := slices.Concat(m.Score("0", []string{"1", "49999"}), m.Score("7", []string{"1", "49999"}))
		runtime.ReadMemStats(&after)
		if used := (after.TotalAlloc - before.TotalAlloc) >> 20; used > 500 || slices.ContainsFunc(scores, scoring.NotFinite) {
			t.Errorf("%+v allocated %d MB, and scored %v", f, used, scores)
		}
	}
}
