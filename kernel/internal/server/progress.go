package server

import (
	"context"
	"crypto/rand"
	"fmt"
	"html"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/prefbook/prefbook/recsys"
)

const redrawEvery = 100 * time.Millisecond

// progressBar draws a cell's tasks as one bar, which it redraws in place: a saved notebook holds
// only its last state. The bar is the outermost task's, and the innermost is named beside it.
type progressBar struct {
	show func(msgType string, content object)
	id   string

	mu      sync.Mutex
	running []recsys.Progress // outermost first
	last    recsys.Progress   // the latest outermost task to finish
	timer   *time.Timer       // set while a redraw is due
	shown   bool
	closed  bool
}

func newProgressBar(show func(msgType string, content object)) *progressBar {
	return &progressBar{show: show, id: rand.Text()}
}

// watch returns a context whose tasks the bar draws. Once that is cancelled they end as if they had finished,
// so the bar stays where it was.
func (b *progressBar) watch(ctx context.Context) context.Context {
	return recsys.WithProgress(ctx, func(p recsys.Progress) {
		if ctx.Err() == nil {
			b.report(p)
		}
	})
}

func (b *progressBar) report(p recsys.Progress) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch i := slices.IndexFunc(b.running, func(r recsys.Progress) bool { return r.Task == p.Task }); {
	case p.Finished:
		if b.running = slices.DeleteFunc(b.running, func(r recsys.Progress) bool { return r.Task == p.Task }); len(b.running) == 0 {
			b.last = p
		}
	case i < 0:
		b.running = append(b.running, p)
	default:
		b.running[i] = p
	}
	if b.timer == nil && !b.closed {
		b.timer = time.AfterFunc(redrawEvery, func() {
			b.mu.Lock()
			defer b.mu.Unlock()
			if b.timer = nil; !b.closed && (b.shown || len(b.running) > 0) {
				b.draw()
			}
		})
	}
}

// finish hides the bar, unless a task was cut short. A cell whose tasks were all quick never shows one.
func (b *progressBar) finish(failed bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.closed = true
	switch {
	case !b.shown:
	case failed && len(b.running) > 0:
		b.draw()
	default:
		b.publish(" hidden", "")
	}
}

func (b *progressBar) draw() {
	outer, notes := b.last, []string{count(b.last), b.last.Note}
	if n := len(b.running); n > 0 {
		outer, notes = b.running[0], []string{count(b.running[0]), b.running[0].Note}
		if inner := b.running[n-1]; n > 1 {
			notes = append(notes, strings.TrimSpace(inner.Task+" "+count(inner)))
		}
	}
	fill := "" // without a value, the browser shows activity
	switch {
	case outer.Finished:
		fill = ` value="1"`
	case outer.Total > 0 || b.closed:
		fill = fmt.Sprintf(` value="%d" max="%d"`, outer.Done, max(outer.Total, 1))
	}
	label := strings.Join(slices.DeleteFunc(append([]string{outer.Task}, notes...), func(s string) bool { return s == "" }), " · ")
	b.publish(fill+` style="width:14em;vertical-align:middle"`, label)
}

func (b *progressBar) publish(attributes, label string) {
	content := object{"metadata": object{}, "transient": object{"display_id": b.id}, "data": object{
		"text/plain": label,
		"text/html":  fmt.Sprintf(`<progress%s></progress> <small>%s</small>`, attributes, html.EscapeString(label)),
	}}
	msgType := "update_display_data"
	if !b.shown {
		msgType, b.shown = "display_data", true
	}
	b.show(msgType, content)
}

// count leaves out the total of a finished task, since for a fit that converged it was only a limit.
func count(p recsys.Progress) string {
	switch {
	case p.Total > 0 && !p.Finished:
		return fmt.Sprintf("%d/%d", p.Done, p.Total)
	case p.Done > 0 && !p.Finished:
		return fmt.Sprint(p.Done)
	}
	return ""
}
