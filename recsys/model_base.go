package recsys

import (
	"fmt"

	"github.com/go-gota/gota/dataframe"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/data/interactions"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/tune"
	"github.com/prefbook/prefbook/recsys/internal/input/build"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/models/shrink"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
	"github.com/prefbook/prefbook/recsys/internal/output/gota"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

// fitted is what every model in this package embeds. It turns ids into indices and back.
type fitted struct {
	title        string
	label        string // of the data, such as "synthetic"
	fitter       Fitter // with its defaults filled in
	users, items *ids.Index
	seen         sparse.Pattern // users × items, each row ascending
	train        *Ratings       // nil unless the model was fitted on ratings
	timed        bool           // the model uses the order of train's events, so FoldIn and Save keep it
	history      loop.History
	tuning       tune.Record
	asked        *string     // the settings that rebuild the model, where fitter's do not
	shrunk       *shrink.Mix // nil unless the engine alone might lose to the baseline

	// One of these two scores. byID serves a model that has someone else's code in it.
	engine scoring.Engine
	byID   func(user string, items []string) []float64

	// A model that can score its catalogue's unsold items numbers them after its own.
	wider struct {
		items  *ids.Index
		engine scoring.Engine
	}
}

// fittedOn starts a model of ratings.
func fittedOn(train *Ratings, title string, fitter Fitter, engine scoring.Engine, history loop.History) fitted {
	return fitted{
		title: title, label: train.label, fitter: fitter,
		users: train.users, items: train.items, seen: train.data.ByUser.Pattern, train: train,
		history: history, engine: engine,
	}
}

// asModel keeps a failed fit's nil pointer from becoming a non-nil Model.
func asModel[M Model](m M, err error) (Model, error) {
	if err != nil {
		return nil, err
	}
	return m, nil
}

func (m *fitted) base() *fitted { return m }

// cellsOf is ratings as the internal packages take them. r may be nil.
func cellsOf(r *Ratings) scoring.Data { return r.set().Cells() }

// training is what the model keeps of its data. Without ratings, that is only who has seen what.
func (m *fitted) training() interactions.Set {
	if m.train == nil {
		seen := sparse.Matrix[float64]{Pattern: m.seen}
		return interactions.Set{Ratings: build.Ratings{Users: m.users, Items: m.items, ByUser: seen}}
	}
	return m.train.data.Kept(m.timed)
}

// setTraining gives the model other data. Unless that is rated, it keeps only who has seen what.
func (m *fitted) setTraining(data interactions.Set, rated bool) {
	m.users, m.items, m.seen = data.Users, data.Items, data.ByUser.Pattern
	if rated {
		m.train = (&dataset{label: m.label}).ratings(data)
	}
}

// trainingCells is what the model was fitted on.
func (m *fitted) trainingCells() scoring.Data {
	return scoring.Data{Users: m.users, Items: m.items, Matrix: m.training().ByUser}
}

func (m *fitted) scorer() scoring.Model {
	data := m.train.set()
	s := scoring.Model{Data: m.trainingCells(), Returned: data.ReturnedCells(), Catalogue: data.Catalogue, Engine: m.shrunk.Apply(m.engine), ByID: m.Score}
	if m.wider.engine != nil {
		wider := s
		wider.Items, wider.Cols, wider.Engine = m.wider.items, m.wider.items.Len(), m.wider.engine
		s.Wider = &wider
	}
	return s
}

// Score gives each item a finite score for the user; higher is better. An unknown user or item gets
// the population's score.
func (m *fitted) Score(user string, items []string) []float64 {
	if m.byID != nil {
		return m.byID(user, items)
	}
	scores := make([]float64, len(items))
	s := m.scorer().Widest()
	s.Engine.Score(m.users.Find(user), s.Items.FindAll(items), scores)
	return scores
}

// Users lists the users that the model knows.
func (m *fitted) Users() []string { return m.users.List() }

// Items lists the items that the model knows.
func (m *fitted) Items() []string { return m.items.List() }

// Seen lists the items that a user had in training.
func (m *fitted) Seen(user string) []string {
	u := m.users.Find(user)
	if u == ids.Unknown {
		return []string{}
	}
	return m.items.NamesAt(m.seen.Columns(u))
}

// History lists the objective at each step of the fit, in the columns "step" and "objective".
// Higher is better. It is empty for a model that needs no iterations.
func (m *fitted) History() dataframe.DataFrame {
	objective := m.history.Objective
	return dataframe.New(gota.Counting("step", len(objective)), gota.Floats("objective", objective))
}

// HTML describes the model.
func (m *fitted) HTML() string { return m.card().HTML() }

// String describes the model in plain text.
func (m *fitted) String() string { return m.card().String() }

func (m *fitted) card() show.Card {
	size := fmt.Sprintf("%s users × %s items", show.Count(m.users.Len()), show.Count(m.items.Len()))
	if m.label != "" {
		size += " (" + m.label + ")"
	}
	card := show.Card{Title: m.title, Facts: append([]show.Fact{{Label: "data", Value: size}}, m.settingsFacts()...)}
	if steps := len(m.history.Objective); steps > 0 {
		fit := fmt.Sprintf("%d steps, objective %.6g", steps, m.history.Objective[steps-1])
		if m.history.Converged {
			fit += ", converged"
		}
		card.Facts = append(card.Facts, show.Fact{Label: "fit", Value: fit})
	}
	card.Facts = append(card.Facts, m.shrunk.Facts()...)
	return card
}

// mustKnow is for a method with no error to return, where a plausible number for a mistyped item would be worse.
func (m *fitted) mustKnow(method string, items ...string) []int32 {
	found, err := scoring.FindItems(m.items, items)
	if err != nil {
		panic(fmt.Errorf("%s: %w", method, err))
	}
	return found
}

// each maps a list.
func each[From, To any](list []From, f func(From) To) []To {
	mapped := make([]To, len(list))
	for k, x := range list {
		mapped[k] = f(x)
	}
	return mapped
}
