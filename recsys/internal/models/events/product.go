package events

import "github.com/prefbook/prefbook/recsys/internal/models/factor"

// Products lists the factor models whose scores add up to this one's. There are none if it has Links.
func (m *Model) Products() []*factor.Model {
	if m.Links != nil || m.Factors == nil {
		return nil
	}
	priors := factor.Table{Width: 1, Data: make([]float32, m.Events.Rows())}
	for u := range priors.Data {
		priors.Data[u] = m.priorFor(m.Events.Count(u))
	}
	return []*factor.Model{m.Factors, {Users: priors, Items: factor.Table{Width: 1, Data: m.Popularity}, Scale: 1}}
}
