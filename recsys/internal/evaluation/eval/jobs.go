package eval

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/prefbook/prefbook/recsys/internal/output/settings"
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

// PlainJob is the type Job of package recsys: a fit and its measurement, as plain data.
type PlainJob struct {
	Fitter  json.RawMessage
	Metrics []json.RawMessage
	Split   string
}

// JobWriter turns the jobs of a plan into plain data.
type JobWriter struct {
	Fitters map[Job]any
	Metrics []fmt.Stringer
	splits  []string // the folds' hashes
}

// AddSplit hashes all that decides the next fold.
func (w *JobWriter) AddSplit(noun string, source any) (hash string, err error) {
	if source == nil {
		return "", fmt.Errorf("splits of %s have no key, and so cannot be used with a Folder or a Cluster", noun)
	}
	hash, err = store.Hash(source)
	w.splits = append(w.splits, hash)
	return hash, err
}

const howToLinkIn = `a fitter of your own must be a compiled struct of exported settings. In a notebook, move it from its cell ` +
	`into a package, run "prefbook install --with FOLDER", and restart the kernel; in a program, pass it to recsys.Register`

// plain fails for a job that depends on code of which the program's hash knows nothing.
func (w JobWriter) plain(job Job) (PlainJob, error) {
	fitter, err := settings.Encode(w.Fitters[job])
	if err != nil {
		return PlainJob{}, fmt.Errorf("%w: %s", err, howToLinkIn)
	}
	plain := PlainJob{Fitter: fitter, Split: w.splits[job.Fold]}
	for _, metric := range w.Metrics {
		text, err := settings.Encode(metric)
		if err != nil {
			return PlainJob{}, fmt.Errorf("the metric %q is your own, and only built-in ones can be measured there", metric)
		}
		plain.Metrics = append(plain.Metrics, text)
	}
	return plain, nil
}

// All writes every job, and so refuses a plan that cannot go to a cluster before anything is sent.
func (w JobWriter) All(plan Plan) (map[Job]PlainJob, error) {
	all := map[Job]PlainJob{}
	for _, job := range plan.Jobs {
		plain, err := w.plain(job)
		if err != nil {
			return nil, fmt.Errorf("%s cannot go to a cluster: %w", plan.Names[job.Model], err)
		}
		all[job] = plain
	}
	return all, nil
}

// Files names the file that keeps each job. One that is not plain data has none, and so is always rerun.
func (w JobWriter) Files(folder string) (map[Job]string, error) {
	program, err := store.ProgramHash()
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return nil, fmt.Errorf("the Folder: %w", err)
	}
	files := map[Job]string{}
	for job := range w.Fitters {
		plain, err := w.plain(job)
		if err != nil {
			continue
		}
		key, err := store.Hash([]any{program, plain})
		if err != nil {
			return nil, err
		}
		files[job] = filepath.Join(folder, key+".job")
	}
	return files, nil
}
