package interact

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
)

// Manner is how a choice is made.
type Manner int

// The manners.
const (
	One     Manner = iota // from a menu, or by a search if the options are many
	Several               // by a search, and in order
	Slide                 // on a slider
)

const (
	longestMenu = 20
	mostMatches = 50 // that the front end is sent
)

// Choice is a choice among ids.
type Choice struct {
	Manner Manner
	IDs    []string          // distinct
	Titles map[string]string // what is shown for an id
	First  []string          // just one, unless the manner is Several
}

func (c Choice) samples() []any {
	if c.Manner == Several {
		return []any{c.First}
	}
	return []any{c.First[0]}
}

// labels shows each option by its title, and by its id too if another has the same title.
func (c Choice) labels() []string {
	if len(c.Titles) == 0 {
		return c.IDs
	}
	labels := make([]string, len(c.IDs))
	uses := make(map[string]int, len(c.IDs))
	for k, id := range c.IDs {
		labels[k] = cmp.Or(c.Titles[id], id)
		uses[labels[k]]++
	}
	for k, id := range c.IDs {
		if uses[labels[k]] > 1 {
			labels[k] += " [" + id + "]"
		}
	}
	return labels
}

func (c Choice) draw(f *form, label string, set func(any)) *model {
	labels := c.labels()
	if c.Manner == Several {
		return c.drawSeveral(f, label, labels, set)
	}
	first := slices.Index(c.IDs, c.First[0])
	pick := func(k int) { set(c.IDs[k]) }
	switch {
	case c.Manner == Slide:
		return f.list("SelectionSlider", label, labels, first, pick)
	case len(labels) <= longestMenu:
		return f.list("Dropdown", label, labels, first, pick)
	}
	s := newSearch(f, label, c.IDs, labels)
	s.onPick = func(k int) {
		s.mark(k)
		pick(k)
	}
	s.onType = func(query string) {
		if strings.TrimSpace(query) == "" {
			s.mark(s.marked)
		} else {
			s.pickAt(0)
		}
	}
	s.mark(first)
	return f.box("VBox", object{"max_width": "100%"}, s.text, s.list)
}

// drawSeveral shows the chosen options as tags, which can be removed, dragged into order, or typed.
func (c Choice) drawSeveral(f *form, label string, labels []string, set func(any)) *model {
	s := newSearch(f, label, c.IDs, labels)
	tags := f.open(controlsModule, "TagsInput", object{
		"allowed_tags": []string{}, // for any; the view fails on its own default
		"placeholder":  "nothing chosen", "layout": f.wide.reference(),
	})
	var chosen []int
	show := func(options []int) (ids []string) {
		chosen = nil
		for _, k := range options {
			if !slices.Contains(chosen, k) {
				chosen = append(chosen, k)
			}
		}
		tags.update(object{"value": at(labels, chosen)})
		return at(c.IDs, chosen)
	}
	s.onPick = func(k int) {
		s.list.update(object{"index": nil})
		set(show(append(chosen, k)))
	}
	watch(tags, "value", func(texts []string) bool {
		var options []int
		for _, text := range texts {
			if k := slices.Index(at(labels, chosen), text); k >= 0 {
				options = append(options, chosen[k])
			} else {
				options = append(options, s.index.find(text, 1)...)
			}
		}
		set(show(options))
		return true
	})
	var first []int
	for _, id := range c.First {
		first = append(first, slices.Index(c.IDs, id))
	}
	show(first)
	return f.box("VBox", object{"max_width": "100%"}, s.text, s.list, tags)
}

func at(texts []string, indices []int) []string {
	picked := make([]string, len(indices))
	for k, i := range indices {
		picked[k] = texts[i]
	}
	return picked
}

// search is a text box above a list of its best matches. The options stay in the kernel.
type search struct {
	text, list *model
	index      index
	labels     []string
	shown      []int // the options in the list
	marked     int
	onPick     func(option int)
	onType     func(query string)
}

func newSearch(f *form, label string, ids, labels []string) *search {
	s := &search{index: newIndex(ids, labels), labels: labels, onType: func(string) {}}
	s.shown = s.index.find("", mostMatches)
	s.text = f.control("Text", label, object{"value": "", "placeholder": "search " + humanize.Comma(int64(len(ids)))})
	s.list = f.control("Select", "", object{"_options_labels": at(labels, s.shown), "index": nil, "rows": 4})
	s.text.onSubmit = func() { s.pickAt(0) }
	watch(s.text, "value", func(query string) bool {
		s.shown = s.index.find(query, mostMatches)
		options := at(labels, s.shown)
		if len(options) == 0 {
			options = []string{fmt.Sprintf("nothing matches %q", query)}
		}
		s.list.update(object{"_options_labels": options, "index": nil})
		s.onType(query)
		return true
	})
	watch(s.list, "index", s.pickAt)
	return s
}

// pickAt picks a row of the list, and reports whether there is one.
func (s *search) pickAt(row int) bool {
	if row < 0 || row >= len(s.shown) {
		return false
	}
	s.onPick(s.shown[row])
	return true
}

// mark highlights an option, which heads the list if it was not in it.
func (s *search) mark(option int) {
	s.marked = option
	if !slices.Contains(s.shown, option) {
		s.shown = slices.Insert(s.shown, 0, option)
	}
	s.list.update(object{"_options_labels": at(s.labels, s.shown), "index": slices.Index(s.shown, option)})
}
