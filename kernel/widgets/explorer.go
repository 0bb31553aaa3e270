package widgets

import (
	"fmt"

	"github.com/prefbook/prefbook/kernel/internal/explore"
	"github.com/prefbook/prefbook/kernel/internal/interact"
	"github.com/prefbook/prefbook/recsys"
)

// Explorer shows what models recommend to a user, or for a basket, and why. Every field is optional.
type Explorer struct {
	Titles recsys.Titles // by default, those of Data's catalogue
	// Data is what the models were fitted on. It adds the ratings to a user's history, and
	// the users and items to a model that has only Score.
	Data  *recsys.Ratings
	User  string   // who is shown first
	Names []string // the models' headings, if their own will not do

	Repeats bool // the lists may offer what a user has had, as a shop's do
}

const longestList, firstList = 30, 5

// Show draws a search for a user, a basket to fill by title, and the models' lists side by side.
func (e Explorer) Show(models ...recsys.Model) {
	if e.Titles == nil && e.Data != nil && e.Data.Catalogue() != nil {
		e.Titles = e.Data.Catalogue().Titles()
	}
	x, err := explore.New(models, e.Names, e.Data, e.Titles)
	if err != nil {
		interact.Refuse(fmt.Errorf("Explorer: %w", err))
	}
	x.Repeats = e.Repeats
	user := Select("user", x.Users...)
	if e.User != "" {
		user = user.StartAt(e.User)
	}
	Interact(x.Page, user, MultiSelect("or a basket", x.Items...).Titled(e.Titles), IntSlider("list length", 1, longestList, firstList))
}
