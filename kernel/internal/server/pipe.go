package server

import (
	"bytes"
	"crypto/rand"
	"os"
	"sync"
	"unicode/utf8"
)

// pipe stands in for standard output or error.
type pipe struct {
	writer *os.File
	marker []byte // written to learn when all before it has been delivered

	mu     sync.Mutex
	synced chan struct{}
}

func newPipe(deliver func(text []byte)) (*pipe, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	p := &pipe{writer: writer, marker: []byte("\x00" + rand.Text()), synced: make(chan struct{})}
	go p.forward(reader, deliver)
	return p, nil
}

func (p *pipe) forward(reader *os.File, deliver func(text []byte)) {
	defer close(p.synced)
	buffer, held := make([]byte, 1<<16), 0
	for {
		n, err := reader.Read(buffer[held:])
		if err != nil {
			return
		}
		text := buffer[:held+n]
		for before, after, found := bytes.Cut(text, p.marker); found; before, after, found = bytes.Cut(text, p.marker) {
			deliver(before)
			p.synced <- struct{}{}
			text = after
		}
		whole := len(text) - p.unfinished(text)
		deliver(text[:whole])
		held = copy(buffer, text[whole:])
	}
}

// unfinished returns the length of the part of a marker or a character with which text ends.
func (p *pipe) unfinished(text []byte) int {
	for n := 1; n <= min(len(text), len(p.marker)); n++ {
		if tail := text[len(text)-n:]; bytes.HasPrefix(p.marker, tail) || utf8.RuneStart(tail[0]) && !utf8.FullRune(tail) {
			return n
		}
	}
	return 0
}

// sync returns once all that has been written so far is delivered.
func (p *pipe) sync() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if _, err := p.writer.Write(p.marker); err == nil { // a cell may have closed os.Stdout
		<-p.synced
	}
}
