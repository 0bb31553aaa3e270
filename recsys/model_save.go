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
	if err := store.CheckReplaceable(path, "model", store.Magic); err != nil {
		return err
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
		a.Flag("timed", &m.timed)
		return
	}
	data := m.training()
	data.Persist(a)
	if a.Loading() {
		m.setTraining(data, data.ByUser.Val != nil)
		m.timed = data.Times != nil
	}
}

// sameData reports whether outer saves all that m would.
func (m *fitted) sameData(outer *fitted) bool {
	own, others := m.trainingCells(), outer.trainingCells()
	return own.SameCells(others) && slices.Equal(own.Val, others.Val) && (outer.timed || !m.timed)
}

// requireRatings is for the persist method of a model that cannot do without its training ratings.
func (m *fitted) requireRatings(a *store.Archive) {
	a.Require(m.train.Len() > 0, "the model lacks its ratings")
}
