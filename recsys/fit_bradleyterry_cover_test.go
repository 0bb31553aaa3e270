package recsys

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/go-gota/gota/dataframe"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/prefbook/prefbook/recsys/internal/data/games"
	"github.com/prefbook/prefbook/recsys/internal/input/build"
)

// club plants synthetic games among players with normal strengths, who are named by their numbers.
type club struct {
	players, games int
	spread         float64 // the deviation of the strengths
	reach          int     // on a ladder, opponents are within so many places of each other at the start; 0 is anywhere
	sides          [2]int  // the least and the most players of a side; default one
	days           int     // over which the games are spread; default no dates
	drift          float64 // the deviation of a strength's change in a year
	nu, advantage  float64
}

// clubStart is the day of a club's first game.
var clubStart = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

// play also gives the strengths at the end.
func (c club) play(random *rand.Rand) (*Pairs, []float64) {
	strengths := normalStrengths(random, 1, c.players, c.spread)[0]
	builder := build.NewPairsBuilder("the club", c.days > 0, nil)
	builder.Teams = true
	ladder := countFrom(0, c.players)
	slices.SortFunc(ladder, func(i, j int) int { return cmp.Compare(strengths[i], strengths[j]) })
	day := 0
	for k := range c.games {
		for ; day < k*c.days/c.games; day++ {
			for i := range strengths {
				strengths[i] += c.drift * random.NormFloat64() / math.Sqrt(365.25)
			}
		}
		game := build.Game{Voter: build.Everyone, Weight: 1, Advantage: c.advantage != 0, Time: clubStart.AddDate(0, 0, day).Unix()}
		lead := c.advantage
		var places []int
		for side, sign := range []float64{1, -1} {
			for range max(c.sides[0]+random.IntN(1+c.sides[1]-c.sides[0]), 1) {
				places = append(places, c.nextPlace(random, places))
				player := ladder[places[len(places)-1]]
				game.Teams[side] = append(game.Teams[side], strconv.Itoa(player))
				lead += sign * strengths[player]
			}
		}
		chances := plantedChances(lead, c.nu)
		if x := random.Float64(); x < chances.Win {
			game.Result = games.AWins
		} else if x >= chances.Win+chances.Tie {
			game.Result = games.BWins
		}
		addGame(builder, game)
	}
	return builtPairs(builder), strengths
}

// nextPlace picks another place on the ladder, within reach of the first that was taken.
func (c club) nextPlace(random *rand.Rand, taken []int) int {
	for {
		place := random.IntN(c.players)
		if c.reach > 0 && len(taken) > 0 {
			place = taken[0] - c.reach + random.IntN(2*c.reach+1)
		}
		if place >= 0 && place < c.players && !slices.Contains(taken, place) {
			return place
		}
	}
}

// tally counts how often the intervals of leaderboards hold the truth, centred on each one's largest group.
type tally struct{ held, squares, rows float64 }

func (t *tally) add(board dataframe.DataFrame, strengths []float64) {
	var truth []float64
	for row, group := range board.Col("group").Float() {
		if group == 1 {
			truth = append(truth, strengths[sure(strconv.Atoi(board.Elem(row, 1).String()))])
		}
	}
	floats.AddConst(-stat.Mean(truth, nil), truth)
	found, low, high := board.Col("strength").Float(), board.Col("low").Float(), board.Col("high").Float()
	for row, want := range truth {
		if low[row] <= want && want <= high[row] {
			t.held++
		}
		t.squares += (found[row] - want) * (found[row] - want)
		t.rows++
	}
}

// checkCoverage draws leaderboards, with their true strengths, until they have enough rows.
func checkCoverage(t *testing.T, name string, thoroughRows float64, draw func(random *rand.Rand) (dataframe.DataFrame, []float64)) {
	t.Helper()
	rows, slack := thoroughRows/8, 0.025
	if *allFolds {
		rows, slack = thoroughRows, 0
	}
	var sum tally
	for trial := 0; sum.rows < rows; trial++ {
		sum.add(draw(leagueRandom(trial)))
	}
	covered := sum.held / sum.rows
	t.Logf("%s: the intervals cover %.3f, and the strengths are off by %.2f", name, covered, math.Sqrt(sum.squares/sum.rows))
	if covered < 0.93-slack || covered > 0.97+slack {
		t.Errorf("%s: that is not as promised", name)
	}
}

func TestIntervalsCoverOnLaddersAndTeams(t *testing.T) {
	for name, c := range map[string]club{
		"a ladder of 200":      {players: 200, games: 8000, spread: 1.2, reach: 12},
		"a ladder of 300":      {players: 300, games: 6000, spread: 1.5, reach: 20},
		"few games each":       {players: 200, games: 750, spread: 1.2},
		"few games, wide gaps": {players: 200, games: 750, spread: 1.8},
		"a small league":       {players: 20, games: 180, spread: 0.7},
		"doubles":              {players: 60, games: 1000, spread: 1, sides: [2]int{2, 2}},
		"teams of 1 to 5":      {players: 60, games: 1000, spread: 1, sides: [2]int{1, 5}, nu: 0.5, advantage: 0.3},
		"a doubles ladder":     {players: 100, games: 3000, spread: 1, sides: [2]int{2, 2}, reach: 12},
	} {
		checkCoverage(t, name, float64(100*c.players), func(random *rand.Rand) (dataframe.DataFrame, []float64) {
			played, strengths := c.play(random)
			return sure(BradleyTerry{}.Fit(t.Context(), played)).Leaderboard(), strengths
		})
	}
}

func TestIntervalsCoverOnRaces(t *testing.T) {
	for name, c := range map[string]struct{ drivers, races, field int }{
		"a season of races":  {20, 22, 20},
		"games of 4 players": {100, 400, 4},
		"few races each":     {100, 60, 8},
	} {
		checkCoverage(t, name, float64(200*c.drivers), func(random *rand.Rand) (dataframe.DataFrame, []float64) {
			strengths := normalStrengths(random, 1, c.drivers, 1)
			races := plantedRankings(random, strengths, c.races, c.field)
			return sure(PlackettLuce{Classes: 1, Steps: 1}.Fit(t.Context(), races)).Leaderboard(), strengths[0]
		})
	}
}
