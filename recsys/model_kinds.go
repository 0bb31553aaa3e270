package recsys

import (
	"context"
	"slices"
	"sync"

	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

// listKinds lists every built-in model. It drives saving, FoldIn, the conformance suite and the benchmarks.
// A name is written to saved files, and must never change.
func listKinds() []kind {
	return []kind{
		kindOf("ItemMean", nothing, (*ItemMeanModel).persist, (*ItemMeanModel).FoldIn),
		kindOf("Popularity", nothing, (*PopularityModel).persist, (*PopularityModel).FoldIn),
		kindOf("Trending", nothing, (*TrendingModel).persist, (*TrendingModel).FoldIn),
		kindOf("BuyAgain", nothing, (*BuyAgainModel).persist, (*BuyAgainModel).FoldIn),
		kindOf("PLPA", values, (*PLPAModel).persist, (*PLPAModel).FoldIn),
		kindOf("PLSA", values, (*PLSAModel).persist, (*PLSAModel).FoldIn),
		kindOf("PlackettLuce", values, (*PlackettLuceModel).persist, (*PlackettLuceModel).foldInRatings),
		kindOf("BradleyTerry", nothing, (*BradleyTerryModel).persist, (*BradleyTerryModel).FoldIn),
		kindOf("DynamicBradleyTerry", results, persistDynamic[DynamicBradleyTerry], (*DynamicModel).FoldIn),
		kindOf("Elo", results, persistDynamic[Elo], (*DynamicModel).FoldIn),
		kindOf("MF", values, (*MFModel).persist, (*MFModel).FoldIn),
		kindOf("BayesMF", values, (*BayesMFModel).persist, (*BayesMFModel).FoldIn),
		kindOf("LowRankBT", values, (*LowRankBTModel).persist, (*LowRankBTModel).FoldIn),
		kindOf("Blend", values, (*BlendModel).persist, (*BlendModel).FoldIn),
		kindOf("UserKNN", values, (*UserKNNModel).persist, (*UserKNNModel).FoldIn),
		kindOf("ItemKNN", values, (*ItemKNNModel).persist, (*ItemKNNModel).FoldIn),
		kindOf("EigenRank", values, (*EigenRankModel).persist, (*EigenRankModel).FoldIn),
		kindOf("LogisticPCA", choices, persistComponents[LogisticPCA], (*ComponentModel).FoldIn),
		kindOf("PCA", choices, persistComponents[PCA], (*ComponentModel).FoldIn),
		kindOf("GeneralizedPCA", choices, persistComponents[GeneralizedPCA], (*ComponentModel).FoldIn),
		kindOf("LogitFA", choices, persistComponents[LogitFA], (*ComponentModel).FoldIn),
		kindOf("NormalFA", choices, persistComponents[NormalFA], (*ComponentModel).FoldIn),
		kindOf("MultinomialPCA", choices, persistComponents[MultinomialPCA], (*ComponentModel).FoldIn),
		kindOf("EASE", choices, (*EASEModel).persist, (*EASEModel).FoldIn),
		kindOf("ImplicitALS", choices, (*ImplicitALSModel).persist, (*ImplicitALSModel).FoldIn),
		kindOf("GraphFilter", choices, (*GraphFilterModel).persist, (*GraphFilterModel).FoldIn),
		kindOf("BPR", choices, (*BPRModel).persist, (*BPRModel).FoldIn),
		kindOf("TopN", choices, (*TopNModel).persist, (*TopNModel).FoldIn),
	}
}

// kindList is filled on first use: as an initialiser, the list would refer to itself through the models' methods.
var kindList struct {
	sync.Once
	all []kind
}

func kinds() []kind {
	kindList.Do(func() { kindList.all = listKinds() })
	return kindList.all
}

// Fitters lists every built-in fitter of ratings, with its default settings.
func Fitters() []Fitter {
	var fitters []Fitter
	for _, k := range kinds() {
		if k.follows != results {
			fitters = append(fitters, k.zero)
		}
	}
	return fitters
}

// signal is what a model learns about a user from.
type signal int

const (
	nothing signal = iota // it gives everyone the same scores
	values                // how they rated their items
	choices               // which items they have
	results               // it learns only from games in time, and nothing about a user
)

// kind is one fitter, and the type of model that it makes.
type kind struct {
	name    string
	zero    Fitter
	follows signal

	makes   func(f Fitter) bool
	baseOf  func(m Model) *fitted // nil unless m is of this kind
	foldIn  func(ctx context.Context, m Model, extra *Ratings) (Fitted, error)
	persist func(a *store.Archive, m Model, outer *fitted) Fitted // m is nil when loading
}

// modelPointer is a pointer to a struct that embeds fitted.
type modelPointer[M any] interface {
	*M
	Fitted
	base() *fitted
}

// kindOf makes a kind of two of its model's methods. persist saves or loads all that the model adds to
// its base, which is already in place, and returns its engine. When saving, it gets a shallow copy.
func kindOf[F Fitter, M any, P modelPointer[M]](
	name string,
	follows signal,
	persist func(m P, a *store.Archive, settings F) scoring.Engine,
	foldIn func(m P, ctx context.Context, extra *Ratings) (P, error),
) kind {
	var zero F
	k := kind{name: name, zero: zero, follows: follows}
	k.makes = func(f Fitter) bool {
		_, ok := f.(F)
		return ok
	}
	k.baseOf = func(m Model) *fitted {
		// This is false for a caller's type that embeds one of ours, which may have a Score of its own.
		model, ok := m.(P)
		if !ok || model == nil || !k.makes(model.base().fitter) {
			return nil
		}
		return model.base()
	}
	k.foldIn = func(ctx context.Context, m Model, extra *Ratings) (Fitted, error) {
		folded, err := foldIn(m.(P), ctx, extra)
		if err != nil {
			return nil, err
		}
		return folded, nil
	}
	k.persist = func(a *store.Archive, m Model, outer *fitted) Fitted {
		model := P(new(M))
		var settings F
		if !a.Loading() {
			*model = *m.(P)
			settings = model.base().fitter.(F)
		}
		base := model.base()
		base.persistHeader(a, &settings)
		base.fitter = settings
		base.persistData(a, outer)
		base.persistTuning(a)
		base.engine = persist(model, a, settings)
		return model
	}
	return k
}

// builtin finds the kind of one of this package's models.
func builtin(m Model) (k kind, ok bool) {
	all := kinds()
	n := slices.IndexFunc(all, func(k kind) bool { return k.baseOf(m) != nil })
	if n < 0 {
		return kind{}, false
	}
	return all[n], true
}

// baseOf is the base of one of this package's models, or else nil.
func baseOf(m Model) *fitted {
	if k, ok := builtin(m); ok {
		return k.baseOf(m)
	}
	return nil
}

// followedBy is what a built-in fitter's model learns from.
func followedBy(f Fitter) signal {
	for _, k := range kinds() {
		if k.makes(f) {
			return k.follows
		}
	}
	return nothing
}
