// Package widgets puts sliders, menus and searches on a function, in a notebook.
// A notebook has this package and [Interact] without an import.
package widgets

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/prefbook/prefbook/internal/nearest"
	"github.com/prefbook/prefbook/kernel/internal/interact"
)

// Interact shows a control for each of f's parameters, and under them what f prints, displays and returns.
// It calls f again whenever a control moves. If f takes a context.Context first, a newer move cancels that.
// Where no kernel is running, as on an exported page, the first values' result is shown.
func Interact(f any, controls ...Control) {
	inner := make([]interact.Control, len(controls))
	for k, c := range controls {
		inner[k] = interact.Control{Label: c.label, Input: c.input, Err: c.err}
	}
	fn, err := interact.Bind(f, inner)
	if err != nil {
		interact.Refuse(fmt.Errorf("Interact: %w", err))
	}
	interact.Show(fn)
}

// Control supplies one argument of the function that Interact calls.
type Control struct {
	label string
	input interact.Input
	err   error
}

// Checkbox gives a bool.
func Checkbox(label string, first bool) Control {
	return Control{label: label, input: interact.Checkbox(first)}
}

// Text gives a string, as it is typed.
func Text(label, first string) Control { return Control{label: label, input: interact.Text(first)} }

// Select gives one of the options, as a string, and starts on the first.
// Up to 20 options are a menu, and any more have a search.
func Select(label string, options ...string) Control { return choice(interact.One, label, options) }

// SelectSlider is Select on a slider, for options that have an order, such as dates.
func SelectSlider(label string, options ...string) Control {
	c := choice(interact.Slide, label, options)
	if distinct, ok := c.input.(interact.Choice); ok && len(distinct.IDs) == 1 {
		return Select(label, options...) // the front end cannot draw a slider of no length
	}
	return c
}

// MultiSelect gives any number of the options, as a []string in the order of choosing. It starts with none.
func MultiSelect(label string, options ...string) Control {
	return choice(interact.Several, label, options)
}

func choice(manner interact.Manner, label string, options []string) Control {
	if len(options) == 0 {
		return Control{label: label, err: errors.New("it has no options")}
	}
	seen := make(map[string]bool, len(options))
	c := interact.Choice{Manner: manner}
	for _, option := range options {
		if !seen[option] {
			seen[option] = true
			c.IDs = append(c.IDs, option)
		}
	}
	if manner != interact.Several {
		c.First = c.IDs[:1]
	}
	return Control{label: label, input: c}
}

// Titled has a Select, SelectSlider or MultiSelect show and search its options by their titles.
// The function still gets ids.
func (c Control) Titled(titles map[string]string) Control {
	return c.edit("Titled", func(choice *interact.Choice) error {
		choice.Titles = maps.Clone(titles)
		return nil
	})
}

// StartAt sets the first value of a Select or SelectSlider, or the first values of a MultiSelect.
func (c Control) StartAt(options ...string) Control {
	return c.edit("StartAt", func(choice *interact.Choice) error {
		if choice.Manner != interact.Several && len(options) != 1 {
			return fmt.Errorf("StartAt takes one option here, not %d", len(options))
		}
		for k, option := range options {
			if !slices.Contains(choice.IDs, option) {
				return fmt.Errorf("it has no option %q%s", option, nearest.Hint(option, choice.IDs))
			} else if slices.Contains(options[:k], option) {
				return fmt.Errorf("StartAt has %q twice", option)
			}
		}
		choice.First = slices.Clone(options)
		return nil
	})
}

func (c Control) edit(method string, change func(*interact.Choice) error) Control {
	choice, ok := c.input.(interact.Choice)
	switch {
	case c.err != nil:
	case !ok:
		c.err = fmt.Errorf("%s is for Select, SelectSlider and MultiSelect", method)
	default:
		c.err = change(&choice)
		c.input = choice
	}
	return c
}
