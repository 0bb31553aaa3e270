package recsys

import (
	"github.com/go-gota/gota/dataframe"

	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

// Table shows a frame as HTML or text, with sensible digits.
type Table struct {
	Frame dataframe.DataFrame
	Rows  int // show up to this many rows whole, and only the head and tail of a longer frame; default 40
}

// Show prepares a frame for display. A notebook does this by itself.
func Show(df dataframe.DataFrame) Table { return Table{Frame: df} }

// HTML renders the table. Its cells stay text, whatever they hold.
func (t Table) HTML() string { return t.card().HTML() }

// String renders the table as plain text.
func (t Table) String() string { return t.card().String() }

func (t Table) card() show.Card {
	if t.Frame.Err != nil {
		return show.Card{Title: "error: " + t.Frame.Err.Error()}
	}
	return show.Card{Tables: []show.Table{t.grid("")}}
}

func init() {
	show.CardOf = func(value any) (show.Card, bool) {
		shown, ok := value.(interface{ card() show.Card })
		if !ok {
			return show.Card{}, false
		}
		return shown.card(), true
	}
}

// grid lays the frame out for a card.
func (t Table) grid(caption string) show.Table { return show.Frame(t.Frame, t.Rows, caption) }
