package recsys

import (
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
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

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
	if err := store.CheckReplaceable(path, "comparison", `"`+eval.Format+`"`); err != nil {
		return err
	}
	return atomicfile.Write(path, func(w io.Writer) error { return json.NewEncoder(w).Encode(c) })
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
	if len(c.results.Reports) == 0 {
		return nil, errors.New("the comparison is empty")
	}
	program, err := c.program()
	if err != nil {
		return nil, err
	}
	saved := eval.Saved{Program: program, Baseline: c.compare.Baseline, Seeds: c.compare.Seeds, Results: c.results.Reports}
	for m, model := range c.compare.Models {
		saved.Models = append(saved.Models, savedAs(c.results.Names[m], unnamed(model)))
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
	return saved.Encode()
}

func savedAs(name string, value any) eval.SavedValue {
	if missing, ok := value.(missingFitter); ok {
		return missing.SavedValue
	}
	text, _ := settings.Encode(value) // its results are worth saving all the same
	return eval.SavedValue{Name: name, Value: text}
}

// UnmarshalJSON reads what MarshalJSON gave.
func (c *Comparison) UnmarshalJSON(text []byte) error {
	saved, err := eval.ParseSaved(text)
	if err != nil {
		return err
	}
	loaded := Comparison{
		results: eval.Comparison{Reports: saved.Results, Baseline: saved.Baseline},
		compare: Compare{Baseline: saved.Baseline, Seeds: saved.Seeds},
		program: func() (string, error) { return saved.Program, nil },
	}
	for _, model := range saved.Models {
		loaded.results.Names = append(loaded.results.Names, model.Name)
		loaded.compare.Models = append(loaded.compare.Models, Named(model.Name, loadedFitter(model)))
	}
	for _, metric := range saved.Metrics {
		loaded.compare.Metrics = append(loaded.compare.Metrics, loadedMetric(metric))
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

func decompressSplit(compressed []byte) (ratingsSplit, error) {
	data, err := eval.Decompress(compressed)
	if err != nil {
		return ratingsSplit{}, err
	}
	return decodeSplit(data)
}

func loadedFitter(v eval.SavedValue) Fitter {
	if v.Value == nil {
		return missingFitter{v, errors.New("it is your own, and only its name was saved")}
	}
	fitter, err := settings.Decode[Fitter](v.Value)
	if err != nil {
		return missingFitter{v, err}
	}
	return fitter
}

// loadedMetric stands in for one of the user's own with one that lacks its Of, and so is refused until it is put back.
func loadedMetric(v eval.SavedValue) Metric {
	metric, err := settings.Decode[Metric](v.Value)
	if err != nil {
		return HeldOutMetric{Name: v.Name}
	}
	return metric
}

// missingFitter keeps the place of a fitter that could not be loaded.
type missingFitter struct {
	eval.SavedValue
	cause error
}

func (f missingFitter) FitModel(context.Context, *Ratings) (Model, error) {
	return nil, fmt.Errorf("%w: put it back into the Compare's Models", f.cause)
}
