package eval

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/metrics"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/numerics/parallel"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// Cells are some cells of a binary table. Only the scores of the ones are held; the zeros, which may be
// most of a huge table, stream past.
type Cells struct {
	Rows, Columns *ids.Index
	Ones          sparse.Pattern

	// The zeros are a row's candidates, less its ones and its missing cells.
	Candidates, Missing func(row int) []int32
}

// lister appends the columns of some of a row's cells.
type lister func(to []int32, row int) []int32

// appendExcept appends the columns that are in neither a nor b. All are ascending, and columns holds a and b.
func appendExcept(to, columns, a, b []int32) []int32 {
	for _, c := range columns {
		switch {
		case len(a) > 0 && a[0] == c:
			a = a[1:]
		case len(b) > 0 && b[0] == c:
			b = b[1:]
		default:
			to = append(to, c)
		}
	}
	return to
}

// Measure returns the ROC curve and the total log-loss. logOdds reads the model's scores; if it is nil,
// or the model has no engine, the loss is NaN.
func (cells Cells) Measure(ctx context.Context, model scoring.Model, logOdds func(score float64) float64) (metrics.Curve, float64, error) {
	s := cellScorer{model, logOdds, cells}
	positives := make([]float64, cells.Ones.Len())
	appendOnes := func(to []int32, r int) []int32 { return append(to, cells.Ones.Columns(r)...) }
	keep := func(r int, scores []float64) { copy(positives[cells.Ones.Start[r]:], scores) }
	onesLoss, err := s.pass(ctx, 1, appendOnes, func() receiver { return keep })
	if err != nil {
		return nil, 0, err
	}

	index := metrics.NewIndex(positives)
	var (
		tallies []metrics.Tally
		lock    sync.Mutex
	)
	newCounter := func() receiver {
		tally := index.NewTally()
		lock.Lock()
		defer lock.Unlock()
		tallies = append(tallies, tally)
		return func(_ int, scores []float64) {
			for _, score := range scores {
				index.Count(tally, score)
			}
		}
	}
	appendZeros := func(to []int32, r int) []int32 {
		return appendExcept(to, cells.Candidates(r), cells.Ones.Columns(r), cells.Missing(r))
	}
	zerosLoss, err := s.pass(ctx, 0, appendZeros, newCounter)
	if err != nil {
		return nil, 0, err
	}
	return index.Curve(tallies...), onesLoss + zerosLoss, nil
}

type cellScorer struct {
	model   scoring.Model
	logOdds func(score float64) float64
	Cells
}

// receiver takes the scores of some of a row's cells. Each thread has its own.
type receiver func(row int, scores []float64)

const cellsPerBlock = 1 << 15

// pass scores the listed cells, all of which hold the given value, and returns their total log-loss.
func (s cellScorer) pass(ctx context.Context, value float32, list lister, newReceiver func() receiver) (float64, error) {
	if s.model.Engine == nil {
		return math.NaN(), s.passByName(ctx, list, newReceiver())
	}
	rows := s.model.Users.FindAll(s.Rows.Names())
	columns := s.model.Items.FindAll(s.Columns.Names())
	type scratch struct {
		receive receiver
		cells   []int32
		scores  []float64
	}
	newScratch := func() scratch {
		return scratch{newReceiver(), make([]int32, len(columns)), make([]float64, len(columns))}
	}
	return parallel.Sum(ctx, parallel.Even(len(rows), 1+cellsPerBlock/len(columns)), newScratch, func(t scratch, lo, hi int) (loss float64) {
		for r := lo; r < hi; r++ {
			cells := list(t.cells[:0], r)
			for k, c := range cells {
				cells[k] = columns[c]
			}
			scores := t.scores[:len(cells)]
			s.model.Engine.Score(int(rows[r]), cells, scores)
			t.receive(r, scores)
			loss += s.logLoss(scores, value)
		}
		return loss
	})
}

// passByName is for someone else's model, which is called from this goroutine alone.
func (s cellScorer) passByName(ctx context.Context, list lister, receive receiver) error {
	for r, label := range s.Rows.Names() {
		scores, err := s.model.Ask(ctx, label, s.Columns.NamesAt(list(nil, r)))
		if err != nil {
			return err
		}
		receive(r, scores)
	}
	return nil
}

func (s cellScorer) logLoss(scores []float64, value float32) (loss float64) {
	if s.logOdds == nil {
		return math.NaN()
	}
	var theta, x, w [16 * simd.Line]float32
	for run := range slices.Chunk(scores, len(theta)) {
		clear(w[:])
		for k, score := range run {
			theta[k] = float32(s.logOdds(score))
			x[k] = value
			w[k] = 1
		}
		loss += float64(simd.LogisticLoss(theta[:simd.Pad(len(run))], x[:], w[:]))
	}
	return loss
}
