package kernel_test

import (
	"strings"
	"testing"
)

func TestCompiledCellsSeeInterpretedValues(t *testing.T) {
	needCompiler(t)
	c := start(t)
	c.expect(standardImports, "")
	c.expect("type ID string\nfunc (id ID) String() string { return `#` + string(id) }\ntype Year struct{ N int }", "")
	c.expect("var table any = map[int8][]uint16{1: {2}}", "")
	c.expect(`%compile
func first(x any) uint16 { return x.(map[int8][]uint16)[1][0] }
func made() any { return map[int8][]uint16{1: {3}} }
func label(x any) string { if s, ok := x.(fmt.Stringer); ok { return s.String() }; return fmt.Sprintf("%T", x) }
func kind(x any) reflect.Kind { return reflect.TypeOf(x).Kind() }
func whole(x any) int { return x.(int) }
func unnamed() any { return struct{ Unseen int }{1} }`, "")
	c.expect("first(table) + made().(map[int8][]uint16)[1][0]", "5")
	c.expect("label(ID(`u`)) + label(Year{})", "#umain.Year")
	c.expectFailure("kind(Year{})", "line 5", "cannot give reflect.TypeOf a value of the interpreted type Year", "%compile")
	c.expectFailure("whole(Year{})", "interface {} is main.Year, not int")
	c.expect("type Named struct{ Unseen int }\n_, ok := unnamed().(Named)\nok", "false")
}

func TestPrintAndGobSeeACellsTypes(t *testing.T) {
	c := start(t)
	c.expect("import (`encoding/gob`; `fmt`; `io`)\ntype ID string\nfmt.Sprint(ID(`u`), 7, 8, ID(`v`))", "u7 8v")
	c.expect("gob.NewEncoder(io.Discard).Encode(struct{ A ID }{})", "")
	c.expectFailure("gob.NewEncoder(io.Discard).Encode(struct{ A, b int }{1, 2})", "the field b", "%compile")
}

const ownModel = `
type own struct{ broken bool }
func (m own) Score(user string, items []string) []float64 {
	return make([]float64, len(items))[:len(items)+map[bool]int{true: 1}[m.broken]]
}
type ownFitter struct{ Panics, Broken bool }
func (f ownFitter) FitModel(ctx context.Context, train *recsys.Ratings) (recsys.Model, error) {
	if f.Panics { panic("no fit") }
	return own{f.Broken}, nil
}`

func TestAPanicUnderCompareNamesItsLine(t *testing.T) {
	needCompiler(t)
	for _, command := range []string{"", "%compile"} {
		c := startWithImports(t)
		c.expect(synthetic+"\nimport `context`\nfolds, err := recsys.KFold{K: 2}.Split(ratings)", "")
		c.expect(command+ownModel, "")
		for fitter, want := range map[string]string{"Panics": "(In [3], line 8: if f.Panics", "Broken": "(In [3], line 4: return make"} {
			o := c.run("result, err := recsys.Compare{Models: []recsys.Fitter{recsys.ItemMean{}, ownFitter{" + fitter + ": true}}, Metrics: []recsys.Metric{recsys.NDCG{}}}.Run(ctx, folds...)\nresult.Err()")
			if !strings.Contains(o.text, want) {
				t.Errorf("%q, %s: got\n%s", command, fitter, o.text)
			}
		}
	}
}

func TestEditedCellNamesTheVariablesThatHoldItsOldCode(t *testing.T) {
	needCompiler(t)
	c := startWithImports(t)
	const cell = "%compile\nimport `context`" + ownModel + "\nfunc scorer(n int) func() int { return func() int { return n + 1 } }\nfresh := own{}"
	c.expect(cell, "")
	c.expect("var model recsys.Model = own{}\nall, score, other := []recsys.Fitter{recsys.Named(`a`, ownFitter{})}, scorer(1), 1", "")
	c.expect(cell, "")
	c.expect(strings.Replace(cell, "n + 1", "n + 2", 1), strings.TrimSpace(staleNotes("all ownFitter", "model own", "score scorer")))
}

// staleNotes takes pairs of a variable and the earlier type or function that it holds.
func staleNotes(pairs ...string) (notes string) {
	for _, pair := range pairs {
		notes += "\nnote: " + strings.Replace(pair, " ", " still holds the code of the earlier ", 1) + ": run the cell that made it again"
	}
	return notes
}
