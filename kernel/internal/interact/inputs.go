package interact

import (
	"fmt"
	"math"
)

// IntRange is a slider over whole numbers.
type IntRange struct{ Low, High, First int }

func (r IntRange) samples() []any { return []any{r.First, r.Low, r.High} }

func (r IntRange) draw(f *form, label string, set func(any)) *model {
	slider := f.control("IntSlider", label, object{"min": r.Low, "max": r.High, "step": 1, "value": r.First})
	return watch(slider, "value", within(r.Low, r.High, set))
}

// within passes on the values from low to high, and refuses the others.
func within[T int | float64](low, high T, set func(any)) func(T) bool {
	return func(value T) bool {
		if value < low || value > high {
			return false
		}
		set(value)
		return true
	}
}

// FloatRange is a slider over real numbers.
type FloatRange struct{ Low, High, First float64 }

func (r FloatRange) samples() []any { return []any{r.First} }

func (r FloatRange) draw(f *form, label string, set func(any)) *model {
	decimals := r.decimals()
	format := ".3g"
	if decimals <= 6 {
		format = fmt.Sprintf(".%df", max(decimals, 0))
	}
	slider := f.control("FloatSlider", label, object{
		"min": r.Low, "max": r.High, "step": math.Pow10(-decimals), "value": r.First, "readout_format": format,
	})
	move := within(r.Low, r.High, set)
	return watch(slider, "value", func(value float64) bool {
		return move(min(max(value, r.Low), r.High)) // the front end's sums may pass an end by a rounding error
	})
}

// decimals gives the slider at least 100 steps. It adds a few digits if those put the first value on
// a step, since the front end would move it to one.
func (r FloatRange) decimals() int {
	const spare = 3
	least := int(math.Ceil(2 - math.Log10(r.High-r.Low)))
	for decimals := least; decimals < least+spare; decimals++ {
		if steps := (r.First - r.Low) * math.Pow10(decimals); math.Abs(steps-math.Round(steps)) < 1e-6 {
			return decimals
		}
	}
	return least + spare
}

// Checkbox is a checkbox, with its first value.
type Checkbox bool

func (c Checkbox) samples() []any { return []any{bool(c)} }

func (c Checkbox) draw(f *form, label string, set func(any)) *model {
	return watch(f.control("Checkbox", label, object{"value": c, "indent": false}), "value", always[bool](set))
}

// Text is a line of text, with its first value.
type Text string

func (t Text) samples() []any { return []any{string(t)} }

func (t Text) draw(f *form, label string, set func(any)) *model {
	return watch(f.control("Text", label, object{"value": t}), "value", always[string](set))
}

func always[T any](set func(any)) func(T) bool {
	return func(value T) bool {
		set(value)
		return true
	}
}

// Steps is a slider over a list of numbers.
type Steps[T int | float64] struct {
	Values []T
	First  int // an index
}

func (s Steps[T]) samples() []any {
	return []any{s.Values[s.First], s.Values[0], s.Values[len(s.Values)-1]}
}

func (s Steps[T]) draw(f *form, label string, set func(any)) *model {
	labels := make([]string, len(s.Values))
	for k, value := range s.Values {
		labels[k] = fmt.Sprint(value)
	}
	return f.list("SelectionSlider", label, labels, s.First, func(k int) { set(s.Values[k]) })
}

// list opens a control that picks one of a fixed list.
func (f *form) list(name, label string, labels []string, first int, pick func(k int)) *model {
	m := f.control(name, label, object{"_options_labels": labels, "index": first})
	return watch(m, "index", within(0, len(labels)-1, func(k any) { pick(k.(int)) }))
}
