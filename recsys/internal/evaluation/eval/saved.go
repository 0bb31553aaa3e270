package eval

import (
	"encoding/json"
	"errors"
	"fmt"
)

// Format is among the first bytes of a saved comparison.
const Format = "prefbook comparison"

// version 2 has the events and the scheme of each split.
const version = 2

type header struct {
	Format  string
	Version int
}

// Saved is a Comparison as JSON. The manual describes it.
type Saved struct {
	header
	Program         string
	Models, Metrics []SavedValue
	Baseline        string
	Seeds           int
	Results         Reports
	Splits          [][]byte
}

// SavedValue is a fitter or a metric. One that is not plain data has only its name.
type SavedValue struct {
	Name  string
	Value json.RawMessage `json:",omitempty"`
}

// ParseSaved reads what Encode wrote.
func ParseSaved(text []byte) (saved Saved, err error) {
	var h header
	if err := json.Unmarshal(text, &h); err != nil {
		return saved, fmt.Errorf("it is not a saved comparison, or is cut short: %w", err)
	}
	if h.Format != Format {
		return saved, errors.New("it is not a saved comparison")
	}
	if h.Version > version {
		return saved, fmt.Errorf("it has format %d, from a newer prefbook than this one", h.Version)
	}
	if err := json.Unmarshal(text, &saved); err != nil {
		return saved, err
	}
	if len(saved.Models) == 0 || len(saved.Models) != len(saved.Results) {
		return saved, fmt.Errorf("it has %d models, and results for %d", len(saved.Models), len(saved.Results))
	}
	return saved, nil
}

// Encode gives the JSON.
func (s Saved) Encode() ([]byte, error) {
	s.header = header{Format, version}
	return json.Marshal(s)
}
