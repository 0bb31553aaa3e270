package kernel_test

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-zeromq/zmq4"

	"github.com/prefbook/prefbook/kernel/install"
)

type object = map[string]any

// patience bounds every wait, so that a fault fails a test rather than hanging it.
const patience = 20 * time.Second

var binary = sync.OnceValues(func() (string, error) {
	return install.KernelWith(context.Background(), nil, nil)
})

// client is a Jupyter front end, with a kernel of its own.
type client struct {
	testing.TB
	process          *exec.Cmd
	key, last, iopub string
	shell, control   zmq4.Socket
	inbox            chan message
	exited           <-chan struct{}
}

type message struct {
	kind, parent, session string
	content               object
}

func start(tb testing.TB) *client {
	tb.Helper()
	path, err := binary()
	must(tb, err)
	return startBinary(tb, path)
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// startBinary starts a kernel. env overrides its environment.
func startBinary(tb testing.TB, path string, env ...string) *client {
	c := &client{TB: tb, key: rand.Text(), inbox: make(chan message, 10_000)}
	connection := object{"transport": "tcp", "ip": "127.0.0.1", "key": c.key, "signature_scheme": "hmac-sha256"}
	var held []net.Listener
	for _, name := range []string{"shell", "control", "iopub", "stdin", "hb"} {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		must(tb, err)
		connection[name+"_port"], held = listener.Addr().(*net.TCPAddr).Port, append(held, listener)
	}
	c.iopub = fmt.Sprint("tcp://127.0.0.1:", connection["iopub_port"])
	dir := tb.TempDir()
	file := filepath.Join(dir, "connection.json")
	must(tb, os.WriteFile(file, encode(connection), 0o600))
	for _, listener := range held {
		listener.Close()
	}
	c.process = exec.Command(path, file)
	c.process.Dir, c.process.Stderr = dir, tb.Output()
	c.process.Env = append([]string{"PATH=/usr/bin:/bin", "PREFBOOK_OFFLINE=1", "HOME=" + dir}, env...) // no Go toolchain
	must(tb, c.process.Start())
	alive, exited := context.WithCancel(context.Background())
	c.exited = alive.Done()
	go func() { _ = c.process.Wait(); exited() }()
	tb.Cleanup(func() { _ = c.process.Process.Kill(); <-c.exited })

	dial := func(open func(context.Context, ...zmq4.Option) zmq4.Socket, name string) zmq4.Socket {
		socket := open(alive, zmq4.WithID(zmq4.SocketIdentity(rand.Text())), zmq4.WithDialerRetry(2*time.Millisecond), zmq4.WithDialerMaxRetries(30_000))
		must(tb, socket.Dial(fmt.Sprint("tcp://127.0.0.1:", connection[name+"_port"])))
		tb.Cleanup(func() { socket.Close() })
		go c.receive(socket)
		return socket
	}
	c.shell, c.control = dial(zmq4.NewDealer, "shell"), dial(zmq4.NewDealer, "control")
	must(tb, dial(zmq4.NewSub, "iopub").SetOption(zmq4.OptionSubscribe, ""))
	for { // until the subscription has taken effect
		c.send(c.shell, "kernel_info_request", object{})
		if c.next().kind == "status" {
			return c
		}
	}
}

func encode(v any) []byte {
	data, _ := json.Marshal(v)
	return data
}

func (c *client) receive(socket zmq4.Socket) {
	for {
		wire, err := socket.Recv()
		if err != nil || len(wire.Frames) < 6 {
			return
		}
		var header, parent, content object
		parts := wire.Frames[len(wire.Frames)-4:]
		_, _, _ = json.Unmarshal(parts[0], &header), json.Unmarshal(parts[1], &parent), json.Unmarshal(parts[3], &content)
		c.inbox <- message{fmt.Sprint(header["msg_type"]), fmt.Sprint(parent["msg_id"]), fmt.Sprint(header["session"]), content}
	}
}

func (c *client) next() message {
	c.Helper()
	select {
	case m := <-c.inbox:
		return m
	case <-time.After(patience):
		c.Fatalf("the kernel does not answer; the last cell was:\n%s", c.last)
	case <-c.exited:
		c.Fatal("the kernel has exited")
	}
	return message{}
}

func (c *client) send(socket zmq4.Socket, kind string, content object) (id string) {
	return c.sendWith(socket, kind, object{}, content)
}

func (c *client) sendWith(socket zmq4.Socket, kind string, metadata, content object) (id string) {
	id = rand.Text()
	parts := [][]byte{encode(object{"msg_id": id, "msg_type": kind, "session": "test", "version": "5.3"}), []byte("{}"), encode(metadata), encode(content)}
	mac := hmac.New(sha256.New, []byte(c.key))
	for _, part := range parts {
		mac.Write(part)
	}
	must(c, socket.SendMulti(zmq4.NewMsgFrom(append([][]byte{[]byte("<IDS|MSG>"), fmt.Appendf(nil, "%x", mac.Sum(nil))}, parts...)...)))
	return id
}

// outcome is all that the kernel said in answer to one request.
type outcome struct {
	reply   object
	outputs []message
	text    string // printed text, plain forms of displays, and tracebacks
}

func (o outcome) data(mime string) (all string) {
	for _, m := range o.outputs {
		if data, ok := m.content["data"].(object); ok && data[mime] != nil {
			all += fmt.Sprint(data[mime])
		}
	}
	return all
}

// await collects the answer to a request. It calls each, if given, on every output as it comes.
func (c *client) await(id string, each func(message)) (o outcome) {
	c.Helper()
	for idle := false; !idle || o.reply == nil; {
		switch m := c.next(); {
		case m.parent != id, m.kind == "execute_input":
		case m.kind == "status":
			idle = m.content["execution_state"] == "idle"
		case strings.HasSuffix(m.kind, "_reply"):
			o.reply = m.content
		default:
			o.outputs, o.text = append(o.outputs, m), o.text+m.text()
			if each != nil {
				each(m)
			}
		}
	}
	return o
}

func (m message) text() (text string) {
	data, _ := m.content["data"].(object)
	switch {
	case m.kind == "stream":
		return m.content["text"].(string)
	case m.kind == "error":
		for _, line := range m.content["traceback"].([]any) {
			text += line.(string) + "\n"
		}
		return text
	case m.progress():
		return ""
	}
	return fmt.Sprintln(data["text/plain"])
}

func (m message) progress() bool {
	data, _ := m.content["data"].(object)
	return strings.HasPrefix(fmt.Sprint(data["text/html"]), "<progress")
}

func (c *client) submit(code string) string {
	c.last = code
	return c.send(c.shell, "execute_request", object{"code": code, "stop_on_error": false})
}

func (c *client) run(code string) outcome {
	c.Helper()
	return c.await(c.submit(code), nil)
}

func (c *client) ask(kind string, content object) object {
	c.Helper()
	return c.await(c.send(c.shell, kind, content), nil).reply
}

// expect runs a cell that must succeed and show exactly want.
func (c *client) expect(code, want string) {
	c.Helper()
	if o := c.run(code); strings.TrimSpace(o.text) != want || o.reply["status"] != "ok" {
		c.Errorf("%s\ngave (%s):\n%s\nwant:\n%s", code, o.reply["status"], o.text, want)
	}
}

// expectFailure runs a cell that must fail and mention each of wants.
func (c *client) expectFailure(code string, wants ...string) {
	c.Helper()
	o := c.run(code)
	for _, want := range wants {
		if o.reply["status"] != "error" || !strings.Contains(o.text, want) {
			c.Errorf("%s\ngave (%s):\n%s\nwant a failure with %q", code, o.reply["status"], o.text, want)
		}
	}
}

func (c *client) interrupt() { must(c, c.process.Process.Signal(os.Interrupt)) }
