package server

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestPipeDeliversWholeCharactersBeforeSyncReturns(t *testing.T) {
	var got strings.Builder
	p, err := newPipe(func(text []byte) {
		if !utf8.Valid(text) {
			t.Errorf("a character was split: %q", text[max(0, len(text)-4):])
		}
		got.Write(text)
	})
	if err != nil {
		t.Fatal(err)
	}
	defer p.writer.Close()
	random := rand.New(rand.NewPCG(1, 1))
	for range 50 {
		want := strings.Repeat("é世\x00", random.IntN(30_000))
		for rest := want; rest != ""; {
			n := 1 + random.IntN(len(rest))
			if _, err := p.writer.WriteString(rest[:n]); err != nil {
				t.Fatal(err)
			}
			rest = rest[n:]
		}
		if p.sync(); got.String() != want {
			t.Fatalf("got %d bytes, want %d", got.Len(), len(want))
		}
		got.Reset()
	}
}
