package recsys

import (
	"context"

	"github.com/go-gota/gota/dataframe"
)

// This file is the whole contract. A model needs only Score; each further interface opens one more use.

// Model is all that the evaluators, Blend and Search need of a model. One from outside this package
// is only ever called from the caller's goroutine.
type Model interface {
	// Score gives each item a finite score for the user. Higher is better.
	Score(user string, items []string) []float64
}

// RatingPredictor is a Model whose scores are ratings, so that MAE and RMSE apply to it.
type RatingPredictor interface {
	Model
	// RatingScale is the range to which MAE and RMSE clip the scores.
	RatingScale() (low, high float64)
}

// ItemLister is a Model that knows its items, so that Recommend can rank them.
type ItemLister interface {
	Model
	Items() []string
}

// UserLister is an ItemLister that knows what each user had in training. Recommend leaves those
// items out, and the evaluators refuse to test on them.
type UserLister interface {
	ItemLister
	Users() []string
	Seen(user string) []string
}

// Explainer is a Model that can give its reasons.
type Explainer interface {
	Model
	// Explain has the columns "reason", "item" and "contribution", which adds up to the score.
	Explain(user, item string) dataframe.DataFrame
}

// Folder is a Model of your own that FoldIn can add users to.
type Folder interface {
	Model
	FoldInModel(ctx context.Context, extra *Ratings) (Model, error)
}

// Wrapper is a Model built around another. Its users and items are the other's, unless it lists its own.
type Wrapper interface {
	Model
	Unwrap() Model
}

// Fitted is what every model of this package offers, and what TrainedOn makes of any other.
type Fitted interface {
	UserLister
	Explainer
	Recommend(n int, users ...string) dataframe.DataFrame
	Similar(n int, item string) dataframe.DataFrame
	History() dataframe.DataFrame
	Trials() dataframe.DataFrame
	HTML() string
	String() string
}

// Fitter is anything that can be fitted on each fold of a comparison. Every fitter in this package
// is one. A Fitter with a String method has that name in reports.
type Fitter interface {
	FitModel(ctx context.Context, train *Ratings) (Model, error)
}

// Tunable is a Fitter that changes its own settings for a Search. A struct with exported fields need not be one.
type Tunable interface {
	Fitter
	// With returns a copy in which the setting has the value.
	With(setting string, value any) (Fitter, error)
}
