package recsys

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/prefbook/prefbook/recsys/internal/data/interactions"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/eval"
	"github.com/prefbook/prefbook/recsys/internal/output/settings"
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

// Job is one fit and its measurement, as plain data.
type Job struct {
	Fitter  json.RawMessage   // its type and settings, with the seed
	Metrics []json.RawMessage // likewise
	Split   string            // a hash of the data
}

// Batch is the jobs that a Compare or a Search has left to do.
type Batch struct {
	Jobs []Job
	// Data gives the bytes of a job's Split, for Job.Run.
	Data func(split string) ([]byte, error)
	// Done takes what Job.Run returned for Jobs[job]. Call it once for each job, in any order, one at a time.
	Done func(job int, result []byte, err error)
}

// Cluster runs jobs in other processes of the same program. Package cluster has one for Dask.
type Cluster interface {
	// RunJobs returns when every job is done. Its error is that of the whole batch, and not that of a job.
	RunJobs(ctx context.Context, batch Batch) error
}

// Register lets compiled fitters of your own be kept in a Folder, saved with a Comparison and sent to a Cluster.
// It promises that their exported fields and the training data decide the model. Call it from an init
// function, or first in main: on a cluster's worker, the program runs up to this call.
func Register(fitters ...Fitter) { settings.Register(fitters...) }

func init() {
	for _, k := range kinds() {
		Register(k.zero)
	}
	Register(Search{}, namedFitter{})
	settings.Register[Metric](
		NDCG{}, PairAccuracy{}, KendallTau{}, MAE{}, RMSE{},
		CatalogueNDCG{}, Precision{}, Recall{}, MAP{}, MRR{}, HitRate{}, MeanPopularity{}, Novelty{}, Diversity{}, Coverage{}, Gini{},
		LogLoss{}, Accuracy{}, CalibrationError{},
	)
}

// Run does the job, as a Cluster's worker. data is what the batch's Data gave for its Split.
func (j Job) Run(ctx context.Context, data []byte) (result []byte, err error) {
	fitter, err := settings.Decode[Fitter](j.Fitter)
	if err != nil {
		return nil, err
	}
	metrics := make([]Metric, len(j.Metrics))
	for k, text := range j.Metrics {
		metrics[k], err = settings.Decode[Metric](text)
		if err != nil {
			return nil, err
		}
	}
	source, err := decodeSplit(data)
	if err != nil {
		return nil, fmt.Errorf("reading the split: %w", err)
	}
	f := source.fold()
	measures, err := measuresOf(metrics, f.metric)
	if err != nil {
		return nil, err
	}
	report, err := eval.NewJobReport(measures, f.Fold)
	if err != nil {
		return nil, err
	}
	if err := report.Measure(ctx, f.Fold, func() (eval.Model, error) { return f.fitted(ctx, fitter, append(metrics, f.metric)[0]) }); err != nil {
		return nil, err
	}
	return report.Encode()
}

// place says where a plan's jobs are kept and run, if not just in this process.
func (c Compare) place(plan *eval.Plan, folds []fold, fitters map[eval.Job]Fitter) (err error) {
	if c.Folder == "" && isNil(c.Cluster) {
		return nil
	}
	w := eval.JobWriter{Fitters: map[eval.Job]any{}, Metrics: each(c.Metrics, func(m Metric) fmt.Stringer { return m })}
	for job, fitter := range fitters {
		w.Fitters[job] = unnamed(fitter)
	}
	sources := map[string]ratingsSplit{}
	for _, f := range folds {
		hash, err := w.AddSplit(f.Noun(), f.source)
		if err != nil {
			return err
		}
		source, ok := f.source.(ratingsSplit)
		if !ok && !isNil(c.Cluster) {
			return fmt.Errorf("only ratings and counts can go to a cluster, and these are %s: leave Cluster out", f.Noun())
		}
		sources[hash] = source
	}
	if !isNil(c.Cluster) {
		plain, err := w.All(*plan)
		if err != nil {
			return err
		}
		plan.Elsewhere = onCluster(c.Cluster, plain, sources)
	}
	if c.Folder != "" {
		plan.Files, err = w.Files(c.Folder)
	}
	return err
}

func onCluster(cluster Cluster, plain map[eval.Job]eval.PlainJob, splits map[string]ratingsSplit) eval.Runner {
	data := func(hash string) ([]byte, error) {
		source, ok := splits[hash]
		if !ok {
			return nil, errors.New("no job has that split")
		}
		return source.encode()
	}
	return func(ctx context.Context, jobs []eval.Job, done func(int, []byte, error)) error {
		return cluster.RunJobs(ctx, Batch{Jobs: each(jobs, func(job eval.Job) Job { return Job(plain[job]) }), Data: data, Done: done})
	}
}

// ratingsSplit is all that decides a fold of ratings.
type ratingsSplit struct {
	Split
	zero float64 // the rating whose gain is zero; it depends on the other folds too
}

func (s ratingsSplit) write(w io.Writer) error { return store.Save(w, s.persist) }

func (s ratingsSplit) encode() ([]byte, error) {
	var data bytes.Buffer
	err := s.write(&data)
	return data.Bytes(), err
}

func decodeSplit(data []byte) (s ratingsSplit, err error) {
	err = store.Load(bytes.NewReader(data), int64(len(data)), s.persist)
	return s, err
}

func (s *ratingsSplit) persist(a *store.Archive) {
	a.Float64("zero", &s.zero)
	persistRatings(a, "train", &s.Train)
	persistRatings(a, "test", &s.Test)
}

// persistRatings saves or loads all of some ratings but their notes. None at all are loaded as nil.
func persistRatings(a *store.Archive, name string, ratings **Ratings) {
	var r Ratings
	if *ratings != nil {
		r = **ratings
	}
	data := &r.data
	interactions.PersistPart(a, name, &data, &r.label)
	if a.Loading() && data.Len() > 0 {
		*ratings = r.ratings(*data)
	}
}
