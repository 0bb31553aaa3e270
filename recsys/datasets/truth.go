package datasets

import (
	"fmt"
	"math/rand/v2"
	"strconv"

	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

// Truth is what Synthetic planted. It is a recsys.Model, and the best that any model can hope to be.
type Truth struct {
	Genres []string // class c loves Genres[c]
	users  []plantedUser
	appeal [][]float64 // classes × items, in stars above the middle
}

type plantedUser struct {
	class, second int
	lean          float64 // the second class's share of the user's taste
	middle, scale float64 // people use the stars differently
}

func plant(s Synthetic, random *rand.Rand) *Truth {
	t := &Truth{users: make([]plantedUser, s.Users), appeal: make([][]float64, s.Classes)}
	quality := make([]float64, s.Items)
	for i := range quality {
		quality[i] = 0.4 * random.NormFloat64()
	}
	for c := range t.appeal {
		t.Genres = append(t.Genres, genreName(c))
		t.appeal[c] = make([]float64, s.Items)
		for i := range quality {
			t.appeal[c][i] = quality[i] + 0.35*random.NormFloat64()
			switch i % s.Classes { // the item's genre
			case c:
				t.appeal[c][i]++
			case (c + 1) % s.Classes:
				t.appeal[c][i]--
			}
		}
	}
	for u := range t.users {
		t.users[u] = plantedUser{random.IntN(s.Classes), random.IntN(s.Classes), 0.35 * random.Float64(), 3.2 + 0.35*random.NormFloat64(), 0.7 + 0.6*random.Float64()}
	}
	return t
}

func (t *Truth) expected(u, i int) float64 {
	user := &t.users[u]
	return user.middle + user.scale*((1-user.lean)*t.appeal[user.class][i]+user.lean*t.appeal[user.second][i])
}

// position is where an id from "1" to n stands, or -1.
func position(id string, n int) int {
	k, err := strconv.Atoi(id)
	if err != nil || k < 1 || k > n || strconv.Itoa(k) != id {
		return -1
	}
	return k - 1
}

// Class is the class, from 0, that gives a user most of their taste, or -1 for an unknown user.
func (t *Truth) Class(user string) int {
	if u := position(user, len(t.users)); u >= 0 {
		return t.users[u].class
	}
	return -1
}

// Genre is an item's position in Genres, or -1 for an unknown item.
func (t *Truth) Genre(item string) int {
	if i := position(item, len(t.appeal[0])); i >= 0 {
		return i % len(t.Genres)
	}
	return -1
}

// Score is the user's rating of each item before noise and rounding, and 3 where either is unknown.
func (t *Truth) Score(user string, items []string) []float64 {
	u := position(user, len(t.users))
	scores := make([]float64, len(items))
	for k, item := range items {
		scores[k] = 3
		if i := position(item, len(t.appeal[0])); u >= 0 && i >= 0 {
			scores[k] = t.expected(u, i)
		}
	}
	return scores
}

// HTML lists the planted classes.
func (t *Truth) HTML() string { return t.card().HTML() }

// String lists the planted classes as plain text.
func (t *Truth) String() string { return t.card().String() }

func (t *Truth) card() show.Card {
	sizes := make([]int, len(t.Genres))
	for _, user := range t.users {
		sizes[user.class]++
	}
	columns := []show.Column{{Name: "class", Numeric: true}, {Name: "users", Numeric: true}, {Name: "loves"}, {Name: "dislikes"}}
	for c, genre := range t.Genres {
		for k, cell := range []string{fmt.Sprint(c), show.Count(sizes[c]), genre, t.Genres[(c+1)%len(t.Genres)]} {
			columns[k].Cells = append(columns[k].Cells, cell)
		}
	}
	if len(t.Genres) == 1 {
		columns = columns[:3]
	}
	return show.Card{Title: "The classes planted in the synthetic data", Tables: []show.Table{{Columns: columns}}}
}
