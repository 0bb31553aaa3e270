package recsys

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/prefbook/prefbook/recsys/internal/evaluation/eval"
	"github.com/prefbook/prefbook/recsys/internal/output/digest"
	"github.com/prefbook/prefbook/recsys/internal/output/settings"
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
	Register(Fitters()...)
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

// jobWriter turns the jobs of a plan into plain data.
type jobWriter struct {
	folds   []fold
	splits  []string // the folds' hashes
	metrics []Metric
	fitters map[eval.Job]Fitter
}

func newJobWriter(folds []fold, metrics []Metric, fitters map[eval.Job]Fitter) (jobWriter, error) {
	w := jobWriter{folds: folds, metrics: metrics, fitters: fitters}
	for _, f := range folds {
		if f.source == nil {
			return w, fmt.Errorf("splits of %s have no key, and so cannot be used with a Folder or a Cluster", f.Noun())
		}
		hash, err := digest.Of(f.source)
		if err != nil {
			return w, err
		}
		w.splits = append(w.splits, hash)
	}
	return w, nil
}

const howToLinkIn = `a fitter of your own must be a compiled struct of exported settings. In a notebook, move it from its cell ` +
	`into a package, run "prefbook install --with FOLDER", and restart the kernel; in a program, pass it to recsys.Register`

// plain fails for a job that depends on code of which the program's hash knows nothing.
func (w jobWriter) plain(job eval.Job) (Job, error) {
	fitter, err := settings.Encode(unnamed(w.fitters[job]))
	if err != nil {
		return Job{}, fmt.Errorf("%w: %s", err, howToLinkIn)
	}
	plain := Job{Fitter: fitter, Split: w.splits[job.Fold]}
	for _, metric := range w.metrics {
		text, err := settings.Encode(metric)
		if err != nil {
			return Job{}, fmt.Errorf("the metric %q is your own, and only built-in ones can be measured there", metric)
		}
		plain.Metrics = append(plain.Metrics, text)
	}
	return plain, nil
}

// files names the file that keeps each job. One that is not plain data has none, and so is always rerun.
func (w jobWriter) files(folder string) (map[eval.Job]string, error) {
	program, err := digest.Program()
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return nil, fmt.Errorf("the Folder: %w", err)
	}
	files := map[eval.Job]string{}
	for job := range w.fitters {
		plain, err := w.plain(job)
		if err != nil {
			continue
		}
		key, err := digest.Of([]any{program, plain})
		if err != nil {
			return nil, err
		}
		files[job] = filepath.Join(folder, key+".job")
	}
	return files, nil
}

// onCluster refuses, before anything is sent, a plan that cannot go to a cluster.
func (w jobWriter) onCluster(cluster Cluster, plan eval.Plan) (eval.Runner, error) {
	sources := map[string]ratingsSplit{}
	for k, f := range w.folds {
		source, ok := f.source.(ratingsSplit)
		if !ok {
			return nil, fmt.Errorf("only ratings and counts can go to a cluster, and these are %s: leave Cluster out", f.Noun())
		}
		sources[w.splits[k]] = source
	}
	plain := map[eval.Job]Job{}
	for _, job := range plan.Jobs {
		var err error
		plain[job], err = w.plain(job)
		if err != nil {
			return nil, fmt.Errorf("%s cannot go to a cluster: %w", plan.Names[job.Model], err)
		}
	}
	data := func(split string) ([]byte, error) {
		source, ok := sources[split]
		if !ok {
			return nil, errors.New("no job has that split")
		}
		return source.encode()
	}
	return func(ctx context.Context, jobs []eval.Job, done func(int, []byte, error)) error {
		batch := Batch{Data: data, Done: done}
		for _, job := range jobs {
			batch.Jobs = append(batch.Jobs, plain[job])
		}
		return cluster.RunJobs(ctx, batch)
	}, nil
}

// place says where a plan's jobs are kept and run, if not just in this process.
func (c Compare) place(plan *eval.Plan, folds []fold, fitters map[eval.Job]Fitter) error {
	if c.Folder == "" && isNil(c.Cluster) {
		return nil
	}
	w, err := newJobWriter(folds, c.Metrics, fitters)
	if err != nil {
		return err
	}
	if !isNil(c.Cluster) {
		plan.Elsewhere, err = w.onCluster(c.Cluster, *plan)
		if err != nil {
			return err
		}
	}
	if c.Folder != "" {
		plan.Files, err = w.files(c.Folder)
	}
	return err
}
