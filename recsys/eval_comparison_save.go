package recsys

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/prefbook/prefbook/internal/atomicfile"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/eval"
	"github.com/prefbook/prefbook/recsys/internal/input/table"
	"github.com/prefbook/prefbook/recsys/internal/output/settings"
)

const (
	comparisonFormat  = "prefbook comparison"
	comparisonVersion = 2
)

type comparisonHeader struct {
	Format  string
	Version int
}

// savedComparison is a Comparison as JSON. docs/experiments.md describes it.
type savedComparison struct {
	comparisonHeader
	Program         string
	Models, Metrics []savedValue
	Baseline        string
	Seeds           int
	Results         eval.Reports
	Splits          [][]byte
}

// savedValue is a fitter or a metric. One that is not plain data has only its name.
type savedValue struct {
	Name  string
	Value json.RawMessage `json:",omitempty"`
}

// Setup gives the Compare that made the comparison, without its Folder and Cluster, and its folds if they are
// of ratings. To rerun a loaded comparison, first put back any fitters and metrics that could not be saved.
func (c *Comparison) Setup() (Compare, Folds) {
	var folds Folds
	for _, s := range c.splits {
		folds = append(folds, s.Split)
	}
	return c.compare.setup(), folds
}

// setup is a copy of what decides the result.
func (c Compare) setup() Compare {
	return Compare{Models: slices.Clone(c.Models), Metrics: slices.Clone(c.Metrics), Baseline: c.Baseline, Seeds: c.Seeds}
}

// Save writes the results and their Setup, with the ratings, as JSON. The file is replaced all at once or not
// at all, and only if it is a saved comparison itself.
func (c *Comparison) Save(path string) error {
	if holdsSomethingElse(path) {
		return fmt.Errorf("cannot save to %s: that file is not a saved comparison, and would be lost: choose another name, or delete it first", path)
	}
	return atomicfile.Write(path, func(w io.Writer) error { return json.NewEncoder(w).Encode(c) })
}

func holdsSomethingElse(path string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return false // there is nothing to lose, or else writing will fail and say why
	}
	f, err := os.Open(path)
	if err != nil {
		return true
	}
	defer f.Close()
	start, _ := io.ReadAll(io.LimitReader(f, 64))
	return !bytes.Contains(start, []byte(`"`+comparisonFormat+`"`))
}

// LoadComparison reads what a Comparison's Save wrote.
func LoadComparison(path string) (*Comparison, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, table.NotFound(path, err)
	}
	if err != nil {
		return nil, err
	}
	c := new(Comparison)
	if err := c.UnmarshalJSON(text); err != nil {
		return nil, fmt.Errorf("cannot load %s: %w", path, err)
	}
	return c, nil
}

// MarshalJSON gives what Save writes.
func (c *Comparison) MarshalJSON() ([]byte, error) {
	if len(c.reports) == 0 {
		return nil, errors.New("the comparison is empty")
	}
	program, err := c.program()
	if err != nil {
		return nil, err
	}
	saved := savedComparison{
		comparisonHeader: comparisonHeader{comparisonFormat, comparisonVersion},
		Program:          program, Baseline: c.compare.Baseline, Seeds: c.compare.Seeds, Results: c.reports,
	}
	for m, model := range c.compare.Models {
		saved.Models = append(saved.Models, savedAs(c.names[m], unnamed(model)))
	}
	for _, metric := range c.compare.Metrics {
		saved.Metrics = append(saved.Metrics, savedAs(metric.String(), metric))
	}
	for _, split := range c.splits {
		compressed, err := eval.Compress(split.write)
		if err != nil {
			return nil, err
		}
		saved.Splits = append(saved.Splits, compressed)
	}
	return json.Marshal(saved)
}

func savedAs(name string, value any) savedValue {
	if missing, ok := value.(missingFitter); ok {
		return missing.savedValue
	}
	text, _ := settings.Encode(value) // its results are worth saving all the same
	return savedValue{name, text}
}

// UnmarshalJSON reads what MarshalJSON gave.
func (c *Comparison) UnmarshalJSON(text []byte) error {
	saved, err := parseComparison(text)
	if err != nil {
		return err
	}
	loaded := Comparison{
		reports: saved.Results,
		compare: Compare{Baseline: saved.Baseline, Seeds: saved.Seeds},
		program: func() (string, error) { return saved.Program, nil },
	}
	for _, model := range saved.Models {
		loaded.names = append(loaded.names, model.Name)
		loaded.compare.Models = append(loaded.compare.Models, Named(model.Name, model.fitter()))
	}
	for _, metric := range saved.Metrics {
		loaded.compare.Metrics = append(loaded.compare.Metrics, metric.metric())
	}
	for k, compressed := range saved.Splits {
		split, err := decompressSplit(compressed)
		if err != nil {
			return fmt.Errorf("fold %d is damaged: %w", k+1, err)
		}
		loaded.splits = append(loaded.splits, split)
	}
	*c = loaded
	return nil
}

func parseComparison(text []byte) (saved savedComparison, err error) {
	var header comparisonHeader
	if err := json.Unmarshal(text, &header); err != nil {
		return saved, fmt.Errorf("it is not a saved comparison, or is cut short: %w", err)
	}
	if header.Format != comparisonFormat {
		return saved, errors.New("it is not a saved comparison")
	}
	if header.Version > comparisonVersion {
		return saved, fmt.Errorf("it has format %d, from a newer prefbook than this one", header.Version)
	}
	if err := json.Unmarshal(text, &saved); err != nil {
		return saved, err
	}
	if len(saved.Models) == 0 || len(saved.Models) != len(saved.Results) {
		return saved, fmt.Errorf("it has %d models, and results for %d", len(saved.Models), len(saved.Results))
	}
	return saved, nil
}

func decompressSplit(compressed []byte) (ratingsSplit, error) {
	data, err := eval.Decompress(compressed)
	if err != nil {
		return ratingsSplit{}, err
	}
	return decodeSplit(data)
}

func (v savedValue) fitter() Fitter {
	if v.Value == nil {
		return missingFitter{v, errors.New("it is your own, and only its name was saved")}
	}
	fitter, err := settings.Decode[Fitter](v.Value)
	if err != nil {
		return missingFitter{v, err}
	}
	return fitter
}

// metric stands in for one of the user's own with one that lacks its Of, and so is refused until it is put back.
func (v savedValue) metric() Metric {
	metric, err := settings.Decode[Metric](v.Value)
	if err != nil {
		return HeldOutMetric{Name: v.Name}
	}
	return metric
}

// missingFitter keeps the place of a fitter that could not be loaded.
type missingFitter struct {
	savedValue
	cause error
}

func (f missingFitter) FitModel(context.Context, *Ratings) (Model, error) {
	return nil, fmt.Errorf("%w: put it back into the Compare's Models", f.cause)
}
