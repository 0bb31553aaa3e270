package dynamic

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/prefbook/prefbook/recsys/internal/data/games"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/tune"
	"github.com/prefbook/prefbook/recsys/internal/models/bt"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

// part is some settings that join the model together.
type part struct {
	dials    []dial
	optional bool // it stays only if its gain is real
}

// tune chooses the settings that are 0, a part of the model at a time, by the log-loss of the filter's forecasts:
// each game is predicted from those before it, so none need be hidden. name words a trial's settings.
func (d data) tune(ctx context.Context, task string, o Options, name func(Settings) string) (Settings, tune.Record, error) {
	given := o.Settings
	if o.Elo {
		k := dial{func(s *Settings) *float64 { return &s.K }, 24, 1e4}
		return d.climb(ctx, task, given, []part{{dials: []dial{k}}}, name)
	}
	usual, err := d.run(ctx, Options{})
	if err != nil {
		return given, tune.Record{}, err
	}
	// The usual pace is set by the data's own, be that of a chess server or of a yearly cup.
	span := float64(usual.Latest - usual.First())
	gap := usual.breaks.total / (2 * float64(d.first.Len())) // between a player's games
	parts := []part{{dials: []dial{{func(s *Settings) *float64 { return &s.Spread }, 0.8, 100}}}}
	if gap > 0 {
		parts = append(parts, part{dials: []dial{{func(s *Settings) *float64 { return &s.Drift }, 0.3 / math.Sqrt(min(100*gap, span)/year), 1e4}}})
	}
	if len(d.first.ContextNames) > 1 {
		parts = append(parts, part{optional: true, dials: []dial{{func(s *Settings) *float64 { return &s.ContextSpread }, 0.2, 100}}})
	}
	parts = append(parts, part{optional: true, dials: []dial{{func(s *Settings) *float64 { return &s.Experience }, 0.1, 100}}})
	if gap > 0 && !usual.IsLadder() { // forecasts between neighbours would not show that a fading skill flattens a ladder
		parts = append(parts, part{optional: true, dials: []dial{{func(s *Settings) *float64 { return &s.SkillDays }, 200 * gap / games.Day, 1e6}}})
	}
	if gap > 0 {
		parts = append(parts, part{optional: given.Form == 0, dials: []dial{
			{func(s *Settings) *float64 { return &s.Form }, 0.2, 100},
			{func(s *Settings) *float64 { return &s.FormDays }, 5 * gap / games.Day, 1e6},
		}})
	}
	return d.climb(ctx, task, given, parts, name)
}

// climb tunes each part together with those that it has kept.
func (d data) climb(ctx context.Context, task string, given Settings, parts []part, name func(Settings) string) (Settings, tune.Record, error) {
	t := tune.Start(ctx, task, len(parts))
	defer t.Finish(ctx)
	played := floats.Sum(d.first.Weight[:d.tuned()])
	best := given
	var dials []dial
	var gains tune.Gains
	for _, p := range parts {
		free := slices.DeleteFunc(p.dials, func(dial dial) bool { return *dial.of(&given) > 0 })
		if len(free) == 0 && gains != nil {
			continue
		}
		free = slices.Concat(dials, free)
		tried, blocks, err := d.optimise(t.Step(ctx, "tuning"), best, free)
		if err != nil {
			return given, tune.Record{}, err
		}
		t.Add(name(tried), -floats.Sum(blocks)/played)
		if !p.optional || tune.Gains(blocks).Beats(gains) {
			best, dials, gains = tried, free, blocks
		}
	}
	forecasts := fmt.Sprintf("its forecast of each of %s games from those before", show.Count(d.tuned()))
	t.Conclude(forecasts, "log-loss", -floats.Sum(gains)/played, "equal players", d.blindLoss(ctx)/played)
	return best, t.Record, ctx.Err()
}

// blindLoss is the total log-loss of a filter that learns only the effects.
func (d data) blindLoss(ctx context.Context) float64 {
	d.ladder = bt.Ladder{}
	return -floats.Sum(d.forecasts(ctx, Settings{}))
}
