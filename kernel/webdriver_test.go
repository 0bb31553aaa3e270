package kernel_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"testing"
	"time"
)

// browser drives a headless browser by the W3C's WebDriver protocol.
type browser struct {
	*testing.T
	url string // of the session
}

// browserPatience is long, since JupyterLab's page is slow to load on a busy machine.
const browserPatience = time.Minute

func freePort(t *testing.T) int {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

// serve starts a server that lasts as long as the test, and waits until it listens on the port.
func serve(t *testing.T, cmd *exec.Cmd, port int) {
	cmd.Stderr = t.Output()
	must(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		_ = cmd.Wait()
	})
	eventually(t, cmd.Path+" listens", func() bool {
		conn, err := net.Dial("tcp", fmt.Sprint("127.0.0.1:", port))
		return err == nil && conn.Close() == nil
	})
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(browserPatience); !holds(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("waited in vain until ", what)
		}
	}
}

// openBrowser starts chromedriver or geckodriver, and its browser.
func openBrowser(t *testing.T, driver string) *browser {
	port := freePort(t)
	serve(t, exec.Command(driver, "--port="+strconv.Itoa(port)), port)
	chromium := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
	}
	if os.Geteuid() == 0 {
		chromium = append(chromium, "--no-sandbox") // Chromium does not start as root without it
	}
	b := &browser{t, fmt.Sprint("http://127.0.0.1:", port, "/session")}
	session := b.post("", object{"capabilities": object{"alwaysMatch": object{
		"unhandledPromptBehavior": "accept",
		"goog:chromeOptions":      object{"args": chromium},
		"moz:firefoxOptions":      object{"args": []string{"-headless"}},
	}}})
	b.url += "/" + session.(object)["sessionId"].(string)
	t.Cleanup(func() { b.request(http.MethodDelete, "", object{}) })
	b.post("/window/rect", object{"width": 1280, "height": 1400})
	return b
}

func (b *browser) request(method, path string, body object) any {
	b.Helper()
	request, err := http.NewRequest(method, b.url+path, bytes.NewReader(encode(body)))
	must(b, err)
	response, err := http.DefaultClient.Do(request)
	must(b, err)
	defer response.Body.Close()
	var reply struct{ Value any }
	must(b, json.NewDecoder(response.Body).Decode(&reply))
	if response.StatusCode != http.StatusOK {
		b.Fatalf("%s %v: %.500v", path, body, reply.Value)
	}
	return reply.Value
}

func (b *browser) post(path string, body object) any {
	b.Helper()
	return b.request(http.MethodPost, path, body)
}

// find waits for a visible element that matches the selector and holds the text.
func (b *browser) find(selector, text string) (element object) {
	b.Helper()
	const script = `return [...document.querySelectorAll(arguments[0])].find(e => e.checkVisibility() && e.textContent.includes(arguments[1]))`
	eventually(b.T, fmt.Sprintf("%s holds %q", selector, text), func() bool {
		element, _ = b.post("/execute/sync", object{"script": script, "args": []string{selector, text}}).(object)
		return element != nil
	})
	return element
}

func (b *browser) act(element object, action string, body object) {
	b.Helper()
	b.post(fmt.Sprint("/element/", element["element-6066-11e4-a52e-4f735466cecf"], "/", action), body)
}

func (b *browser) click(element object) { b.act(element, "click", object{}) }

// retype replaces the text in a box, a key at a time.
func (b *browser) retype(element object, text string) {
	const selectAll = "\uE009a" // Control and A
	b.act(element, "value", object{"text": selectAll})
	b.act(element, "value", object{"text": text})
}

// drag pulls an element sideways, in ten steps.
func (b *browser) drag(element object, pixels int) {
	actions := []object{{"type": "pointerMove", "origin": element, "x": 0, "y": 0}, {"type": "pointerDown", "button": 0}}
	for range 10 {
		actions = append(actions, object{"type": "pointerMove", "origin": "pointer", "x": pixels / 10, "y": 0, "duration": 20})
	}
	actions = append(actions, object{"type": "pointerUp", "button": 0})
	b.post("/actions", object{"actions": []object{{"type": "pointer", "id": "mouse", "actions": actions}}})
}
