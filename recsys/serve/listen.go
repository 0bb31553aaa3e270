package serve

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const (
	transferTimeout = 10 * time.Second // for a client to send its request, and again to take the answer
	idleTimeout     = 2 * time.Minute
)

// Listen opens a TCP address, such as "127.0.0.1:8080". Anywhere but on loopback, it needs Options.Token.
func (h *Handler) Listen(address string) (net.Listener, error) {
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	if h.options.Token == "" && !isLoopback(host) {
		return nil, fmt.Errorf("other machines could reach %s, so it needs a token: set PREFBOOK_TOKEN, or in Go Options.Token", address)
	}
	return net.Listen("tcp", address)
}

func isLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}

// Serve answers on a listener until ctx ends. It then accepts no more requests, and finishes those that it has.
func (h *Handler) Serve(ctx context.Context, listener net.Listener) error {
	longest := 2*transferTimeout + h.options.Timeout
	server := &http.Server{
		Handler:        h,
		ReadTimeout:    transferTimeout,
		WriteTimeout:   longest,
		IdleTimeout:    idleTimeout,
		MaxHeaderBytes: maxHeaderBytes,
		ErrorLog:       slog.NewLogLogger(h.options.Log.Handler(), slog.LevelError),
	}
	if h.options.Token == "" {
		server.Handler = http.HandlerFunc(h.serveLocally)
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), longest)
	defer cancel()
	return server.Shutdown(draining)
}

// serveLocally refuses a request that was addressed to another name. It comes through a proxy, or from a
// web page whose own name was pointed at this machine.
func (h *Handler) serveLocally(w http.ResponseWriter, r *http.Request) {
	if host := (&url.URL{Host: r.Host}).Hostname(); host != "" && !isLoopback(host) {
		replyError(w, refusal{http.StatusForbidden, "with no token, the server answers only to localhost and 127.0.0.1"})
		return
	}
	h.ServeHTTP(w, r)
}
