package interactions

import (
	"fmt"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/split"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

// Makeup counts what the tests of some splits hold that is easy, or impossible, to foresee.
type Makeup struct {
	scheme                       split.Scheme
	cases, repeats, unknownItems int
}

// Add counts one split. The repeats that its test left out count too.
func (m *Makeup) Add(train, test Set) {
	m.scheme = test.Scheme
	if test.Repeats != nil {
		m.cases += test.Repeats.Len()
		m.repeats += test.Repeats.Len()
	}
	m.cases += test.Len()
	repeated := test.Cells().In(train.Cells())
	known := train.Items.FindAll(test.Items.Names())
	for u := range test.Users.Len() {
		for k := test.ByUser.Start[u]; k < test.ByUser.Start[u+1]; k++ {
			switch {
			case known[test.ByUser.Col[k]] == ids.Unknown:
				m.unknownItems++
			case repeated(u, k):
				m.repeats++
			}
		}
	}
}

// Facts words the counts.
func (m Makeup) Facts() (facts []show.Fact) {
	if m.scheme.InOrder() {
		facts = append(facts, show.Fact{Label: "tested on", Value: m.scheme.String()})
	}
	share := func(label string, n int, more string) {
		if n > 0 {
			facts = append(facts, show.Fact{Label: label, Value: fmt.Sprintf("%.3g%% of what was held out%s", 100*float64(n)/float64(m.cases), more)})
		}
	}
	kept := ""
	if !m.scheme.Repeats {
		kept = "; WithRepeats would keep them"
	}
	share("repeats", m.repeats, kept)
	share("items that training lacks", m.unknownItems, "")
	return facts
}
