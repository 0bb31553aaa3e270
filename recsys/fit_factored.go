package recsys

import (
	"context"
	"fmt"
	"math"

	"github.com/go-gota/gota/dataframe"
	"gonum.org/v1/gonum/mat"

	"github.com/prefbook/prefbook/recsys/internal/models/als"
	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

// defaultRank and two biases fill two cache lines exactly.
const defaultRank = 30

// announce shows a fit's progress bar at once, since on large data the work before its first step takes seconds.
func announce(ctx context.Context, plan loop.Plan) {
	loop.Report(ctx, loop.Progress{Task: plan.Task, Total: plan.Steps, Note: "starting"})
}

// factored is what the factor models of ratings embed.
type factored struct {
	fitted
	factors *factor.Model
}

// withUsers returns the model of a fold-in, given the rows of the users that it changed.
func (m *factored) withUsers(f folding, rows factor.Table) factored {
	factors := *m.factors
	factors.Users.Data = scoring.MergeRows(f.Merged, factors.Users.Data, rows.Data, rows.Width)
	f.engine = &factors
	return factored{f.fitted, &factors}
}

// explainByRatings splits a score among the user's ratings; what they leave goes under rest.
// influences lists the rated items, and their parts before the model's scale.
func (m *factored) explainByRatings(user, item, rest string, influences func(row sparse.Matrix[float64], u, i int) ([]int32, []float64)) dataframe.DataFrame {
	return m.explain(user, item, func(u, i int) []reason {
		row := sparse.Empty[float64](m.items.Len())
		row.Append(m.train.data.ByUser.Row(u))
		score := make([]float64, 1)
		m.factors.Score(u, []int32{int32(i)}, score)
		reasons := []reason{{rest, item, score[0]}}
		rated, parts := influences(row, u, i)
		for k, j := range rated {
			position, _ := row.Find(0, j)
			reasons = append(reasons, reason{fmt.Sprintf("the user's rating of %g for", row.Val[position]), m.items.Name(int(j)), m.factors.Scale * parts[k]})
			reasons[0].contribution -= m.factors.Scale * parts[k]
		}
		return reasons
	})
}

// alternated is a factor model that als.MF or als.BradleyTerry fitted.
type alternated struct {
	factored
	problem als.MF
}

// Factors returns the users × rank and items × rank factors, whose product is the score less the
// biases. Their rows are in the order of the training ratings' Users and Items.
func (m *alternated) Factors() (users, items *mat.Dense) {
	root := math.Sqrt(m.factors.Scale * m.shrunk.ModelWeight())
	users, items = m.factors.Users.Dense(m.problem.Rank), m.factors.Items.Dense(m.problem.Rank)
	users.Scale(root, users)
	items.Scale(root, items)
	return users, items
}

func (m *alternated) persistFactors(a *store.Archive) scoring.Engine {
	m.requireRatings(a)
	m.factors = factor.Persist(a, m.factors, m.users.Len(), m.items.Len())
	a.Int("rank", &m.problem.Rank, 1, 1024)
	a.Bool("biases", &m.problem.Biases)
	a.Require(m.problem.Width() == m.factors.Users.Width, "the factors do not match the rank")
	a.Float64("penalty", &m.problem.Users.Factors)
	a.Float64("penalty growth", &m.problem.Users.Growth)
	a.Float64("bias penalty", &m.problem.Users.Bias)
	return m.factors
}
