package table

import (
	"errors"
	"slices"
)

// Settings maps the name of a setting, such as "Source.Missing" or "Columns.User", to its value.
// A list is added to the one that the caller gave.
type Settings map[string]any

// Way is one answer to a refusal: the settings that read the table, and when they are the right ones.
type Way struct {
	When     string
	Settings Settings
}

// If makes a Way. when completes a sentence that starts with "If".
func If(when string, settings Settings) Way { return Way{When: when, Settings: settings} }

// Refusal is an error that settings can answer. Package read, which knows the whole call, spells one for each way.
type Refusal struct {
	Cause error
	Ways  []Way
}

// Refuse adds ways forward to an error, after any that it has.
func Refuse(cause error, ways ...Way) error {
	if inner := new(Refusal); errors.As(cause, &inner) {
		ways = slices.Concat(inner.Ways, ways)
	}
	return &Refusal{Cause: cause, Ways: ways}
}

func (r *Refusal) Error() string { return r.Cause.Error() }

func (r *Refusal) Unwrap() error { return r.Cause }
