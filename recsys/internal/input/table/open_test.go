package table

import (
	"bufio"
	"bytes"
	"math/rand/v2"
	"testing"
	"testing/iotest"
)

func TestAStreamHeldInPiecesReadsBackWhole(t *testing.T) {
	for _, size := range []int{0, 5, pieceSize, 2*pieceSize + 7} {
		want := make([]byte, size)
		_, _ = rand.NewChaCha8([32]byte{}).Read(want) // it never fails
		stream := bytes.NewReader(want)
		held, err := newTable("it", Options{}).randomAccess(stream, bufio.NewReader(stream))
		if err == nil {
			err = iotest.TestReader(held, want)
		}
		if err != nil {
			t.Errorf("%d bytes: %.200v", size, err)
		}
	}
}
