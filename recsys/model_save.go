package recsys

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/prefbook/prefbook/internal/atomicfile"
	"github.com/prefbook/prefbook/recsys/internal/input/table"
	"github.com/prefbook/prefbook/recsys/internal/output/settings"
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

// Save writes one of this package's models to a file, with its ids, its settings and its training
// ratings. The file is replaced all at once or not at all, and only if it is a saved model itself.
func Save(path string, m Model) error {
	if err := store.CheckReplaceable(path); err != nil {
		return fmt.Errorf("cannot save to %s: %w", path, err)
	}
	return atomicfile.Write(path, func(w io.Writer) error {
		return store.Save(w, func(a *store.Archive) { persistModel(a, m, nil) })
	})
}

// Load reads a model that Save wrote. It has the type that was saved, such as *PLPAModel.
func Load(path string) (Fitted, error) {
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, table.NotFound(path, err)
	}
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	m, err := loadFrom(f, info.Size())
	if err != nil {
		return nil, fmt.Errorf("cannot load %s: %w", path, err)
	}
	return m, nil
}

func loadFrom(r io.ReaderAt, size int64) (m Fitted, err error) {
	err = store.Load(r, size, func(a *store.Archive) { m = persistModel(a, nil, nil) })
	return m, err
}

// deepestNesting bounds models within models.
const deepestNesting = 8

// persistModel saves m, or loads a model. For one inside another, outer is that one's base: data that
// they share is stored once.
func persistModel(a *store.Archive, m Model, outer *fitted) Fitted {
	defer a.Nest(deepestNesting)()
	k, ok := builtin(m)
	a.Require(ok || a.Loading(), "only a fitted model of package recsys can be saved, and not a model of your own or a blend with one")
	a.String("kind", &k.name)
	all := kinds()
	n := slices.IndexFunc(all, func(known kind) bool { return known.name == k.name })
	a.Require(n >= 0, "it holds a %.40q, which this version of prefbook does not know", k.name)
	return all[n].persist(a, m, outer)
}

// persistHeader saves or loads what describes a model. fitter points to its settings.
func (m *fitted) persistHeader(a *store.Archive, fitter any) {
	a.String("title", &m.title)
	a.String("label", &m.label)
	a.Settings("settings", fitter)
	a.Must(settings.CheckFilled(fitter))
	a.Float64s("objective", &m.history.Objective, store.Any)
	a.Bool("converged", &m.history.Converged)
}

// persistData saves or loads the ids, the seen items and the training ratings.
func (m *fitted) persistData(a *store.Archive, outer *fitted) {
	shared := !a.Loading() && outer != nil && m.sameData(outer)
	a.Bool("shared", &shared)
	if shared {
		a.Require(outer != nil, "a model shares the data of one that is not there")
		m.users, m.items, m.seen, m.train = outer.users, outer.items, outer.seen, outer.train
		return
	}
	a.IDs("users", &m.users)
	a.IDs("items", &m.items)
	a.Pattern("seen", &m.seen, m.users.Len(), m.items.Len())
	rated := m.train != nil
	a.Bool("rated", &rated)
	if !rated {
		return
	}
	if a.Loading() {
		m.train = &Ratings{dataset: dataset{users: m.users, items: m.items, label: m.label}}
		m.train.byUser.Pattern = m.seen
	}
	a.Float64s("ratings", &m.train.byUser.Val, m.seen.Len())
	a.Must(m.train.checkScale())
	if a.Optional("counts", m.train.counts) {
		a.Bool("counts", &m.train.counts)
	}
	if a.Optional("declared low", m.train.scale != [2]float64{}) {
		a.Float64("declared low", &m.train.scale[0])
		a.Float64("declared high", &m.train.scale[1])
	}
}

func (m *fitted) sameData(other *fitted) bool {
	own, others := m.trainingCells(), other.trainingCells()
	return own.SameCells(others) && slices.Equal(own.Val, others.Val)
}

// requireRatings is for the persist method of a model that cannot do without its training ratings.
func (m *fitted) requireRatings(a *store.Archive) {
	a.Require(m.train.Len() > 0, "the model lacks its ratings")
}
