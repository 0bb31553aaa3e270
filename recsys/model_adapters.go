package recsys

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/go-gota/gota/dataframe"

	"github.com/prefbook/prefbook/internal/panics"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/eval"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
)

// ScoreFunc makes a Model of a function that scores one item.
type ScoreFunc func(user, item string) float64

// Score calls f for each item.
func (f ScoreFunc) Score(user string, items []string) []float64 {
	scores := make([]float64, len(items))
	for k, item := range items {
		scores[k] = f(user, item)
	}
	return scores
}

// PredictsRatings declares that a model's scores are ratings from low to high, so that MAE and RMSE apply.
func PredictsRatings(m Model, low, high float64) RatingPredictor { return scaledModel{m, low, high} }

type scaledModel struct {
	Model
	low, high float64
}

func (m scaledModel) RatingScale() (low, high float64) { return m.low, m.high }

func (m scaledModel) Unwrap() Model { return m.Model }

// TrainedOn tells a model of your own what it was fitted on, so that it can recommend.
func TrainedOn(m Model, train *Ratings) Fitted {
	if train == nil {
		train = new(Ratings)
	}
	base := fittedOn(train, "Your own model", nil, nil, loop.History{})
	base.byID = func(user string, items []string) []float64 { return m.Score(user, items) }
	return &trainedModel{base, m}
}

type trainedModel struct {
	fitted
	inner Model
}

func (m *trainedModel) Unwrap() Model { return m.inner }

// Explain gives the inner model's reasons, if it has any.
func (m *trainedModel) Explain(user, item string) dataframe.DataFrame {
	if explainer, ok := m.inner.(Explainer); ok {
		return explainer.Explain(user, item)
	}
	return m.explain(user, item, func(_, _ int) []reason {
		return []reason{{"the model's score", item, m.Score(user, []string{item})[0]}}
	})
}

// ratingScale finds whether a model's scores are ratings.
func ratingScale(m Model) (scale eval.Scale, predicts bool) {
	switch m := m.(type) {
	case RatingPredictor:
		low, high := m.RatingScale()
		return eval.Scale{Low: low, High: high}, true
	case *trainedModel:
		return ratingScale(m.inner)
	}
	return scale, false
}

func isNil(x any) bool {
	v := reflect.ValueOf(x)
	return x == nil || v.Kind() == reflect.Pointer && v.IsNil()
}

// deepestWrapping stops a chain of Unwrap that never ends.
const deepestWrapping = 64

// scorerOf finds out, through the interfaces of model.go, all that any model can say of itself.
func scorerOf(m Model) (scoring.Model, error) { return scorerWithin(m, deepestWrapping) }

func scorerWithin(m Model, depth int) (s scoring.Model, err error) {
	switch {
	case isNil(m):
		return s, errors.New("the model is nil; did its Fit fail?")
	case depth == 0:
		return s, fmt.Errorf("the model is wrapped more than %d deep; does its Unwrap return itself?", deepestWrapping)
	}
	if base := baseOf(m); base != nil {
		return base.scorer(), nil
	}
	s.ByID = m.Score
	if wrapper, ok := m.(Wrapper); ok && !isNil(wrapper.Unwrap()) {
		inner, err := scorerWithin(wrapper.Unwrap(), depth-1)
		if err != nil {
			return s, err
		}
		s.Data = inner.Data
		s.Catalogue = inner.Catalogue
		s.Inner = &inner
	}
	switch m := m.(type) {
	case scaledModel:
		return scorerWithin(m.Model, depth-1)
	case *trainedModel:
		s.Data = m.trainingCells()
		s.Catalogue = m.train.set().Catalogue
	case UserLister:
		s.Data = scoring.Listed(m.Users(), m.Items(), m.Seen)
	case ItemLister:
		s.Data = scoring.Listed(nil, m.Items(), nil)
	}
	return s, nil
}

// guarded runs a fit that may be anyone's, and turns its faults into errors.
func guarded(ctx context.Context, fitter Fitter, fit func() (Model, error)) (model Model, err error) {
	if unnamed(fitter) == nil {
		return nil, errors.New("the fitter is nil")
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = panics.Error(ctx, "the fit panicked", cause)
		}
	}()
	return fit()
}
