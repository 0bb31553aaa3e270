package recsys

import (
	"cmp"
	"context"

	"github.com/go-gota/gota/dataframe"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/models/topn"
	"github.com/prefbook/prefbook/recsys/internal/output/gota"
)

// Request says what Recommend is to list.
type Request struct {
	N     int      // the length of each list; default 10
	Users []string // default everyone that the model knows or, with a Basket, someone whom it does not

	// Basket is what the users have just picked, oldest first. Those items are not offered.
	Basket []string

	Among  []string // only these items, such as those in stock; nil is all that have been sold
	Except []string // never these items

	Repeats bool // what a user has had may be offered again

	// These three need data with a catalogue.
	Category    string // only the items with this category or tag
	PerCategory int    // at most so many items of each category; 0 is no limit
	Unsold      bool   // also the items that nobody has had, which TopN can score

	// AllowUnknown gives an unknown user the population's list, and ignores a basket's unknown items.
	// Without it, either is an error, and so is an Among or an Except with no known item.
	AllowUnknown bool
}

// Recommend lists each user's best items that they have not yet seen, in the columns "user", "rank",
// "item" and "score". Without Users, a basket's user is "basket". The model must be an ItemLister, or else the
// request must have Among.
func Recommend(ctx context.Context, m Model, r Request) dataframe.DataFrame {
	scorer, err := scorerOf(m)
	if err != nil {
		return gota.Failed("Recommend: %w", err)
	}
	r.N = cmp.Or(r.N, 10)
	return scoring.Request(r).Answer(ctx, scorer)
}

// Recommend lists the n best items that each user has not yet seen, in the columns "user", "rank",
// "item" and "score". With no users given, it covers them all; an empty list that is not nil gives no rows.
// The function Recommend can do more.
func (m *fitted) Recommend(n int, users ...string) dataframe.DataFrame {
	return scoring.Request{N: n, Users: users}.Answer(context.Background(), m.scorer())
}

// Audience lists the n users to tell about an item, of those who have not had it, in the columns "user", "rank" and
// "score". The score is a user's chance of picking it, which takes in how active they are. TopN forecasts that where
// it knows the order of events. For any other model it is a rough figure, from the item's place in the user's list.
func Audience(ctx context.Context, m Model, item string, n int) dataframe.DataFrame {
	scorer, err := scorerOf(m)
	if err != nil {
		return gota.Failed("Audience: %w", err)
	}
	scorer = scorer.Widest()
	i := scorer.Items.Find(item)
	switch {
	case n < 1:
		return gota.Failed("Audience: n is %d, and must be at least 1", n)
	case scorer.Users.Len() == 0:
		return gota.Failed("Audience: the model does not list its users: wrap it with TrainedOn")
	case i == ids.Unknown:
		return gota.Failed("Audience: %w", scoring.UnknownItem(scorer.Items, item))
	}
	best, err := scorer.Audience(ctx, n, int32(i))
	if err != nil {
		return gota.Failed("Audience: %w", err)
	}
	users, chances := scoring.Named(scorer.Users, best)
	return dataframe.New(gota.Text("user", users), gota.Counting("rank", len(users)), gota.Floats("score", chances))
}

// Similar lists the n items most like the given one, in the columns "rank", "item" and "similarity".
// A model that has no view of items uses the cosine of their audiences.
func (m *fitted) Similar(n int, item string) dataframe.DataFrame {
	s := m.scorer()
	s.Engine = m.engine
	s = s.Widest()
	i := s.Items.Find(item)
	if i == ids.Unknown {
		return gota.Failed("Similar: %w", scoring.UnknownItem(s.Items, item))
	}
	if n < 1 {
		return gota.Failed("Similar: n is %d, and must be at least 1", n)
	}
	similarities := make([]float64, s.Items.Len())
	s.Similarities(i, similarities)
	items, scores := scoring.Named(s.Items, topn.Of(n, similarities, []int32{int32(i)}))
	return dataframe.New(gota.Counting("rank", len(items)), gota.Text("item", items), gota.Floats("similarity", scores))
}
