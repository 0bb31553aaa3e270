package datasets

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"time"

	"github.com/prefbook/prefbook/recsys"
	"github.com/prefbook/prefbook/recsys/internal/output/settings"
)

// League generates synthetic games between random items, from Davidson's model. Strengths are standard
// normal. Items are named "item 1", "item 2" and so on.
type League struct {
	Items, Games int
	Voters       int     // default none
	Classes      int     `max:"100"` // of voters; a class's strengths differ from the common ones by as much again
	Ties         float64 // Davidson's ν
	Advantage    float64 `max:"100"`  // of the first side, in log-odds
	Years        int     `max:"1000"` // the games are spread over so many, to the end of 2025; default no dates
	Drift        float64 `max:"10"`   // the deviation of a strength's change in a year
	Seed         int64
}

// leagues stand in for the sets of games.
var leagues = map[string]League{
	"football": {Items: 60, Games: 20_000, Ties: 0.7, Advantage: 0.6, Years: 40, Drift: 0.2},
	"llmfao":   {Items: 30, Games: 9_000, Voters: 120, Classes: 2, Ties: 1.4, Advantage: 0.15},
}

// LoadPairsOrSynthetic is LoadPairs, but gives a League, labelled as synthetic, if the real set cannot be had.
func LoadPairsOrSynthetic(ctx context.Context, name string) (*PairSet, error) {
	set, why := LoadPairs(ctx, name)
	if !errors.Is(why, ErrUnavailable) || ctx.Err() != nil {
		return set, why
	}
	set, err := leagues[gameSets[gameSet(name)].name].Generate(ctx)
	if err != nil {
		return nil, err
	}
	set.Note = why.Error()
	return set, nil
}

// Generate plays the games. The same settings give the same games.
func (l League) Generate(ctx context.Context) (*PairSet, error) {
	if err := l.check(); err != nil {
		return nil, err
	}
	pairs, err := piped(func(w io.Writer) error { return l.WriteCSV(ctx, w) }, func(r io.Reader) (*recsys.Pairs, error) {
		return recsys.Source{Reader: r}.Pairs(recsys.PairColumns{})
	})
	if err != nil {
		return nil, err
	}
	return &PairSet{Origin: Origin{Name: "synthetic", Synthetic: true}, Pairs: pairs.Labelled("synthetic")}, nil
}

func (l League) check() error {
	const mostStrengths = 1e8
	if l.Items < 2 || l.Games < 1 || float64(l.Items)*float64(max(l.Classes, 1)) > mostStrengths {
		return fmt.Errorf("a League needs at least 1 game, and from 2 to %g items over all its classes", mostStrengths)
	}
	return settings.Check(l)
}

// WriteCSV writes the games as an arena would: "model_a", "model_b" and "winner", with any "voter" and "date".
func (l League) WriteCSV(ctx context.Context, w io.Writer) error {
	if err := l.check(); err != nil {
		return err
	}
	random := rand.New(rand.NewPCG(uint64(l.Seed), 0))
	normals := func() []float64 {
		values := make([]float64, l.Items)
		for i := range values {
			values[i] = random.NormFloat64()
		}
		return values
	}
	strengths := normals()
	var tastes [][]float64
	for l.Classes > 1 && len(tastes) < l.Classes {
		tastes = append(tastes, normals())
	}
	out := bufio.NewWriter(w) // it keeps the first error for Flush
	fmt.Fprintln(out, l.header())
	year := l.date(0).Year()
	for game := 0; game < l.Games && ctx.Err() == nil; game++ {
		date := l.date(game)
		for ; year < date.Year(); year++ {
			for i, change := range normals() {
				strengths[i] += l.Drift * change
			}
		}
		a := random.IntN(l.Items)
		b := (a + 1 + random.IntN(l.Items-1)) % l.Items
		voter := random.IntN(max(l.Voters, 1))
		lead := strengths[a] - strengths[b] + l.Advantage
		if tastes != nil {
			lead += tastes[voter%l.Classes][a] - tastes[voter%l.Classes][b]
		}
		fmt.Fprintf(out, "item %d,item %d,%s", a+1, b+1, l.winner(lead, random))
		if l.Voters > 0 {
			fmt.Fprintf(out, ",%d", voter+1)
		}
		if l.Years > 0 {
			fmt.Fprint(out, ",", date.Format(time.DateOnly))
		}
		fmt.Fprintln(out)
	}
	return errors.Join(out.Flush(), ctx.Err())
}

func (l League) header() string {
	header := "model_a,model_b,winner"
	if l.Voters > 0 {
		header += ",voter"
	}
	if l.Years > 0 {
		header += ",date"
	}
	return header
}

func (l League) date(game int) time.Time {
	const daysInYear = 365.25
	first := time.Date(2026-l.Years, 1, 1, 0, 0, 0, 0, time.UTC)
	return first.AddDate(0, 0, int(daysInYear*float64(l.Years)*float64(game)/float64(l.Games)))
}

func (l League) winner(lead float64, random *rand.Rand) string {
	win, loss := math.Exp(lead/2), math.Exp(-lead/2)
	switch x := random.Float64() * (win + l.Ties + loss); {
	case x < win:
		return "model_a"
	case x < win+loss:
		return "model_b"
	}
	return "tie"
}
