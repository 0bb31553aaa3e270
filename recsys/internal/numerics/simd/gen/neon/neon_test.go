package neon

import (
	"strings"
	"testing"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Package simd's tests run what is translated. These check that what cannot be is refused.
func TestRefusals(t *testing.T) {
	cases := map[string]func(c *build.Context){
		"no translation of VRCPPS":         func(c *build.Context) { c.VRCPPS(c.YMM(), c.YMM()) },
		"no translation of the operand AX": func(c *build.Context) { c.ADDQ(reg.RAX, c.GP64()) },
		"no translation of JL after ADDQ": func(c *build.Context) {
			c.Label("top")
			c.ADDQ(operand.I32(1), c.GP64())
			c.JL(operand.LabelRef("top"))
		},
		"too few registers": func(c *build.Context) {
			var vectors []reg.Register
			for range 17 {
				v := c.YMM()
				c.VXORPS(v, v, v)
				vectors = append(vectors, v)
			}
			for _, v := range vectors {
				c.VADDPS(v, v, v)
			}
		},
	}
	for want, body := range cases {
		c := build.NewContext()
		c.Function("f")
		body(c)
		file, err := c.Result()
		if err != nil {
			t.Fatal(err)
		}
		_, err = Translate(file.Functions()[0], "f", nil)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
