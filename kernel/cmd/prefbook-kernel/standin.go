package main

// This file declares what main.go uses of gophernotes and of the generated bindings, so that
// main.go can be compiled, vetted and linted by itself. Package builder puts the real ones in its place.

import (
	"errors"
	"sync"

	"github.com/go-zeromq/zmq4"
	_ "github.com/gofrs/uuid" // gophernotes needs it in go.mod
	"github.com/gopherdata/gophernotes/imports"

	"github.com/prefbook/prefbook/kernel/internal/link"
)

var errStandIn = errors.New("this binary lacks gophernotes: build the kernel with \"prefbook install\"")

var (
	packageCatalog string
	linkedPackages []link.Bindings
	display        imports.Package

	prepareSockets       = func(ConnectionInfo) (SocketGroup, error) { return SocketGroup{}, errStandIn }
	startHeartbeat       func(Socket, *sync.WaitGroup) chan struct{}
	WireMsgToComposedMsg func(frames [][]byte, key []byte) (ComposedMsg, [][]byte, error)
	NewMsg               func(msgType string, parent ComposedMsg) (ComposedMsg, error)
)

type (
	ConnectionInfo struct {
		Transport, IP                                        string
		ShellPort, ControlPort, StdinPort, IOPubPort, HBPort int
	}

	Socket struct {
		Socket        zmq4.Socket
		RunWithSocket func(func(zmq4.Socket) error) error
	}
	SocketGroup struct {
		ShellSocket, ControlSocket, IOPubSocket, HBSocket Socket
		Key                                               []byte
	}
	ComposedMsg struct {
		Header   struct{ MsgType, Session, Timestamp string }
		Metadata map[string]any
		Content  any
	}
	msgReceipt struct {
		Msg        ComposedMsg
		Identities [][]byte
		Sockets    SocketGroup
	}
)

func (*msgReceipt) SendResponse(zmq4.Socket, ComposedMsg) error { return errStandIn }
