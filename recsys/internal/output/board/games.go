package board

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prefbook/prefbook/recsys/internal/output/gota"

	"github.com/dustin/go-humanize"
	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/prefbook/prefbook/recsys/internal/data/games"
	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

// Games are games with their ids.
type Games struct {
	*games.Games
	Voters, Names *ids.Index
}

// Game is game k, or the same from its other side.
func (g Games) Game(k int, swapped bool) Game {
	a, b := g.Sides(k)
	sign := 1.0
	if swapped {
		a, b, sign = b, a, -1
	}
	game := Game{Advantage: g.Advantage[k], Voter: g.Voters.Name(int(g.Voter[k]))}
	if g.Teams == nil {
		game.First, game.Second = g.Names.Name(int(a[0])), g.Names.Name(int(b[0]))
	} else {
		game.FirstTeam, game.SecondTeam = g.Names.NamesAt(a), g.Names.NamesAt(b)
	}
	if g.Context != nil {
		game.Context = g.contextName(g.Context[k])
	}
	if g.Time != nil {
		game.Time = time.Unix(g.Time[k], 0).UTC()
	}
	if len(g.Features) > 0 {
		game.Features = map[string]float64{}
	}
	for f, name := range g.FeatureNames {
		game.Features[name] = sign * g.Features[f][k]
	}
	return game
}

func (g Games) contextName(c int32) string {
	if c == ids.Unknown {
		return ""
	}
	return g.ContextNames[c]
}

// hasSides reports whether winners and losers would not say all that the games do.
func (g Games) hasSides() bool {
	return g.HasAdvantage() || g.HasTies() || slices.Contains(g.Result, games.BWins)
}

// Bare reports whether the games say no more than which item beat which.
func (g Games) Bare() bool {
	return !g.hasSides() && g.Time == nil && g.Teams == nil && g.Context == nil && len(g.Features) == 0
}

// sideNames writes a team as a JSON list.
func (g Games) sideNames(sides []int32) []string {
	if g.Teams == nil {
		return g.Names.NamesAt(sides)
	}
	names := make([]string, len(sides))
	for k, side := range sides {
		var list strings.Builder
		encoder := json.NewEncoder(&list)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(g.Names.NamesAt(g.Teams.Columns(int(side)))) // any text can be encoded
		names[k] = strings.TrimSpace(list.String())
	}
	return names
}

var resultWords = map[games.Result]string{games.AWins: "first", games.BWins: "second", games.Tie: "tie"}

// Frame lists the first n games.
func (g Games) Frame(n int, withVoters bool) dataframe.DataFrame {
	var columns []series.Series
	if withVoters {
		columns = append(columns, gota.Text("user", g.Voters.NamesAt(g.Voter[:n])))
	}
	first, second := g.sideNames(g.A[:n]), g.sideNames(g.B[:n])
	if g.hasSides() {
		columns = append(columns, gota.Text("first", first), gota.Text("second", second),
			gota.Of("result", g.Result[:n], func(result games.Result) string { return resultWords[result] }),
			gota.Of("neutral", g.Advantage[:n], func(advantage bool) bool { return !advantage }))
	} else {
		columns = append(columns, gota.Text("winner", first), gota.Text("loser", second))
	}
	columns = append(columns, gota.Floats("count", g.Weight[:n]))
	if g.Time != nil {
		columns = append(columns, gota.Of("timestamp", g.Time[:n], func(seconds int64) int { return int(seconds) }))
	}
	if g.Context != nil {
		columns = append(columns, gota.Of("context", g.Context[:n], g.contextName))
	}
	for f, name := range g.FeatureNames {
		columns = append(columns, gota.Floats(name, g.Features[f][:n]))
	}
	return dataframe.New(columns...)
}

// Amount writes a total of counts.
func Amount(weight float64) string { return humanize.Commaf(math.Round(100*weight) / 100) }

// Facts summarises the results, the teams and the contexts.
func (g Games) Facts() (facts []show.Fact) {
	add := func(label, value string) { facts = append(facts, show.Fact{Label: label, Value: value}) }
	var results [3]float64 // by 1 + the result
	neutral := 0.0
	wins := make([]bool, g.Items)
	for k, weight := range g.Weight {
		results[1+g.Result[k]] += weight
		if !g.Advantage[k] {
			neutral += weight
		}
		for _, i := range g.Winners(k) {
			wins[i] = true
		}
	}
	if g.hasSides() {
		add("first side wins", Amount(results[1+games.AWins]))
		add("second side wins", Amount(results[1+games.BWins]))
		add("ties", Amount(results[1+games.Tie]))
		if neutral > 0 {
			add("on neutral ground", Amount(neutral))
		}
	}
	if g.Teams != nil {
		add("teams", show.Count(g.Teams.Rows()))
		add("players in a team", Lengths(*g.Teams))
	}
	if g.Context != nil {
		add("contexts", show.Count(len(g.ContextNames)))
	}
	if never := len(slices.DeleteFunc(wins, func(won bool) bool { return won })); never > 0 {
		add("items that never win", show.Count(never))
	}
	return facts
}

// Lengths gives the range of the rows' lengths, as "3" or "2 to 5".
func Lengths(rows sparse.Pattern) string {
	shortest, longest := rows.Cols, 0
	for r := range rows.Rows() {
		shortest = min(shortest, rows.Count(r))
		longest = max(longest, rows.Count(r))
	}
	if shortest == longest {
		return strconv.Itoa(longest)
	}
	return fmt.Sprintf("%d to %d", shortest, longest)
}
