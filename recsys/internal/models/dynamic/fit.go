package dynamic

import (
	"context"
	"errors"
	"math"

	"github.com/prefbook/prefbook/recsys/internal/data/games"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/tune"
	"github.com/prefbook/prefbook/recsys/internal/models/bt"
	"github.com/prefbook/prefbook/recsys/internal/numerics/memory"
)

// Options says which model to fit.
type Options struct {
	Settings
	Elo                     bool    // tune K, and no other setting
	Fixed                   bool    // tune nothing
	Absence                 float64 // in days, after which a player has stopped; 0 leaves that to the data
	NoAdvantage, NoFeatures bool
}

// ErrNoTimes is the error for games that cannot be put in order.
var ErrNoTimes = errors.New("the games have no times: name their column as PairColumns.Time")

// Fit tunes the settings and runs the filter. name words the settings of a trial.
func Fit(ctx context.Context, task string, g games.Games, o Options, name func(Settings) string) (m *Model, record tune.Record, err error) {
	switch {
	case g.Time == nil:
		return nil, record, ErrNoTimes
	case o.Fixed && o.K == 0 && o.Spread == 0:
		return nil, record, errors.New("with Fixed, Spread must be set")
	case o.Fixed && o.Form > 0 && o.FormDays == 0:
		return nil, record, errors.New("with Fixed, a Form needs its FormDays")
	}
	d, err := prepare(ctx, g, o)
	if err == nil && !o.Fixed {
		o.Settings, record, err = d.tune(ctx, task, o, name)
	}
	if err != nil {
		return nil, record, err
	}
	m, err = d.run(ctx, o)
	return m, record, err
}

// data is the games of a fit, ready for any settings.
type data struct {
	first  *batch
	scales []float64
	ladder bt.Ladder
}

func prepare(ctx context.Context, g games.Games, o Options) (d data, err error) {
	const perGame, perPlayer = 48, 8 * 64 // a copy and its order; a belief in each of a few filters
	g = o.chosen(g)
	bytes := float64(g.Len())*float64(perGame+8*len(g.Features)) + perPlayer*float64(g.Items) + 8*offsetBytes(g.Items, len(g.ContextNames))
	if err := memory.Check(job, bytes); err != nil {
		return d, err
	}
	d.first = &batch{Games: inOrder(g)}
	d.first.setNu(0)
	for _, feature := range g.Features {
		d.scales = append(d.scales, bt.TypicalSize(feature))
	}
	if !o.Elo {
		d.ladder, err = bt.FindLadder(ctx, &d.first.Games)
	}
	return d, err
}

const job = "following the strengths"

func offsetBytes(items, contexts int) float64 { return 16 * float64(items) * float64(contexts) }

// chosen leaves out what the model is to ignore.
func (o Options) chosen(g games.Games) games.Games {
	if o.NoAdvantage {
		g.Advantage = make([]bool, g.Len())
	}
	if o.NoFeatures {
		g.Features = nil
	}
	return g
}

// run learns all the games.
func (d data) run(ctx context.Context, o Options) (*Model, error) {
	m := (&Model{options: o, ladder: d.ladder, scales: d.scales}).blank()
	return m, m.learn(ctx, d.first, math.MaxInt64, nil)
}
