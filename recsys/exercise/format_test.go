package exercise

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"math"
	"strings"
	"testing"
)

func TestAFailingInputIsValidGo(t *testing.T) {
	type (
		basket = struct{ Items []int }
		order  = struct {
			Basket basket
			Prices map[string][2]float64
			Note   string
		}
	)
	long := strings.Repeat("a", 50)
	for _, input := range []any{
		basket{[]int{1, 2}},
		[]basket{{make([]int, 2*longestList)}, {}},
		map[string]order{"a": {basket{[]int{1}}, map[string][2]float64{"x": {1.5, math.Inf(1)}}, long}},
	} {
		code := literal(input)
		files := token.NewFileSet()
		file, err := parser.ParseFile(files, "", "package p; var math struct{ Inf func(int) float64 }; var input = "+code, 0)
		if err == nil {
			_, err = new(types.Config).Check("p", files, []*ast.File{file}, nil)
		}
		if err != nil || strings.Contains(code, `"aa`) && !strings.Contains(code, long) {
			t.Errorf("%s\n%v", code, err)
		}
	}
}
