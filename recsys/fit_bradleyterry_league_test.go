package recsys

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/go-gota/gota/dataframe"

	"github.com/prefbook/prefbook/recsys/internal/data/games"
	"github.com/prefbook/prefbook/recsys/internal/input/build"
)

// league plants synthetic games between random items, which are named by their numbers.
type league struct {
	classes       [][]float64 // the strengths; voter v is of class v mod their number
	voters, games int         // games for each voter; one voter is none
	taste         float64     // the deviation of a voter's own strengths from their class's
	nu, advantage float64
	effect        float64 // of the feature "length", if not 0
}

// evenly spaces n strengths about 0, the best first.
func evenly(n int, gap float64) []float64 {
	strengths := make([]float64, n)
	for i := range strengths {
		strengths[i] = gap * (float64(n-1)/2 - float64(i))
	}
	return strengths
}

func normalStrengths(random *rand.Rand, classes, items int, deviation float64) [][]float64 {
	strengths := make([][]float64, classes)
	for z := range strengths {
		for range items {
			strengths[z] = append(strengths[z], deviation*random.NormFloat64())
		}
	}
	return strengths
}

// plantedChances is Davidson's model as it is printed.
func plantedChances(lead, nu float64) Chances {
	total := math.Exp(lead/2) + nu + math.Exp(-lead/2)
	return Chances{Win: math.Exp(lead/2) / total, Tie: nu / total, Loss: math.Exp(-lead/2) / total}
}

func builtPairs(builder *build.PairsBuilder) *Pairs {
	pairs, err := builder.Build()
	return sure(newPairs(pairs, nil, err)).Labelled("synthetic")
}

func addGame(builder *build.PairsBuilder, game build.Game) { sure(0, builder.Add(&game)) }

func (l league) play(random *rand.Rand) *Pairs {
	var features []string
	if l.effect != 0 {
		features = []string{"length"}
	}
	builder := build.NewPairsBuilder("the league", false, features)
	for v := range l.voters {
		own := slices.Clone(l.classes[v%len(l.classes)])
		for i := 0; i < len(own) && l.taste > 0; i++ {
			own[i] += l.taste * random.NormFloat64()
		}
		for range l.games {
			a := random.IntN(len(own))
			b := (a + 1 + random.IntN(len(own)-1)) % len(own)
			game := build.Game{Voter: build.Everyone, A: strconv.Itoa(a), B: strconv.Itoa(b), Weight: 1}
			if l.voters > 1 {
				game.Voter = strconv.Itoa(v)
			}
			lead := own[a] - own[b]
			if l.advantage != 0 && random.IntN(4) > 0 {
				game.Advantage = true
				lead += l.advantage
			}
			if l.effect != 0 {
				game.Features = []float64{300 * random.NormFloat64()}
				lead += l.effect * game.Features[0]
			}
			c := plantedChances(lead, l.nu)
			if x := random.Float64(); x < c.Win {
				game.Result = games.AWins
			} else if x >= c.Win+c.Tie {
				game.Result = games.BWins
			}
			addGame(builder, game)
		}
	}
	return builtPairs(builder)
}

// expected is the games of endlessly many voters of the first class, by quadrature over their tastes.
func (l league) expected() *Pairs {
	builder := build.NewPairsBuilder("the league", false, nil)
	strengths := l.classes[0]
	for a := range strengths {
		for b := range a {
			for z := -5.0; z <= 5; z += 0.5 {
				c := plantedChances(strengths[a]-strengths[b]+math.Sqrt2*l.taste*z, l.nu)
				for result, chance := range map[games.Result]float64{games.AWins: c.Win, games.Tie: c.Tie, games.BWins: c.Loss} {
					if weight := 1e4 * chance * math.Exp(-z*z/2); weight > 1e-6 {
						addGame(builder, build.Game{Voter: build.Everyone, A: strconv.Itoa(a), B: strconv.Itoa(b), Result: result, Weight: weight})
					}
				}
			}
		}
	}
	return builtPairs(builder)
}

// plantedRankings sorts log-strengths plus Gumbel noise, which draws from a Plackett–Luce model.
func plantedRankings(random *rand.Rand, classes [][]float64, voters, length int) *Rankings {
	lists := make([][]string, voters)
	for v := range lists {
		utility := slices.Clone(classes[v%len(classes)])
		for i := range utility {
			utility[i] -= math.Log(random.ExpFloat64())
		}
		shown := random.Perm(len(utility))[:length]
		slices.SortFunc(shown, func(a, b int) int { return cmp.Compare(utility[b], utility[a]) })
		for _, i := range shown {
			lists[v] = append(lists[v], strconv.Itoa(i))
		}
	}
	return sure(NewRankings(lists, nil)).Labelled("synthetic")
}

// byName reads one column of a frame by the text in another.
func byName(df dataframe.DataFrame, key, value string) map[string]float64 {
	values := map[string]float64{}
	for row, x := range df.Col(value).Float() {
		values[df.Elem(row, slices.Index(df.Names(), key)).String()] = x
	}
	return values
}

// gamesToSave has ties, sides and a feature: each of a user's items meets their next.
func gamesToSave(r *Ratings) *Pairs {
	builder := build.NewPairsBuilder("the ratings", true, []string{"place"})
	for _, user := range r.Users() {
		items, values := r.Of(user)
		for k, next := range items[1:] {
			result := games.Result(cmp.Compare(values[k], values[k+1]))
			addGame(builder, build.Game{Voter: user, A: items[k], B: next, Result: result, Advantage: k > 0, Weight: 1, Time: int64(k) * games.Day, Features: []float64{float64(k)}})
		}
	}
	return builtPairs(builder)
}
