// Command prefbook-kernel is the entry file of the notebook kernel. Package builder compiles it
// together with gophernotes' own files, which provide the sockets, the signing of messages
// and the display package. Built any other way, it only says so.
package main

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"sync"
	"time"

	"github.com/go-zeromq/zmq4"

	"github.com/prefbook/prefbook/kernel/internal/catalog"
	"github.com/prefbook/prefbook/kernel/internal/exam"
	"github.com/prefbook/prefbook/kernel/internal/examinee"
	"github.com/prefbook/prefbook/kernel/internal/kit"
	"github.com/prefbook/prefbook/kernel/internal/link"
	"github.com/prefbook/prefbook/kernel/internal/queued"
	"github.com/prefbook/prefbook/kernel/internal/server"
)

// gophernotes' files expect these of its main.go, which this file replaces.
const (
	Version         = "0.7.5"
	ProtocolVersion = server.ProtocolVersion
)

// console keeps the process's own standard error, which the server takes over for cells.
var console = log.New(os.Stderr, "prefbook-kernel: ", 0)

// session names this run of the kernel in its messages. By it, a client notices a restart.
var session = rand.Text()

func main() {
	if len(os.Args) < 2 { // "jupyter run" adds the files that it will send
		console.Fatal("usage: prefbook-kernel CONNECTION_FILE")
	}
	run := serve
	if os.Args[1] == exam.Flag {
		run = serveGrader
	}
	if err := run(os.Args[1]); err != nil {
		console.Fatal(err)
	}
}

func openLibrary() (*link.Library, error) {
	packages, err := catalog.Open(packageCatalog)
	if err != nil {
		return nil, err
	}
	return link.New(packages, append(linkedPackages, link.Bindings{link.DisplayPath: bindDisplay})...), nil
}

func serveGrader(string) error {
	library, err := openLibrary()
	if err != nil {
		return err
	}
	return examinee.Serve(library)
}

func serve(connectionFile string) error {
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	sockets, err := connect(connectionFile)
	if err != nil {
		return err
	}
	library, err := openLibrary()
	if err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	kernel, err := server.New(library, Version, kit.Beside(self))
	if err != nil {
		return err
	}
	startHeartbeat(sockets.HBSocket, &sync.WaitGroup{})
	go listen(sockets, sockets.ShellSocket, kernel.Shell)
	go listen(sockets, sockets.ControlSocket, kernel.Control)
	for parent, tick := os.Getppid(), time.Tick(time.Second); ; {
		select {
		case <-interrupts:
			kernel.Interrupt()
		case <-kernel.Done:
			queued.Flush(time.Second / 4)
			return nil
		case <-tick:
			if os.Getenv("JPY_PARENT_PID") != "" && os.Getppid() != parent {
				return errors.New("the Jupyter that started this kernel has gone")
			}
		}
	}
}

func connect(connectionFile string) (SocketGroup, error) {
	data, err := os.ReadFile(connectionFile)
	if err != nil {
		return SocketGroup{}, err
	}
	var info ConnectionInfo
	if err := json.Unmarshal(data, &info); err != nil {
		return SocketGroup{}, fmt.Errorf("%s: %w", connectionFile, err)
	}
	if err := queued.Register(); err != nil {
		return SocketGroup{}, err
	}
	info.Transport = queued.Prefix + info.Transport
	sockets, err := prepareSockets(info)
	if err == nil && info.Transport == queued.Prefix+"ipc" {
		// gophernotes names its socket files PATH:PORT, and Jupyter looks for PATH-PORT.
		for _, port := range []int{info.ShellPort, info.ControlPort, info.StdinPort, info.IOPubPort, info.HBPort} {
			err = errors.Join(err, os.Rename(fmt.Sprintf("%s:%d", info.IP, port), fmt.Sprintf("%s-%d", info.IP, port)))
		}
	}
	return sockets, err
}

func bindDisplay(p *link.Package) {
	p.Types = display.Types
	for name, value := range display.Binds {
		p.Values[name] = value.Interface()
	}
}

// listen hands a socket's requests to handle in turn. It keeps reading meanwhile,
// so that each request bears the time at which it came.
func listen(sockets SocketGroup, socket Socket, handle func(server.Request)) {
	queue := make(chan server.Request, 4096)
	go func() {
		for request := range queue {
			handle(request)
		}
	}()
	for {
		wire, err := socket.Socket.Recv()
		if err != nil {
			console.Fatal(err)
		}
		if request, err := verify(sockets, socket, wire.Frames); err != nil {
			console.Print("dropped a message: ", err)
		} else {
			queue <- request
		}
	}
}

func verify(sockets SocketGroup, socket Socket, frames [][]byte) (server.Request, error) {
	const parts = 5 // the signature and what it signs, which gophernotes takes for granted
	if at := slices.IndexFunc(frames, func(f []byte) bool { return string(f) == "<IDS|MSG>" }); at < 0 || at+parts >= len(frames) {
		return server.Request{}, errors.New("it is incomplete")
	}
	msg, identities, err := WireMsgToComposedMsg(frames, sockets.Key)
	receipt := msgReceipt{msg, identities, sockets}
	return server.Request{
		Type: msg.Header.MsgType, Content: msg.Content, Metadata: msg.Metadata, Received: time.Now(),
		Reply: sender(receipt, socket), Publish: sender(receipt, sockets.IOPubSocket),
	}, err
}

func sender(receipt msgReceipt, socket Socket) func(msgType string, content any) {
	return func(msgType string, content any) {
		msg, err := NewMsg(msgType, receipt.Msg)
		if full, ok := content.(server.WithMetadata); ok {
			content, msg.Metadata = full.Content, full.Metadata
		}
		if err == nil {
			// gophernotes' whole seconds are too coarse for the timings that Jupyter records.
			msg.Content, msg.Header.Timestamp = content, time.Now().UTC().Format("2006-01-02T15:04:05.000000Z")
			msg.Header.Session = session
			err = socket.RunWithSocket(func(s zmq4.Socket) error { return receipt.SendResponse(s, msg) })
		}
		if err != nil {
			console.Printf("sending %s: %v", msgType, err)
		}
	}
}
