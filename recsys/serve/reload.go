package serve

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/prefbook/prefbook/recsys"
	"github.com/prefbook/prefbook/recsys/internal/data/ids"
)

var pollInterval = time.Second

// model is one version of the file. A request keeps the one that it started with.
type model struct {
	recsys.Fitted
	users, items *ids.Index
	saved        time.Time
}

// load swaps in the file's model, once that has given a list. The trial also builds what a first request would wait for.
func (h *Handler) load(ctx context.Context, path string, file fs.FileInfo) error {
	fitted, err := recsys.Load(path)
	if err != nil {
		return err
	}
	m := &model{Fitted: fitted, users: ids.New(fitted.Users()), items: ids.New(fitted.Items())}
	if file != nil {
		m.saved = file.ModTime().UTC()
	}
	if trial := recsys.Recommend(ctx, fitted, recsys.Request{Users: []string{""}, AllowUnknown: true}); trial.Err != nil {
		return fmt.Errorf("the model in %s gives no list: %w", path, trial.Err)
	}
	h.model.Store(m)
	h.reloads.loaded.Add(1)
	h.options.Log.Info("loaded the model", "path", path, "users", m.users.Len(), "items", m.items.Len())
	return nil
}

// follow tries each version of the file once. It polls, since notifications miss network and container volumes.
func (h *Handler) follow(ctx context.Context, path string, tried fs.FileInfo) {
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		file := statOf(path)
		if sameVersion(file, tried) {
			continue
		}
		tried = file
		if err := h.load(ctx, path, file); err != nil && ctx.Err() == nil {
			h.reloads.refused.Add(1)
			h.options.Log.Error("kept the old model", "error", err)
		}
	}
}

// statOf is nil for a file that cannot be seen, which Load will then explain.
func statOf(path string) fs.FileInfo {
	file, _ := os.Stat(path)
	return file
}

func sameVersion(a, b fs.FileInfo) bool {
	if a == nil || b == nil {
		return a == nil && b == nil
	}
	return os.SameFile(a, b) && a.ModTime().Equal(b.ModTime()) && a.Size() == b.Size() && a.Mode() == b.Mode()
}

func (h *Handler) health(context.Context, query) (any, error) {
	m := h.model.Load()
	return map[string]any{"status": "ok", "saved": m.saved}, nil
}
