// Package server answers Jupyter's messages. Sockets and signatures are gophernotes' business.
package server

import (
	"context"
	"encoding/json"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"github.com/prefbook/prefbook/kernel/internal/cell"
	"github.com/prefbook/prefbook/kernel/internal/interact"
	"github.com/prefbook/prefbook/kernel/internal/link"
	"github.com/prefbook/prefbook/kernel/internal/session"
)

// ProtocolVersion is the version of Jupyter's messaging that the server speaks.
const ProtocolVersion = "5.3"

// Request is a message whose signature has been verified.
type Request struct {
	Type     string
	Content  any
	Metadata map[string]any
	Received time.Time
	Reply    func(msgType string, content any) // on the socket by which it came
	Publish  func(msgType string, content any) // to every client
}

type object = map[string]any

// content holds the fields of every request that the server reads.
type content struct {
	Code         string
	CursorPos    int `json:"cursor_pos"`
	Silent       bool
	StoreHistory bool `json:"store_history"`
	StopOnError  bool `json:"stop_on_error"`
	Restart      bool
	AccessType   string `json:"hist_access_type"`
	N            int
	Output       bool
	CommID       string `json:"comm_id"`
	Target       string `json:"target_name"`
	Data         json.RawMessage
	Expressions  map[string]string `json:"user_expressions"`
}

// Server is a kernel.
type Server struct {
	Done <-chan struct{} // closed once a client has asked for shutdown

	shutDown func()
	version  string
	session  *session.Session
	output   *output
	sweeper  sweeper
	board    interact.Board
	cell     atomic.Pointer[runningCell] // nil between cells
	history  []string
	failedAt time.Time // requests to execute that came before this are dropped

	mu     sync.Mutex
	cancel context.CancelFunc // interrupts the running cell
}

// New returns a server, which from now on takes over os.Stdout and os.Stderr.
// kit is the folder with what %compile needs.
func New(library *link.Library, version, kit string) (*Server, error) {
	out, err := captureOutput()
	if err != nil {
		return nil, err
	}
	limitGarbage()
	done := make(chan struct{})
	s := &Server{Done: done, shutDown: sync.OnceFunc(func() { close(done) }), version: version, output: out}
	s.session, err = session.New(library, session.Host{Display: out.display, Interact: s.interact, Kit: kit})
	return s, err
}

// Interrupt stops the running cell, or else the function that a control has called.
func (s *Server) Interrupt() {
	s.mu.Lock() // first, so that a cell that waits for the function does not start and get interrupted too
	defer s.mu.Unlock()
	s.board.Interrupt()
	if s.cancel != nil {
		s.cancel()
	}
}

// Shell answers a request on the shell socket. Calls must not overlap.
func (s *Server) Shell(r Request) {
	s.answer(r, func(c content) object {
		switch r.Type {
		case "execute_request":
			return s.execute(r, c)
		case "complete_request":
			return s.complete(c)
		case "inspect_request":
			return s.inspect(c)
		case "is_complete_request":
			status, indent := cell.Completeness(c.Code)
			if status == "incomplete" {
				return object{"status": status, "indent": indent}
			}
			return object{"status": status}
		case "history_request":
			return object{"history": s.recall(c)}
		case "comm_open":
			if !interact.Accepts(c.Target) {
				r.Publish("comm_close", object{"comm_id": c.CommID, "data": object{}})
			}
			return object{}
		case "comm_msg":
			s.board.Receive(r.Publish, c.CommID, c.Data)
			return object{}
		case "comm_info_request":
			return object{"comms": s.board.Comms(c.Target)}
		}
		return s.anytime(r, c)
	})
}

// Control answers a request on the control socket, even while a cell runs.
func (s *Server) Control(r Request) {
	s.answer(r, func(c content) object { return s.anytime(r, c) })
}

func (s *Server) anytime(r Request, c content) object {
	switch r.Type {
	case "kernel_info_request":
		return s.info()
	case "interrupt_request":
		s.Interrupt()
		return object{}
	case "shutdown_request":
		return object{"restart": c.Restart}
	}
	return object{"status": "error", "ename": "unsupported", "evalue": r.Type, "traceback": []string{}}
}

func (s *Server) answer(r Request, handle func(content) object) {
	r.Publish("status", object{"execution_state": "busy"})
	reply := safely(r, handle)
	if name, ok := strings.CutSuffix(r.Type, "_request"); ok {
		if reply["status"] == nil {
			reply["status"] = "ok"
		}
		r.Reply(name+"_reply", reply)
	}
	r.Publish("status", object{"execution_state": "idle"})
	if r.Type == "shutdown_request" {
		s.shutDown()
	}
}

// safely keeps a malformed request, or a fault of the kernel's own, from costing the user's variables.
func safely(r Request, handle func(content) object) (reply object) {
	defer func() {
		if cause := recover(); cause != nil {
			reply = object{"ename": "kernel fault", "evalue": fmt.Sprint(cause), "traceback": []string{string(debug.Stack()), fmt.Sprint("kernel fault: ", cause)}}
			if r.Type == "execute_request" {
				r.Publish("error", reply)
			}
			reply["status"] = "error"
		}
	}()
	c := content{StoreHistory: true, StopOnError: true}
	encoded, err := json.Marshal(r.Content)
	if err == nil {
		err = json.Unmarshal(encoded, &c)
	}
	if err != nil {
		panic(err)
	}
	return handle(c)
}

func (s *Server) info() object {
	return object{
		"protocol_version":       ProtocolVersion,
		"implementation":         "gophernotes",
		"implementation_version": s.version,
		"banner":                 "prefbook: Go notebooks for learning from preferences, on gophernotes " + s.version,
		"debugger":               false,
		"help_links":             []object{{"text": "Go", "url": "https://go.dev/doc/"}},
		"language_info": object{
			"name": "go", "version": runtime.Version(), "file_extension": ".go",
			"mimetype": "text/x-go", "codemirror_mode": "go", "pygments_lexer": "go",
		},
	}
}

// byteOffset converts Jupyter's cursor position, which counts code points.
func (c content) byteOffset() int {
	runes := []rune(c.Code)
	return len(string(runes[:max(0, min(c.CursorPos, len(runes)))]))
}

func (s *Server) complete(c content) object {
	cursor := c.byteOffset()
	matches, start := s.session.Complete(c.Code, cursor)
	from, to := utf8.RuneCountInString(c.Code[:start]), utf8.RuneCountInString(c.Code[:cursor])
	names, kinds := []string{}, []object{}
	for _, m := range matches {
		names = append(names, m.Name)
		kinds = append(kinds, object{"text": m.Name, "type": m.Kind, "signature": m.Signature, "start": from, "end": to})
	}
	return object{"matches": names, "cursor_start": from, "cursor_end": to, "metadata": object{"_jupyter_types_experimental": kinds}}
}

func (s *Server) inspect(c content) object {
	data := object{}
	if text := s.session.Inspect(c.Code, c.byteOffset()); text != "" {
		data["text/plain"] = text
	}
	return object{"found": len(data) > 0, "data": data, "metadata": object{}}
}

// recall serves the one kind of history for which consoles ask: this session's latest inputs.
func (s *Server) recall(c content) [][]any {
	entries := [][]any{}
	for i := max(0, len(s.history)-c.N); c.AccessType == "tail" && i < len(s.history); i++ {
		var input any = s.history[i]
		if c.Output {
			input = []any{input, nil} // outputs are not kept
		}
		entries = append(entries, []any{0, i + 1, input})
	}
	return entries
}
