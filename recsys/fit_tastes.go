package recsys

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/go-gota/gota/dataframe"

	"github.com/prefbook/prefbook/recsys/internal/data/games"
	"github.com/prefbook/prefbook/recsys/internal/models/latent"
	"github.com/prefbook/prefbook/recsys/internal/output/board"
	"github.com/prefbook/prefbook/recsys/internal/output/gota"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

// mostClasses is how many Tastes tries by default.
const mostClasses = 32

// Tastes answers whether voters disagree, and how. Classes are numbered from 1, largest first.
type Tastes struct {
	Classes  int    // as many as held-out votes support
	Disagree bool   // more than one class is justified
	Model    Fitted // a *PLPAModel or a *PlackettLuceModel of those classes, fitted on all the data

	mixture *mixture
	classes board.Classes
	choice  latent.Choice
	noun    string
}

var errOneClass = errors.New("Classes is the most to try, and must be at least 2")

// Tastes asks whether the voters disagree. Classes is the most to try; default 32. Ties are left out.
func (s PLPA) Tastes(ctx context.Context, votes *Pairs) (*Tastes, error) {
	switch {
	case s.Published:
		return nil, errors.New("PLPA.Tastes needs priors to predict held-out votes: leave out Published")
	case s.Classes == 1:
		return nil, fmt.Errorf("PLPA.Tastes: %w", errOneClass)
	case votes.Len() > 0 && votes.users.Len() == 1:
		return nil, errors.New("PLPA.Tastes needs at least two voters: name their column as PairColumns.User")
	}
	if err := s.checkPairs(votes); err != nil {
		return nil, err
	}
	most := cmp.Or(s.Classes, mostClasses)
	s.Classes = 0
	m, choice, err := s.fitClasses(ctx, votes, most)
	if err != nil {
		return nil, err
	}
	groups := games.Connect(votes.items.Len(), nil, votes.byUser.Winner, votes.byUser.Loser)
	return newTastes(m, &m.mixture, groups, choice, "votes"), nil
}

// Tastes asks whether the voters disagree. Classes is the most to try; default 32.
func (s PlackettLuce) Tastes(ctx context.Context, rankings *Rankings) (*Tastes, error) {
	if s.Classes == 1 {
		return nil, fmt.Errorf("PlackettLuce.Tastes: %w", errOneClass)
	}
	if _, err := s.prepare(rankings); err != nil {
		return nil, err
	}
	most := cmp.Or(s.Classes, mostClasses)
	s.Classes = 0
	m, choice, err := s.fit(ctx, rankings, most)
	if err != nil {
		return nil, err
	}
	return newTastes(m, &m.mixture, rankings.lists.Groups(s.TopK), choice, "rankings"), nil
}

func newTastes(m Fitted, fit *mixture, groups games.Groups, choice latent.Choice, noun string) *Tastes {
	classes := board.Classes{Items: fit.items, Groups: groups, Voters: fit.seen.ColumnCounts()}
	for z := range fit.classes {
		classes.Strengths = append(classes.Strengths, fit.profiles.Column(z))
	}
	return &Tastes{Classes: fit.classes, Disagree: fit.classes > 1, Model: m, mixture: fit, classes: classes, choice: choice, noun: noun}
}

// DataFrame has a row for each number of "classes" that was tried: its held-out "log-loss", and its "gain"
// over the best smaller number ("against"), with the gain's 95% interval in "low" and "high", and whether
// it was "taken".
func (t *Tastes) DataFrame() dataframe.DataFrame {
	trials := t.choice.Trials
	return dataframe.New(
		gota.Of("classes", trials, func(t latent.Trial) int { return t.Classes }),
		gota.Of("log-loss", trials, func(t latent.Trial) float64 { return t.Loss }),
		gota.Of("against", trials, func(t latent.Trial) int { return max(t.Against, 1) }),
		gota.Of("gain", trials, func(t latent.Trial) float64 { return t.Gain }),
		gota.Of("low", trials, func(t latent.Trial) float64 { return t.Low }),
		gota.Of("high", trials, func(t latent.Trial) float64 { return t.High }),
		gota.Of("taken", trials, func(t latent.Trial) bool { return t.Taken }))
}

// Shares lists each "class" and its "share" of the voters.
func (t *Tastes) Shares() dataframe.DataFrame { return t.mixture.Classes() }

// Memberships lists each voter's chance of being in each class: "user", "class 1", "class 2" and so on.
func (t *Tastes) Memberships() dataframe.DataFrame { return t.mixture.Memberships() }

// Leaderboard is one class's, best first: "rank", "item", "strength" (centred log-odds) and "group". It has
// no intervals, as any that took the classes as known would be too narrow.
func (t *Tastes) Leaderboard(class int) dataframe.DataFrame {
	if class < 1 || class > t.Classes {
		return gota.Failed("Leaderboard: there is no class %d: they are numbered from 1 to %d", class, t.Classes)
	}
	return board.Leaderboard(t.classes.Standings(class-1), t.mixture.items, board.LogOdds)
}

// Disagreements lists the n pairs on which the classes differ most, among the 300 items with the most voters:
// the chance that "item" beats "against" in "class 1", "class 2" and so on, and the "gap" between the
// highest and the lowest. With one class it is empty.
func (t *Tastes) Disagreements(n int) dataframe.DataFrame {
	if n < 1 {
		return gota.Failed("Disagreements: n is %d, and must be at least 1", n)
	}
	return t.classes.Disagreements(n)
}

// HTML gives the verdict, its evidence, and what tells the classes apart.
func (t *Tastes) HTML() string { return t.card().HTML() }

// String gives the same in plain text.
func (t *Tastes) String() string { return t.card().String() }

func (t *Tastes) card() show.Card {
	const favourites, disagreements = 3, 5
	card := show.Card{
		Title:  "One class: held-out " + t.noun + " give no evidence that the voters disagree",
		Facts:  []show.Fact{{Label: "held-out " + t.noun, Value: show.Count(int(math.Round(t.choice.HeldOut)))}},
		Tables: []show.Table{Show(t.DataFrame()).grid("A number is taken if no class is empty and it gains a standard error, or about two to leave one class")},
	}
	if t.mixture.label != "" {
		card.Facts = append(card.Facts, show.Fact{Label: "data", Value: t.mixture.label})
	}
	if !t.Disagree {
		return card
	}
	card.Title = fmt.Sprintf("The voters disagree: held-out %s support %d classes", t.noun, t.Classes)
	for z, share := range t.mixture.population[:t.Classes] {
		best := t.classes.Standings(z).Ranked()[0]
		best = best[:min(favourites, len(best))]
		card.Facts = append(card.Facts, show.Fact{
			Label: fmt.Sprintf("class %d", z+1),
			Value: fmt.Sprintf("%.0f%% of the voters, led by %q", 100*share, t.mixture.items.NamesAt(best)),
		})
	}
	card.Tables = append(card.Tables, Show(t.Disagreements(disagreements)).grid("The chance that an item wins, where the classes differ most"))
	return card
}
