package datasets

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/prefbook/prefbook/recsys"
	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/numerics/memory"
)

// Synthetic generates ratings of 1 to 5 stars by users who belong to planted taste classes. Each class
// loves one genre of invented films and dislikes another. Users' activity and films' popularity have
// long tails, and people tend to watch what they will like. The same settings give the same data.
type Synthetic struct {
	Users   int     // default 1,000
	Items   int     // default 1,200; one that nobody rates is left out
	Ratings int     // in all; default 100 a user, or a sixth of the table if that is less
	Classes int     // default 6
	Noise   float64 // standard deviation of a rating, in stars, before rounding; default 0.7
	Seed    int64
}

// NetflixSized has the size and skew of the Netflix Prize data. It takes 1.2 GB.
func NetflixSized() Synthetic {
	return Synthetic{Users: 480_000, Items: 17_800, Ratings: 100_000_000, Classes: 8}
}

// Generate makes the data. Users and items are numbered from "1".
func (s Synthetic) Generate(ctx context.Context) (*Dataset, error) {
	s.Users = cmp.Or(s.Users, 1000)
	s.Items = cmp.Or(s.Items, 1200)
	s.Classes = cmp.Or(s.Classes, 6)
	s.Noise = cmp.Or(s.Noise, 0.7)
	if min(s.Users, s.Items, s.Classes) < 1 || max(s.Users, s.Items) > 1e9 || s.Classes > 1024 || !(s.Noise > 0 && s.Noise <= 100) {
		return nil, fmt.Errorf("%#v: Users and Items must be from 1 to 1e9, Classes from 1 to 1024, and Noise from 0 to 100", s)
	}
	s.Ratings = cmp.Or(s.Ratings, s.Users*min(100, max(s.Items/6, 1)))
	if s.Ratings < s.Users || s.Ratings > s.Users*s.Items {
		return nil, fmt.Errorf("Synthetic.Ratings is %d: %d users and %d items allow from %[2]d to %[4]d", s.Ratings, s.Users, s.Items, s.Users*s.Items)
	}
	if err := memory.Check("Synthetic", 12*float64(s.Ratings)+100*float64(s.Users)+float64(s.Items)*float64(300+16*s.Classes)); err != nil {
		return nil, err
	}
	random := rand.New(rand.NewPCG(uint64(s.Seed), 0))
	truth := plant(s, random)
	exposure := s.exposure(truth, random)
	marks := sync.Pool{New: func() any { chosen := make([]bool, s.Items); return &chosen }}
	items := ids.Numbered(s.Items)
	ratings, err := recsys.RatingsByUser(ids.Numbered(s.Users), items, s.activity(random), func(u int, rated []int32, stars []float64) {
		if ctx.Err() != nil {
			return
		}
		own := rand.New(rand.NewPCG(uint64(s.Seed), uint64(u+1)*0x9e3779b97f4a7c15)) // so threads do not matter
		chosen := marks.Get().(*[]bool)
		defer marks.Put(chosen)
		choose(rated, exposure[truth.users[u].class], *chosen, own)
		for k, i := range rated {
			stars[k] = min(max(math.Round(truth.expected(u, int(i))+s.Noise*own.NormFloat64()), 1), 5)
		}
	})
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	titles := make(recsys.Titles, len(items))
	for i, title := range inventTitles(s.Items, s.Classes, random) {
		titles[items[i]] = title
	}
	return &Dataset{Origin: Origin{Name: "synthetic films", Synthetic: true}, Ratings: ratings.Labelled("Synthetic"), Titles: titles, Truth: truth}, nil
}

// activity shares the ratings among the users: a floor for each, and the rest log-normally.
func (s Synthetic) activity(random *rand.Rand) []int {
	mean := s.Ratings / s.Users
	floor := min(max(mean/5, 1), 20)
	ceiling := min(s.Items, max(s.Items*3/4, 2*mean+1))
	counts := slices.Repeat([]int{floor}, s.Users)
	weights := make([]float64, s.Users)
	for u := range weights {
		weights[u] = math.Exp(1.2 * random.NormFloat64())
	}
	for left := s.Ratings - floor*s.Users; left > 0; { // what the ceiling cuts off goes round again
		share := float64(left) / floats.Sum(weights)
		for u := range counts {
			more := min(int(share*weights[u]+random.Float64()), ceiling-counts[u], left)
			counts[u] += more
			left -= more
			if counts[u] == ceiling {
				weights[u] = 0
			}
		}
	}
	return counts
}

// exposure gives, for each class, the running total of its chances of watching each item.
func (s Synthetic) exposure(truth *Truth, random *rand.Rand) [][]float64 {
	// At Netflix's size this puts about 0.3% of the ratings on the top item, and a tenth of the mean on the median one.
	head := max(0.02*float64(s.Items), 1.5*float64(s.Ratings)/float64(s.Users))
	ranks := random.Perm(s.Items)
	totals := make([][]float64, s.Classes)
	for c := range totals {
		totals[c] = make([]float64, s.Items)
		for i, rank := range ranks {
			totals[c][i] = math.Exp(0.6*truth.appeal[c][i]) / math.Pow(1+float64(rank)/head, 2)
		}
		floats.CumSum(totals[c], totals[c])
	}
	return totals
}

// choose fills items with distinct draws. chosen is all false before and after.
func choose(items []int32, totals []float64, chosen []bool, random *rand.Rand) {
	for k := range items {
		i := -1
		for tries := 0; i < 0 || chosen[i]; tries++ {
			if tries < 8 {
				i, _ = slices.BinarySearch(totals, random.Float64()*totals[len(totals)-1])
			} else { // a heavy user has seen all that is popular
				i = random.IntN(len(totals))
			}
		}
		items[k] = int32(i)
		chosen[i] = true
	}
	for _, i := range items {
		chosen[i] = false
	}
}
