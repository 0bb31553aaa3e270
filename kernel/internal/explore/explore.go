// Package explore sets a user's history, or a basket, beside what models recommend for it, and why.
package explore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/prefbook/prefbook/kernel/internal/box"
	"github.com/prefbook/prefbook/recsys"
	"github.com/prefbook/prefbook/recsys/frames"
)

// Explorer holds the models to explore.
type Explorer struct {
	Users, Items []string // the first model's
	Repeats      bool     // as in recsys.Request

	models []recsys.Model
	names  []string
	known  recsys.UserLister // that of the first model
	data   *recsys.Ratings
	titles recsys.Titles
}

// New returns an explorer. names, data and titles may be nil.
func New(models []recsys.Model, names []string, data *recsys.Ratings, titles recsys.Titles) (*Explorer, error) {
	if len(models) == 0 {
		return nil, errors.New("it needs a model")
	} else if names != nil && len(names) != len(models) {
		return nil, fmt.Errorf("there are %d Names for %d models", len(names), len(models))
	}
	x := &Explorer{names: names, data: data, titles: titles}
	for k, m := range models {
		if v := reflect.ValueOf(m); m == nil || v.Kind() == reflect.Pointer && v.IsNil() {
			return nil, fmt.Errorf("model %d is nil; did its Fit fail?", k+1)
		}
		if names == nil {
			x.names = append(x.names, name(m))
		}
		if _, lists := within[recsys.UserLister](m); !lists && data == nil {
			return nil, fmt.Errorf("model %d does not list its users: set Data to its training ratings", k+1)
		} else if !lists {
			m = recsys.TrainedOn(m, data)
		}
		x.models = append(x.models, m)
	}
	x.known, _ = within[recsys.UserLister](x.models[0])
	x.Users, x.Items = x.known.Users(), x.known.Items()
	return x, nil
}

// name is the first line of a model's description, or else its type.
func name(m recsys.Model) string {
	if describe, ok := box.Open(m).Method("String").(func() string); ok {
		line, _, _ := strings.Cut(describe(), "\n")
		return line
	}
	return strings.Replace(box.TypeName(m), "main.", "", 1)
}

// within finds a T in m, or in the models that it wraps.
func within[T any](m recsys.Model) (found T, ok bool) {
	const deepest = 64 // an Unwrap may return its own receiver
	for range deepest {
		wrapper, wraps := m.(recsys.Wrapper)
		if found, ok = m.(T); ok || !wraps {
			break
		}
		m = wrapper.Unwrap()
	}
	return found, ok
}

// Page gives each model's n best items for the basket, or for the user if that is empty.
func (x *Explorer) Page(ctx context.Context, user string, basket []string, n int) Page {
	request := recsys.Request{N: n, Users: []string{user}, Repeats: x.Repeats}
	page := Page{x.history(user, n)}
	if len(basket) > 0 {
		request = recsys.Request{N: n, Basket: basket, Repeats: x.Repeats}
		page = Page{{Heading: "The basket", Note: "Empty it to see the user again.", Rows: x.rows(basket, nil)}}
	}
	for k, m := range x.models {
		page = append(page, x.recommendations(ctx, x.names[k], m, request))
	}
	return page
}

// history lists as much of what a user has had as fits beside lists of n: the highest ratings, if those are known.
func (x *Explorer) history(user string, n int) column {
	rows, part := x.rows(x.known.Seen(user), nil), "first"
	if x.data != nil {
		rows, part = x.rows(x.data.Of(user)), "highest"
		slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(*b.Value, *a.Value) })
	}
	c := column{Heading: "History of " + user, Rows: rows[:min(len(rows), 2*n)]}
	if len(c.Rows) < len(rows) {
		c.Note = fmt.Sprintf("The %s %d of %d.", part, len(c.Rows), len(rows))
	}
	return c
}

func (x *Explorer) rows(items []string, values []float64) []row {
	rows := make([]row, len(items))
	for k, item := range items {
		rows[k].Title = x.titles.Of(item)
		if values != nil {
			rows[k].Value = &values[k]
		}
	}
	return rows
}

// recommendations keeps a model's failure to its own column.
func (x *Explorer) recommendations(ctx context.Context, name string, m recsys.Model, request recsys.Request) column {
	items, scores, err := list(ctx, m, request)
	if err != nil {
		return column{Heading: name, Note: err.Error()}
	} else if len(items) == 0 {
		return column{Heading: name, Note: "Nothing is left to recommend."}
	}
	var parts map[string][]part
	if request.Basket != nil {
		parts, err = x.basketParts(ctx, m, request.Basket, items, scores)
	} else {
		parts, err = x.userParts(m, request.Users[0], items)
	}
	c := column{Heading: name, Rows: x.rows(items, scores)}
	if err != nil {
		c.Note = err.Error()
	}
	for k, item := range items {
		c.Rows[k].Reasons = mainReasons(parts[item])
	}
	return c
}

func list(ctx context.Context, m recsys.Model, request recsys.Request) (items []string, scores []float64, err error) {
	frame := recsys.Recommend(ctx, m, request)
	if frame.Err != nil {
		return nil, nil, frame.Err
	}
	if items, err = frames.Texts(frame, "item"); err != nil {
		return nil, nil, err
	}
	scores, err = frames.Numbers(frame, "score")
	return items, scores, err
}
