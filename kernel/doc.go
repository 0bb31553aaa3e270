// Package kernel holds the tests that drive the real notebook kernel over its sockets.
//
// A cell passes through the packages under internal in this order: server (Jupyter's messages),
// session (interrupts and failures), cell (parsing), check (Go's type checker), lower (to gomacro,
// gophernotes' interpreter), and render. Package builder compiles them into one binary.
package kernel
