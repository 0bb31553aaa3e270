package recsys

import (
	"context"
	"fmt"

	"github.com/prefbook/prefbook/recsys/internal/output/settings"
)

// FitFunc makes a named Fitter of a function, so that it can enter a comparison, a blend or a search.
// A model that does not list its items gets those of the training ratings, as from TrainedOn.
func FitFunc(name string, fit func(train *Ratings) Model) Fitter { return Named(name, plainFit(fit)) }

type plainFit func(train *Ratings) Model

func (f plainFit) FitModel(_ context.Context, train *Ratings) (Model, error) {
	m := f(train)
	if _, listed := m.(ItemLister); listed || isNil(m) {
		return m, nil
	}
	if scale, predicts := ratingScale(m); predicts {
		return PredictsRatings(TrainedOn(m, train), scale.Low, scale.High), nil
	}
	return TrainedOn(m, train), nil
}

// Named gives a fitter the name that it has in a comparison.
func Named(name string, f Fitter) Fitter { return namedFitter{f, name} }

type namedFitter struct {
	Fitter
	Name string
}

func (f namedFitter) String() string { return f.Name }

// unnamed is the fitter inside any number of calls of Named.
func unnamed(f Fitter) Fitter {
	if named, ok := f.(namedFitter); ok {
		return unnamed(named.Fitter)
	}
	return f
}

// with copies a fitter, and changes one of its settings.
func with(f Fitter, setting string, value float64) (Fitter, error) {
	switch f := f.(type) {
	case namedFitter:
		inner, err := with(f.Fitter, setting, value)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", f.Name, err)
		}
		return Named(f.Name, inner), nil
	case Tunable:
		return f.With(setting, value)
	}
	changed, err := settings.With(f, setting, value)
	if err != nil {
		return nil, err
	}
	return changed.(Fitter), nil
}

// fitterName is a fitter's own name, or else its type and settings. It may be empty.
func fitterName(f Fitter) string {
	if named, ok := f.(fmt.Stringer); ok {
		return named.String()
	}
	if settings.TypeName(f) == "" {
		return ""
	}
	return settings.Literal(f)
}

// fitterNames gives each fitter a distinct name.
func fitterNames(fitters []Fitter) []string {
	names := make([]string, len(fitters))
	taken := map[string]bool{}
	for k, f := range fitters {
		name := fitterName(f)
		if name == "" {
			name = fmt.Sprintf("model %d", k+1)
		}
		names[k] = name
		for n := 2; taken[names[k]]; n++ {
			names[k] = fmt.Sprintf("%s (%d)", name, n)
		}
		taken[names[k]] = true
	}
	return names
}
