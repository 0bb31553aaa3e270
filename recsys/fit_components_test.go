package recsys

import (
	"context"
	"math"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distmv"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/prefbook/prefbook/recsys/internal/models/components"
	"github.com/prefbook/prefbook/recsys/internal/models/gpca"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// plantedTable has cells x, drawn about theta, which is of rank 2 plus a bias for each column.
type plantedTable struct{ x, theta *mat.Dense }

func plantTable(seed uint64, rows, columns int, missing float64, draw func(random *rand.Rand, theta float64, column int) float64) plantedTable {
	random := rand.New(rand.NewPCG(seed, 9))
	u, v := mat.NewDense(rows, 3, nil), mat.NewDense(3, columns, nil)
	u.Apply(func(_, l int, _ float64) float64 { return []float64{random.NormFloat64(), random.NormFloat64(), 1}[l] }, u)
	v.Apply(func(l, _ int, _ float64) float64 { return random.NormFloat64() * []float64{1.5, 1, 0.5}[l] }, v)
	p := plantedTable{new(mat.Dense), new(mat.Dense)}
	p.theta.Mul(u, v)
	p.x.Apply(func(_, c int, theta float64) float64 {
		if random.Float64() < missing {
			return math.NaN()
		}
		return draw(random, theta, c)
	}, p.theta)
	return p
}

func plantBinary(seed uint64, rows, columns int, missing float64) plantedTable {
	return plantTable(seed, rows, columns, missing, func(random *rand.Rand, theta float64, _ int) float64 {
		return math.Floor(random.Float64() + 1/(1+math.Exp(-theta)))
	})
}

// plantedNoise is the standard deviation of a column of plantNormal.
func plantedNoise(column int) float64 { return 0.3 + float64(column%3)/2 }

func plantNormal(seed uint64, rows, columns int, missing float64) plantedTable {
	return plantTable(seed, rows, columns, missing, func(random *rand.Rand, theta float64, c int) float64 {
		return theta + plantedNoise(c)*random.NormFloat64()
	})
}

// closeTo is false for NaN, as a test's "> tolerance" is not.
func closeTo(got, want, tolerance float64) bool { return math.Abs(got-want) <= tolerance }

func (p plantedTable) binary() *Binary { return sure(BinaryFromMatrix(p.x, nil, nil)) }

// componentScores is every cell's Score.
func componentScores(m *ComponentModel) (scores []float64) {
	for _, row := range m.users.Names() {
		scores = append(scores, m.Score(row, m.items.Names())...)
	}
	return scores
}

// componentFits has every method, at the given rank. A penalty of 0 is chosen.
func componentFits(rank int, penalty float64) map[string]func(context.Context, *Binary) (*ComponentModel, error) {
	on := func(fit func(context.Context, mat.Matrix) (*ComponentModel, error)) func(context.Context, *Binary) (*ComponentModel, error) {
		return func(ctx context.Context, b *Binary) (*ComponentModel, error) { return fit(ctx, b) }
	}
	return map[string]func(context.Context, *Binary) (*ComponentModel, error){
		"logistic":    LogisticPCA{Rank: rank, Penalty: penalty}.Fit,
		"published":   LogisticPCA{Rank: rank, Published: true, Steps: 60}.Fit,
		"logit FA":    LogitFA{Rank: rank, Penalty: penalty}.Fit,
		"linear":      on(PCA{Rank: rank}.Fit),
		"normal FA":   on(NormalFA{Rank: rank}.Fit),
		"multinomial": on(MultinomialPCA{Rank: rank}.Fit),
		"Gaussian":    on(GeneralizedPCA{Rank: rank, Penalty: penalty}.Fit),
		"Poisson":     on(GeneralizedPCA{Rank: rank, Penalty: penalty, Family: Poisson}.Fit),
	}
}

// The oracle is gonum's PCA, which takes the SVD of the dense table.
func TestPCAAndTheGaussianFamilyEqualTheSVD(t *testing.T) {
	for _, size := range [][2]int{{90, 40}, {30, 120}, {5, 4}} {
		x := plantNormal(1, size[0], size[1], 0).x
		var oracle stat.PC
		var vectors mat.Dense
		oracle.PrincipalComponents(x, nil)
		oracle.VectorsTo(&vectors)
		variances := oracle.VarsTo(nil)
		linear := sure(PCA{Rank: 3}.Fit(t.Context(), x))
		for _, m := range []*ComponentModel{linear, sure(GeneralizedPCA{Rank: 3}.Fit(t.Context(), x))} {
			_, loadings, _ := m.Factors()
			for l := range 3 {
				if cosine := mat.Dot(loadings.ColView(l), vectors.ColView(l)); !closeTo(math.Abs(cosine), 1, 1e-5) {
					t.Errorf("%s, %v: axis %d has a cosine of %v with gonum's", m.title, size, l+1, cosine)
				}
			}
			shares := floats.CumSum(make([]float64, 3), variances[:3])
			floats.Scale(1/floats.Sum(variances), shares)
			if !floats.EqualApprox(m.Axes().Col("size").Float(), variances[:3], 1e-3) || !closeTo(m.DevianceExplained(), shares[2], 1e-5) ||
				!floats.EqualApprox(m.DevianceByAxes(t.Context()).Col("explained").Float(), shares, 1e-5) {
				t.Errorf("%v: got %v\n%v\nwant variances %v and shares %v", size, m, m.Axes(), variances[:3], shares)
			}
			if !floats.EqualApprox(componentScores(m), componentScores(linear), 1e-3) {
				t.Errorf("%v: %s does not reconstruct as PCA does", size, m.title)
			}
		}
	}
}

func TestComponentsRecoverAPlantedModel(t *testing.T) {
	ctx := t.Context()
	binary, normal := plantBinary(1, 400, 150, 0.2), plantNormal(2, 400, 60, 0.2)
	counts := plantTable(3, 300, 80, 0.2, func(random *rand.Rand, theta float64, _ int) float64 {
		return distuv.Poisson{Lambda: math.Exp(theta/2 + 1), Src: random}.Rand()
	})
	counts.theta.Apply(func(_, _ int, theta float64) float64 { return theta/2 + 1 }, counts.theta)
	for _, c := range []struct {
		m       *ComponentModel
		planted plantedTable
		within  float64 // the largest error of Θ, missing cells included, as a share of its spread
	}{
		{sure(LogisticPCA{Rank: 2, Penalty: 1}.Fit(ctx, binary.binary())), binary, 0.3},
		{sure(LogitFA{Rank: 2}.Fit(ctx, binary.binary())), binary, 0.3},
		{sure(GeneralizedPCA{Rank: 2}.Fit(ctx, normal.x)), normal, 0.15},
		{sure(NormalFA{Rank: 2}.Fit(ctx, normal.x)), normal, 0.1},
		{sure(GeneralizedPCA{Rank: 2, Family: Poisson}.Fit(ctx, counts.x)), counts, 0.15},
	} {
		want := c.planted.theta.RawMatrix().Data
		if off := floats.Distance(componentScores(c.m), want, 2) / math.Sqrt(float64(len(want))) / stat.StdDev(want, nil); !(off < c.within) {
			t.Errorf("off by %.3f: %v", off, c.m)
		}
	}
}

func TestNormalFAFindsTheNoiseAndKnowsItsUncertainty(t *testing.T) {
	planted := plantNormal(4, 2000, 12, 0.2)
	m := sure(NormalFA{Rank: 2, Tolerance: 1e-7}.Fit(t.Context(), planted.x))
	_, v, mean := m.Factors()
	noise := m.Loadings().Col("noise").Float()
	covariance := mat.NewSymDense(12, nil)
	covariance.SymOuterK(1, v)
	for c, variance := range noise {
		covariance.SetSym(c, c, covariance.At(c, c)+variance)
		if !closeTo(math.Sqrt(variance)/plantedNoise(c), 1, 0.15) {
			t.Errorf("column %d has noise %v, want %v", c, math.Sqrt(variance), plantedNoise(c))
		}
	}
	// The oracle of the likelihood is gonum's normal distribution, marginal to each row's known cells.
	joint, _ := distmv.NewNormal(mean, covariance, nil)
	likelihood, gaps := 0.0, make([]float64, 2000)
	for r := range gaps {
		row := planted.x.RawRowView(r)
		known := slices.DeleteFunc(countFrom(0, 12), func(c int) bool { return math.IsNaN(row[c]) })
		marginal, _ := joint.MarginalNormal(known, nil)
		likelihood += marginal.LogProb(slices.DeleteFunc(slices.Clone(row), math.IsNaN))
		gaps[r] = float64(12 - len(known))
	}
	if objective := m.history.Objective; !slices.IsSorted(objective) || !closeTo(slices.Max(objective)/likelihood, 1, 1e-6) {
		t.Errorf("the objective falls, or ends at %v and not %v", slices.Max(objective), likelihood)
	}
	if r := stat.Correlation(gaps, m.Uncertainty().Col("axis 1").Float(), nil); !(r > 0.3) {
		t.Errorf("missing cells and uncertainty have a correlation of %v", r)
	}
}

func TestMultinomialPCARecoversPlantedComponents(t *testing.T) {
	source := rand.NewPCG(1, 2)
	flat := func(n int, alpha float64) *distmv.Dirichlet {
		return distmv.NewDirichlet(slices.Repeat([]float64{alpha}, n), source)
	}
	components, counts := mat.NewDense(3, 40, nil), mat.NewDense(300, 40, nil)
	for l := range 3 {
		flat(40, 0.2).Rand(components.RawRowView(l))
	}
	for r := range 300 {
		var chances mat.VecDense
		chances.MulVec(components.T(), mat.NewVecDense(3, flat(3, 0.5).Rand(nil)))
		for draw, n := distuv.NewCategorical(chances.RawVector().Data, source), 0; n < 100; n++ {
			counts.RawRowView(r)[int(draw.Rand())]++
		}
	}
	m := sure(MultinomialPCA{Rank: 3}.Fit(t.Context(), counts))
	mixtures, found, _ := m.Factors()
	for l := range 3 {
		nearest := 2.0
		for k := range 3 {
			nearest = min(nearest, floats.Distance(components.RawRowView(l), mat.Col(nil, k, found), 1))
		}
		if !(nearest < 0.1) {
			t.Errorf("planted component %d is %v from the nearest that was found", l, nearest)
		}
	}
	sizes := m.Axes().Col("size").Float()
	if !slices.IsSorted(m.history.Objective) || !closeTo(mat.Sum(mixtures), 300, 1e-3) || sizes[0] < sizes[1] || sizes[1] < sizes[2] ||
		!closeTo(mat.Sum(sure(m.Reconstruct("7"))), 100, 1e-3) {
		t.Errorf("the bound falls, the shares do not add up, or the sizes %v are out of order", sizes)
	}
}

func TestComponentsAreInCanonicalForm(t *testing.T) {
	data := plantBinary(5, 120, 40, 0.1).binary()
	for name, fit := range componentFits(3, 0.1) {
		m := sure(fit(t.Context(), data))
		u, v, bias := m.Factors()
		var scores, rowGram, columnGram mat.Dense
		scores.Mul(u, v.T())
		scores.Apply(func(_, c int, x float64) float64 { return x + bias[c] }, &scores)
		if !floats.EqualApprox(scores.RawMatrix().Data, componentScores(m), 1e-4) {
			t.Errorf("%s: the factors do not give the scores", name)
		}
		if sum := floats.Sum(m.Explain("3", "4").Col("contribution").Float()); !closeTo(sum, scores.At(2, 3), 1e-4) {
			t.Errorf("%s: the reasons add up to %v, and the score is %v", name, sum, scores.At(2, 3))
		}
		if m.core.Mixture {
			continue
		}
		rowGram.Mul(u.T(), u)
		columnGram.Mul(v.T(), v)
		sizes, analysis := m.Axes().Col("size").Float(), m.Uncertainty().Err == nil
		for l := range 3 {
			loadings, next := mat.Col(nil, l, v), (l+1)%3
			orthogonal := func(g *mat.Dense) bool { return math.Abs(g.At(l, next)) <= 1e-4*g.At(0, 0) }
			if !orthogonal(&columnGram) || slices.Max(loadings) < -slices.Min(loadings)*0.999 || l < 2 && sizes[l] < sizes[next] {
				t.Errorf("%s: axis %d is not orthogonal, positive and in order", name, l+1)
			}
			if !analysis && (!orthogonal(&rowGram) || !closeTo(columnGram.At(l, l), 1, 1e-5) || !closeTo(mat.Sum(u.ColView(l))/120, 0, 1e-3)) {
				t.Errorf("%s: axis %d has coordinates that are not centred and orthogonal, or loadings not of unit length", name, l+1)
			}
		}
		if by := m.DevianceByAxes(t.Context()).Col("explained").Float(); !(0 < by[0] && by[0] < by[1] && by[1] < by[2]+1e-3 && by[2] < 1) {
			t.Errorf("%s: the first axes explain %v", name, by)
		}
	}
}

func TestComponentsProjectFoldInAndSave(t *testing.T) {
	ctx, planted := t.Context(), plantBinary(6, 150, 120, 0.1)
	data := planted.binary()
	complete := sure(data.SelectRows("1", "2"))
	complete.missing = sparse.Blank(2, 120)
	complete.users = sure(NewBinary([]string{"new", "newer"}, []string{"x"}, nil, nil)).users
	for name, fit := range componentFits(2, 0) {
		m := sure(fit(ctx, data))
		again := sure(m.Project(ctx, planted.x))
		if r := stat.Correlation(componentScores(again), componentScores(m), nil); !(r > 0.999) {
			t.Errorf("%s: the training rows, projected, have a correlation of %v with their fit", name, r)
		}
		// As events, the same rows lack the columns in which they have no one.
		folded, projected := sure(m.FoldIn(ctx, complete.Ratings())), sure(m.Project(ctx, complete))
		for _, other := range []*ComponentModel{folded, sure(m.Project(ctx, complete.Ratings().Binary()))} {
			if !slices.Equal(other.Score("new", data.Columns()), projected.Score("new", data.Columns())) {
				t.Errorf("%s: one row is placed in two ways", name)
			}
		}
		if !slices.Equal(folded.Score("9", data.Columns()), m.Score("9", data.Columns())) || folded.Impute().Nrow() != data.Missing() {
			t.Errorf("%s: FoldIn changed the other rows", name)
		}
		path := filepath.Join(t.TempDir(), "model")
		sure(0, Save(path, folded))
		loaded := sure(Load(path)).(*ComponentModel)
		if loaded.String() != folded.String() || !slices.Equal(componentScores(sure(loaded.Project(ctx, planted.x))), componentScores(again)) ||
			loaded.Loadings().String() != folded.Loadings().String() || loaded.Impute().String() != folded.Impute().String() {
			t.Errorf("%s: the loaded model differs", name)
		}
	}
}

func TestImputeBeatsTheColumnMeans(t *testing.T) {
	planted := plantBinary(7, 200, 80, 0.2)
	data := planted.binary()
	imputed := sure(LogisticPCA{Rank: 2, Penalty: 1}.Fit(t.Context(), data)).Impute()
	rows, columns := sure(imputed.Col("user").Int()), sure(imputed.Col("item").Int())
	off, meansOff, moments := 0.0, 0.0, sure(asMatrix(data)).cells.ColumnMoments()
	for k, expected := range imputed.Col("expected").Float() {
		r, c := rows[k]-1, columns[k]-1
		chance := 1 / (1 + math.Exp(-planted.theta.At(r, c)))
		off, meansOff = off+math.Abs(expected-chance), meansOff+math.Abs(moments[c].Mean-chance)
		if !math.IsNaN(data.At(r, c)) {
			t.Fatalf("cell (%d, %d) is not missing", r, c)
		}
	}
	if len(rows) != data.Missing() || !(off < 0.4*meansOff) {
		t.Errorf("%d cells are off by %v in all, and the columns' means by %v", len(rows), off, meansOff)
	}
}

func TestComponentsStayFiniteOnAwkwardTables(t *testing.T) {
	nan := math.NaN()
	gaps := plantBinary(8, 30, 12, 0.2).x
	gaps.SetRow(0, make([]float64, 12))
	gaps.SetRow(1, slices.Repeat([]float64{nan}, 12))
	for c, value := range []float64{0, 1, nan} {
		gaps.SetCol(c, slices.Repeat([]float64{value}, 30))
	}
	separable := mat.NewDense(20, 10, nil)
	separable.Apply(func(r, c int, _ float64) float64 { return float64((r + c) % 2) }, separable)
	for table, x := range map[string]mat.Matrix{
		"empty rows and columns": gaps, "separable": separable, "all zeros": mat.NewDense(4, 5, nil),
		"all missing": mat.NewDense(2, 2, []float64{nan, nan, nan, nan}), "one cell": mat.NewDense(1, 1, []float64{1}),
		"one row": mat.NewDense(1, 3, []float64{1, 0, 1}), "one column": mat.NewDense(3, 1, []float64{1, 0, 1}),
		"identity": mat.NewDiagDense(6, slices.Repeat([]float64{1}, 6)),
	} {
		data := sure(BinaryFromMatrix(x, nil, nil))
		fits := componentFits(0, 0)
		for name, fit := range componentFits(min(min(data.Dims()), components.DefaultRank), 0.1) {
			fits[name+", as told"] = fit
		}
		if data.Missing() > 0 {
			delete(fits, "multinomial") // it refuses
		}
		for name, fit := range fits {
			m, err := fit(t.Context(), data)
			if err != nil {
				t.Errorf("%s, %s: %v", table, name, err)
				continue
			}
			u, v, bias := m.Factors()
			values := slices.Concat(u.RawMatrix().Data, v.RawMatrix().Data, bias, sure(m.Reconstruct()).RawMatrix().Data, m.Axes().Col("share").Float(),
				componentScores(sure(m.Project(t.Context(), x))), []float64{m.DevianceExplained(), m.LogLikelihood()})
			if slices.ContainsFunc(values, scoring.NotFinite) {
				t.Errorf("%s, %s: not finite", table, name)
			}
			if strings.HasPrefix(name, "logistic") && (!slices.IsSorted(m.history.Objective) || floats.Norm(componentScores(m), math.Inf(1)) > 50) {
				t.Errorf("%s: the objective falls, or the log-odds run away: %v", table, m)
			}
		}
	}
}

func TestComponentsTakeCellsOfAnySize(t *testing.T) {
	for _, unit := range []float64{1e-9, 1, 1e9} {
		x := plantNormal(9, 40, 10, 0.1).x
		x.Apply(func(_, c int, cell float64) float64 { return math.Abs(cell+50*float64(c%2)) * unit }, x)
		for _, m := range []*ComponentModel{
			sure(PCA{Rank: 4}.Fit(t.Context(), x)), sure(GeneralizedPCA{Rank: 4, Penalty: 1e-4 * unit}.Fit(t.Context(), x)), sure(NormalFA{Rank: 4}.Fit(t.Context(), x)),
			sure(GeneralizedPCA{Rank: 4, Family: Poisson, Penalty: 0.1}.Fit(t.Context(), x)), sure(MultinomialPCA{Rank: 4}.Fit(t.Context(), x)),
		} {
			if slices.ContainsFunc(componentScores(m), scoring.NotFinite) || (m.core.Family == gpca.Gaussian || unit >= 1) && !(m.DevianceExplained() > 0.5) {
				t.Errorf("cells of about %v: %v", unit, m)
			}
		}
		for _, family := range []Family{Gaussian, Poisson} {
			m := sure(GeneralizedPCA{Family: family}.Fit(t.Context(), x))
			if err := Save(filepath.Join(t.TempDir(), "model"), m); err != nil || !finite(componentScores(m)) {
				t.Errorf("cells of about %v: %v, %v", unit, m, err)
			}
		}
	}
}

// The oracle is gonum's PCA in float64. The smallest axis is a ten-thousandth of the largest.
func TestPCAOfColumnsInVeryDifferentUnits(t *testing.T) {
	for _, offset := range []float64{0, 1e6} {
		x := plantNormal(11, 200, 6, 0).x
		x.Apply(func(_, c int, cell float64) float64 { return offset + cell*[]float64{3e4, 1e4, 200, 30, 5, 2}[c] }, x)
		var oracle stat.PC
		oracle.PrincipalComponents(x, nil)
		want := oracle.VarsTo(nil)
		for l, size := range sure(PCA{}.Fit(t.Context(), x)).Axes().Col("size").Float() {
			if !closeTo(size/want[l], 1, 1e-3) {
				t.Errorf("offset %v: axis %d has a variance of %v, want %v", offset, l+1, size, want[l])
			}
		}
	}
}

// A penalty has a closed form for a complete Gaussian table, and the alternating solver must find the same.
func TestPenalisedPCAEqualsThePenalisedGaussianFamily(t *testing.T) {
	x := plantNormal(12, 80, 30, 0).x
	linear := sure(PCA{Rank: 3, Penalty: 20}.Fit(t.Context(), x))
	general := sure(GeneralizedPCA{Rank: 3, Penalty: 20, Tolerance: 1e-9}.Fit(t.Context(), x))
	for _, other := range []*ComponentModel{general, sure(linear.Project(t.Context(), x))} {
		if !floats.EqualApprox(componentScores(other), componentScores(linear), 0.01) || !closeTo(other.DevianceExplained(), linear.DevianceExplained(), 1e-4) {
			t.Errorf("%v\ndiffers from\n%v", other, linear)
		}
	}
}

func TestComponentsRefuseBadInput(t *testing.T) {
	ctx, data := t.Context(), plantBinary(1, 9, 5, 0).binary()
	odd := mat.NewDense(1, 2, []float64{1, -2})
	wantErrorWith(t, errorOf(LogisticPCA{Rank: 6}.Fit(ctx, data)), "LogisticPCA.Rank is 6", "room for 5")
	wantErrorWith(t, errorOf(LogisticPCA{Penalty: -1}.Fit(ctx, data)), "LogisticPCA.Penalty")
	wantErrorWith(t, errorOf(LogisticPCA{Published: true, Penalty: 1}.Fit(ctx, data)), "no Penalty")
	wantErrorWith(t, errorOf(LogisticPCA{}.Fit(ctx, nil)), "no cells")
	wantErrorWith(t, errorOf(GeneralizedPCA{Family: "Gamma"}.Fit(ctx, data)), "Family")
	wantErrorWith(t, errorOf(GeneralizedPCA{Family: Bernoulli}.Fit(ctx, odd)), "holds -2")
	wantErrorWith(t, errorOf(MultinomialPCA{}.Fit(ctx, odd)), "negative")
	wantErrorWith(t, errorOf(PCA{}.Fit(ctx, mat.NewDense(1, 1, []float64{math.Inf(1)}))), "+Inf")
	m := sure(LogisticPCA{}.Fit(ctx, data))
	wantErrorWith(t, errorOf(m.Project(ctx, odd)), "has 2 columns")
	wantErrorWith(t, errorOf(m.Project(ctx, sure(LabelMatrix(odd, nil, []string{"p", "q"})))), "none of the columns")
	wantErrorWith(t, errorOf(m.Reconstruct("nobody")), `"nobody"`, "Project")
	wantErrorWith(t, m.Uncertainty().Err, "LogitFA")
	wantErrorWith(t, errorOf(MultinomialPCA{}.Fit(ctx, plantBinary(1, 9, 5, 0.3).binary())), "missing cell", "LogisticPCA", "Poisson")
	cancelled, cancel := context.WithCancel(ctx)
	cancel()
	for _, fit := range componentFits(2, 0) {
		wantErrorWith(t, errorOf(fit(cancelled, data)), "canceled")
	}
}

func TestComponentsDoNotDependOnThreads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	data := plantBinary(10, 300, 20, 0.1).binary()
	for name, fit := range componentFits(3, 0) {
		runtime.GOMAXPROCS(1)
		one := sure(fit(t.Context(), data))
		runtime.GOMAXPROCS(8)
		if eight := sure(fit(t.Context(), data)); !slices.Equal(componentScores(one), componentScores(eight)) {
			t.Errorf("%s differs", name)
		}
	}
}

// All that is ever allocated bounds the peak. A table of columns × columns would take 67 GB.
func TestLogisticPCAOfAVeryWideTableFitsIn500MB(t *testing.T) {
	const rows, columns = 105, 91802
	random := rand.New(rand.NewPCG(1, 1))
	var ones []Cell
	for c := range columns {
		for r := range rows {
			if random.Float64() < []float64{0.16, 0.04}[(r+c)%2] {
				ones = append(ones, Cell{r, c})
			}
		}
	}
	data := sure(NewBinary(labelsOrNumbers(nil, rows), labelsOrNumbers(nil, columns), ones, nil))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	m := sure(LogisticPCA{Steps: 3, Penalty: 0.1}.Fit(t.Context(), data))
	runtime.ReadMemStats(&after)
	used := (after.TotalAlloc - before.TotalAlloc) / 1e6
	t.Logf("allocated %d MB", used)
	if used > 450 || !(m.DevianceExplained() > 0.05) {
		t.Errorf("allocated %d MB for %v", used, m)
	}
}
