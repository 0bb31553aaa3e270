package tune

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/prefbook/prefbook/recsys/internal/output/show"
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

// Record is what a model says of its tuning. The zero value is that of a model that did not tune itself.
type Record struct {
	Summary string // what the figures were measured on, and the main ones
	Skipped string
	Metric  string
	Names   []string
	Figures []float64
}

// Add records a trial.
func (r *Record) Add(name string, figure float64) {
	r.Names = append(r.Names, name)
	r.Figures = append(r.Figures, figure)
}

// Skip records what was not tried, and why.
func (r *Record) Skip(what string) { r.Skipped = strings.TrimPrefix(r.Skipped+"; "+what, "; ") }

// Conclude words the result: what was hidden, as Describe gives it, and how the choice and a baseline did there.
func (r *Record) Conclude(hidden, metric string, chosen float64, baseline string, its float64) {
	r.Metric = metric
	r.Summary = fmt.Sprintf("%s, where its %s is %.3f, against %.3f for %s", hidden, metric, chosen, its, baseline)
}

// Facts are the record's lines of a summary.
func (r Record) Facts() (facts []show.Fact) {
	if r.Summary != "" {
		facts = append(facts, show.Fact{Label: "chosen on", Value: r.Summary})
	}
	if r.Skipped != "" {
		facts = append(facts, show.Fact{Label: "not tried", Value: r.Skipped})
	}
	return facts
}

// Persist saves or loads the record, if there is one.
func (r *Record) Persist(a *store.Archive) {
	if !a.Optional("summary", len(r.Names) > 0) {
		return
	}
	a.String("summary", &r.Summary)
	a.String("skipped", &r.Skipped)
	tried := strings.Join(r.Names, "\n")
	a.String("tried", &tried)
	r.Names = strings.Split(tried, "\n")
	a.Float64s("gains", &r.Figures, len(r.Names))
	if a.Optional("metric", true) {
		a.String("metric", &r.Metric)
	}
	r.Metric = cmp.Or(r.Metric, ListMetric)
}
