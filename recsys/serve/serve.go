// Package serve answers HTTP requests from a saved model, and follows the file as it is replaced.
//
//	GET or POST /recommend   one list, for a user or a basket
//	GET or POST /similar     the items most like one
//	GET /healthz, /metrics, /openapi.json
package serve

import (
	"cmp"
	"context"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/prefbook/prefbook/recsys"
	"github.com/prefbook/prefbook/recsys/internal/output/note"
)

// The limits on a request. docs/reference/production.md states them.
const (
	maxN           = 1000
	maxBasket      = 1000
	maxBodyBytes   = 1 << 20
	maxHeaderBytes = 64 << 10
	defaultTimeout = 5 * time.Second
)

// Options are a Handler's settings. The zero value serves anyone who can reach it.
type Options struct {
	Titles  recsys.Titles // if set, each item comes with its title
	Token   string        // if set, all but /healthz need the header "Authorization: Bearer TOKEN"
	Timeout time.Duration // for working out one answer; default 5 s
	Log     *slog.Logger  // is told of each model that is loaded or refused; default slog.Default()
}

// Handler serves one model file. To mount it under a prefix, wrap it in http.StripPrefix.
type Handler struct {
	options Options
	model   atomic.Pointer[model]
	routes  map[string]*route
	reloads struct{ loaded, refused atomic.Int64 }
}

// route is one path.
type route struct {
	summary    string
	parameters []parameter // a route that has any also takes POST
	answer     func(ctx context.Context, q query) (any, error)
	tally      tally
}

// Open loads a model that recsys.Save wrote. Until ctx ends, the handler looks at the file every second.
// It takes up a new one between requests, and keeps the model that it has if the new one cannot be used.
func Open(ctx context.Context, path string, o Options) (*Handler, error) {
	if o.Timeout < 0 {
		return nil, fmt.Errorf("the timeout is %v, and cannot be negative", o.Timeout)
	}
	o.Timeout = cmp.Or(o.Timeout, defaultTimeout)
	o.Log = cmp.Or(o.Log, slog.Default())
	h := &Handler{options: o}
	h.routes = map[string]*route{
		"/recommend":    {summary: "The best items for a user or a basket", parameters: recommendParameters, answer: h.recommend},
		"/similar":      {summary: "The items most like one", parameters: similarParameters, answer: h.similar},
		"/healthz":      {summary: "Whether the server is up, and which model it has", answer: h.health},
		"/metrics":      {summary: "Counts and times of requests, for Prometheus", answer: h.metrics},
		"/openapi.json": {summary: "This description", answer: h.description},
	}
	file := statOf(path)
	if err := h.load(ctx, path, file); err != nil {
		return nil, err
	}
	go h.follow(ctx, path, file)
	return h, nil
}

// refusal is an error with its own status. Any other error of a request is the client's mistake.
type refusal struct {
	status int
	cause  string
}

func (r refusal) Error() string { return r.cause }

// ServeHTTP implements http.Handler.
func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	to, known := h.routes[r.URL.Path]
	if !known {
		replyError(w, refusal{http.StatusNotFound, "there is no such path: see /openapi.json"})
		return
	}
	start := time.Now()
	status := http.StatusOK
	if answer, err := h.answer(to, w, r); err != nil {
		status = replyError(w, err)
	} else {
		reply(w, status, answer)
	}
	to.tally.add(status, time.Since(start))
}

func (h *Handler) answer(to *route, w http.ResponseWriter, r *http.Request) (any, error) {
	if r.URL.Path != "/healthz" && !h.authorised(r) {
		w.Header().Set("WWW-Authenticate", "Bearer")
		return nil, refusal{http.StatusUnauthorized, `the header "Authorization: Bearer TOKEN" is missing or wrong`}
	}
	allowed := "GET, HEAD"
	if to.parameters != nil {
		allowed += ", POST"
	}
	if r.Method != http.MethodGet && r.Method != http.MethodHead && (r.Method != http.MethodPost || to.parameters == nil) {
		w.Header().Set("Allow", allowed)
		return nil, refusal{http.StatusMethodNotAllowed, "the methods here are " + allowed}
	}
	q, err := readQuery(w, r, to.parameters)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(note.Silenced(r.Context()), h.options.Timeout)
	defer cancel()
	answer, err := to.answer(ctx, q)
	if err != nil && ctx.Err() != nil {
		return nil, refusal{http.StatusServiceUnavailable, fmt.Sprintf("the answer was not ready within the limit of %v", h.options.Timeout)}
	}
	return answer, err
}

func (h *Handler) authorised(r *http.Request) bool {
	if h.options.Token == "" {
		return true
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare([]byte(token), []byte(h.options.Token)) == 1
}

// plainText is an answer that is not JSON.
type plainText []byte

func reply(w http.ResponseWriter, status int, answer any) {
	body, plain := answer.(plainText)
	kind := "text/plain; version=0.0.4; charset=utf-8"
	if !plain {
		var err error
		if body, err = json.Marshal(answer); err != nil {
			replyError(w, refusal{http.StatusInternalServerError, err.Error()})
			return
		}
		body = append(body, '\n')
		kind = "application/json"
	}
	w.Header().Set("Content-Type", kind)
	w.WriteHeader(status)
	_, _ = w.Write(body) // if that fails, the client has gone
}

func replyError(w http.ResponseWriter, err error) (status int) {
	status = http.StatusBadRequest
	if r, ok := errors.AsType[refusal](err); ok {
		status = r.status
	}
	reply(w, status, map[string]string{"error": err.Error()})
	return status
}
