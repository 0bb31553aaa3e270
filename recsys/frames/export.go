package frames

import (
	"errors"
	"reflect"

	"github.com/go-gota/gota/dataframe"

	"github.com/prefbook/prefbook/recsys"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

// Markdown writes a frame, with all its rows and columns, or a report, as a notebook shows it. Its text
// stays text, whatever it holds.
func Markdown(frameOrReport any) (string, error) {
	card, err := cardOf(frameOrReport)
	if err != nil {
		return "", failed("Markdown", err).Err
	}
	return card.Markdown(), nil
}

// LaTeX is [Markdown] for a paper. Each table is a tabular with the rules of the package booktabs. A
// report's title and notes become comments, from which to write the caption.
func LaTeX(frameOrReport any) (string, error) {
	card, err := cardOf(frameOrReport)
	if err != nil {
		return "", failed("LaTeX", err).Err
	}
	return card.LaTeX(), nil
}

func cardOf(value any) (show.Card, error) {
	if v := reflect.ValueOf(value); !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil() {
		return show.Card{}, errors.New("the report is nil; did the call that made it fail?")
	}
	switch v := value.(type) {
	case dataframe.DataFrame:
		return cardOf(recsys.Show(v))
	case recsys.Table:
		if _, err := open(v.Frame); err != nil {
			return show.Card{}, err
		}
	}
	if card, ok := show.CardOf(value); ok {
		return card, nil
	}
	if report, ok := value.(interface{ DataFrame() dataframe.DataFrame }); ok {
		return cardOf(report.DataFrame())
	}
	return show.Card{}, errors.New("the value is neither a frame nor a report, and has no DataFrame method")
}
