package eval

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"time"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
)

var errShape = errors.New("its results do not fit its metrics and users")

// sums is all that measuring adds to a blank report.
type sums struct {
	Counts              Counts
	Zero                float64
	Tallies             []tallySums
	Activity            []int
	Groups              []ItemGroup
	Fitting, Predicting time.Duration
}

type tallySums struct {
	Totals, Weights, Overall []float64
	Inapplicable             bool
}

func (r *Report) sums() sums {
	s := sums{Counts: r.Counts, Zero: r.Zero, Activity: r.Activity, Groups: r.Groups, Fitting: r.Fitting, Predicting: r.Predicting}
	for _, t := range r.Tallies {
		s.Tallies = append(s.Tallies, tallySums{t.Totals, t.Weights, t.Overall, t.Inapplicable})
	}
	return s
}

// with is a report of r's shape that has the sums.
func (r *Report) with(s sums) (*Report, error) {
	users := r.Users.Len()
	if len(s.Tallies) != len(r.Tallies) || len(s.Activity) != users || s.Groups != nil && len(s.Groups) != quarters {
		return nil, errShape
	}
	filled := &Report{
		Noun: r.Noun, Unit: r.Unit, Users: r.Users, Seeds: 1,
		Counts: s.Counts, Zero: s.Zero, Activity: s.Activity, Groups: s.Groups, Fitting: s.Fitting, Predicting: s.Predicting,
	}
	for k, t := range s.Tallies {
		if len(t.Totals) != users || len(t.Weights) != users {
			return nil, errShape
		}
		filled.Tallies = append(filled.Tallies, Tally{
			Measure: r.Tallies[k].Measure, Totals: t.Totals, Weights: t.Weights, Overall: t.Overall, Inapplicable: t.Inapplicable,
		})
	}
	return filled, nil
}

// Compress gzips what write writes. That also gives it a checksum.
func Compress(write func(io.Writer) error) ([]byte, error) {
	var compressed bytes.Buffer
	w, err := gzip.NewWriterLevel(&compressed, gzip.BestSpeed)
	if err != nil {
		return nil, err
	}
	err = errors.Join(write(w), w.Close())
	return compressed.Bytes(), err
}

// Decompress undoes Compress.
func Decompress(compressed []byte) ([]byte, error) {
	r, err := gzip.NewReader(bytes.NewReader(compressed))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(r)
}

// Encode gives a job's result, as the folder keeps it and as a worker returns it.
func (r *Report) Encode() ([]byte, error) {
	return Compress(func(w io.Writer) error { return json.NewEncoder(w).Encode(r.sums()) })
}

// decode reads a job's result of r's shape.
func (r *Report) decode(encoded []byte) (*Report, error) {
	text, err := Decompress(encoded)
	if err != nil {
		return nil, err
	}
	var s sums
	if err := json.Unmarshal(text, &s); err != nil {
		return nil, err
	}
	return r.with(s)
}

// savedReports is a whole comparison's results. It can be shown without the code of any metric.
type savedReports struct {
	Noun, Unit string
	Users      []string
	Measures   []savedMeasure
	Models     []savedModel
}

type savedMeasure struct {
	Name, Needs, Gain            string
	Task                         Task
	Root, LowerIsBetter, PerUser bool
	Bounds                       Bounds
}

type savedModel struct {
	Seeds int
	Runs  []savedRun
	Sums  sums
}

type savedRun struct {
	Run
	Error string `json:",omitempty"`
}

// MarshalJSON implements json.Marshaler.
func (rs Reports) MarshalJSON() ([]byte, error) {
	typical := rs.Typical()
	saved := savedReports{Noun: typical.Noun, Unit: typical.Unit, Users: typical.Users.Names()}
	for _, t := range typical.Tallies {
		m := savedMeasure{Name: t.Name, Needs: t.Needs, Task: t.Task, Root: t.Root, LowerIsBetter: t.LowerIsBetter, PerUser: t.OfUser != nil, Bounds: t.Bounds}
		if t.Gain != nil {
			m.Gain = t.Gain(typical.Zero)
		}
		saved.Measures = append(saved.Measures, m)
	}
	for _, r := range rs {
		model := savedModel{Seeds: r.Seeds, Sums: r.sums()}
		for _, run := range r.Runs {
			model.Runs = append(model.Runs, savedRun{run, run.Failure()})
		}
		saved.Models = append(saved.Models, model)
	}
	return json.Marshal(saved)
}

// UnmarshalJSON implements json.Unmarshaler.
func (rs *Reports) UnmarshalJSON(text []byte) error {
	var saved savedReports
	if err := json.Unmarshal(text, &saved); err != nil {
		return err
	}
	if len(saved.Users) == 0 || len(saved.Measures) == 0 {
		return errShape
	}
	shape := &Report{Noun: saved.Noun, Unit: saved.Unit, Users: ids.New(saved.Users)}
	for _, m := range saved.Measures {
		if m.Task < 0 || int(m.Task) >= len(candidates) {
			return errors.New("it has a kind of metric that this version does not know")
		}
		shape.Tallies = append(shape.Tallies, Tally{Measure: m.measure()})
	}
	*rs = nil
	for m, model := range saved.Models {
		r, err := model.report(shape, m)
		if err != nil {
			return err
		}
		*rs = append(*rs, r)
	}
	return nil
}

// measure describes the metric. It cannot measure anything more.
func (m savedMeasure) measure() Measure {
	measure := Measure{Name: m.Name, Needs: m.Needs, Task: m.Task, Root: m.Root, LowerIsBetter: m.LowerIsBetter, Bounds: m.Bounds}
	if m.Gain != "" {
		measure.Gain = func(float64) string { return m.Gain }
	}
	if m.PerUser {
		measure.OfUser = func(*Outcome) (value, weight float64) { return 0, 0 }
	}
	return measure
}

func (m savedModel) report(shape *Report, model int) (*Report, error) {
	r, err := shape.with(m.Sums)
	if err != nil {
		return nil, err
	}
	if m.Seeds < 1 || len(m.Runs) == 0 || len(m.Runs)%m.Seeds != 0 {
		return nil, errShape
	}
	r.Seeds = m.Seeds
	for turn, run := range m.Runs {
		if run.Error != "" {
			run.Err = errors.New(run.Error)
		}
		complete := len(run.Values) == len(r.Tallies) && len(run.Weights) == len(r.Tallies)
		if run.Model != model || run.Fold != turn/m.Seeds || run.Err == nil && !complete {
			return nil, errShape
		}
		r.Runs = append(r.Runs, run.Run)
	}
	if r.Err() == nil {
		r.estimateSeeds()
	}
	return r, nil
}
