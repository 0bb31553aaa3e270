package main

import (
	"container/heap"
	"errors"
	"fmt"
	"io"
	"sort"
	"strconv"
	"strings"
)

type (
	Celsius    float64
	Fahrenheit float64
	Counter    int
	Scorer     func(string) float64
	byLength   []string
	intHeap    []int
)

func (c Celsius) String() string        { return strconv.FormatFloat(float64(c), 'f', 1, 64) + "°C" }
func (c *Counter) Add(ns ...int)        { *c += Counter(len(ns)) }
func (c Counter) Twice() Counter        { return 2 * c }
func (s Scorer) Of(item string) float64 { return s(item) }
func (b byLength) Len() int             { return len(b) }
func (b byLength) Less(i, j int) bool   { return len(b[i]) < len(b[j]) }
func (b byLength) Swap(i, j int)        { b[i], b[j] = b[j], b[i] }
func (h intHeap) Len() int              { return len(h) }
func (h intHeap) Less(i, j int) bool    { return h[i] < h[j] }
func (h intHeap) Swap(i, j int)         { h[i], h[j] = h[j], h[i] }
func (h *intHeap) Push(x any)           { *h = append(*h, x.(int)) }

func (h *intHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}

type Shape interface {
	Area() float64
	fmt.Stringer
}

type grower interface {
	Shape
	grow(by float64) grower
}

type (
	Square struct{ side float64 }
	Circle struct{ side float64 }
	Framed struct {
		Shape
		margin float64
	}
	Tile struct {
		Square
		Counter
	}
)

func (s Square) Area() float64           { return s.side * s.side }
func (Square) String() string            { return "square" }
func (s *Square) grow(by float64) grower { s.side += by; return s }
func (c *Circle) Area() float64          { return 3 * c.side * c.side }
func (c *Circle) String() string         { return "circle" }
func (f Framed) Area() float64           { return f.Shape.Area() + f.margin }

type NotFound struct{ id string }

func (e *NotFound) Error() string { return "no " + e.id }

type code int

func (c code) Error() string { return "code " + strconv.Itoa(int(c)) }

type wrapped struct{ inner error }

func (w wrapped) Error() string { return "wrapped" }
func (w wrapped) Unwrap() error { return w.inner }

const errBusy = code(7)

var errEmpty = errors.New("empty")

func find(id string) (Shape, error) {
	if id == "" {
		return nil, &NotFound{"id"}
	}
	return made()
}

func made() (*Circle, error) { return &Circle{1}, nil }

type shout struct{ io.Writer }

func (s shout) Write(p []byte) (int, error) {
	return s.Writer.Write([]byte(strings.ToUpper(string(p))))
}

func sampleMethods() {
	var c Counter
	c.Add(1, 2)
	p := &c
	p.Add()
	p.Add([]int{1}...)
	add, twice := c.Add, c.Twice
	add(1)
	counters := []Counter{1}
	counters[0].Add(1)
	(*Counter).Add(p, 1)
	fmt.Println(c, p.Twice(), twice(), Counter.Twice(c), counters, Scorer(func(s string) float64 { return float64(len(s)) }).Of("abc"))
	tile := Tile{Square: Square{2}}
	tile.Add(1)
	tile.grow(1)
	fmt.Println(tile.Area(), tile.Twice(), tile, Shape.Area(tile), (*strings.Builder).Len(&strings.Builder{}))
}

func sampleStringers() {
	c := Celsius(21.5)
	fmt.Println(c, &c == nil, []Celsius{c}, map[Celsius]Celsius{10: 1, 9: 2}, struct{ T, hidden Celsius }{c, c}, Fahrenheit(c), c+1)
	fmt.Printf("%v %s %8v %.2f %q %T %v %d%% %T\n", c, c, c, c, c, c, Circle{1}, Counter(3), []Shape{})
	fmt.Printf("%T %[1]v %-14[2]T|%6.1f %v\n", c, Counter(1), 2.0, fmt.Sprintf("%p", &c)[:2])
	fmt.Println(&Circle{1}, []Shape{Square{}, nil}, fmt.Sprint(any(c)), fmt.Stringer(c).String())
}

func sampleInterfaces() {
	square := &Square{2}
	shapes := []Shape{*square, square, &Circle{1}, Framed{square, 0.5}, Tile{}}
	var g grower = square
	g.grow(1).grow(1)
	for _, s := range shapes {
		_, grows := s.(grower)
		fmt.Print(s, " ", s.Area(), grows, s.String(), "; ")
	}
	var none Shape
	var nothing *Circle
	area := shapes[2].Area
	counts := map[Shape]int{Square{2}: 1}
	counts[shapes[0]]++
	fmt.Println(none == nil, Shape(nothing) == nil, shapes[0] == Square{2}, shapes[1] == g, shapes[0] != shapes[1], area(), counts[Square{2}])
}

func sampleTypeSwitch() {
	for _, x := range []any{nil, 1, 1.5, Celsius(1), Fahrenheit(1), Square{1}, Circle{1}, &Circle{1}, []int{1}, intHeap{1}, errBusy, errEmpty, "s", &strings.Builder{}} {
		switch v := x.(type) {
		case nil:
			fmt.Print("nil")
		case int, string:
			fmt.Print("basic ", v)
		case float64:
			fmt.Print("float ", v+1)
		case Fahrenheit:
			fmt.Print("fahrenheit ", v*2)
		case Circle:
			fmt.Print("circle ", v.side)
		case Shape:
			fmt.Print("shape ", v.Area())
		case error:
			fmt.Print("error ", v.Error())
		case fmt.Stringer:
			fmt.Print("stringer ", v.String())
		case interface{ Len() int }:
			fmt.Print("length ", v.Len())
		default:
			fmt.Printf("%T", v)
		}
		_, celsius := x.(Celsius)
		fmt.Println("", celsius)
	}
}

func sampleErrors() {
	_, err := find("")
	shape, none := find("x")
	var missing *NotFound
	var c code
	var number *strconv.NumError
	_, bad := strconv.Atoi("x")
	deep := fmt.Errorf("outer: %w", wrapped{errors.Join(err, errBusy, bad)})
	fmt.Println(err, shape, none, deep, errors.Is(deep, errBusy), errors.Is(deep, code(8)), errors.Is(deep, err), errors.Is(deep, errEmpty))
	fmt.Println(errors.As(deep, &missing) && missing.id == "id", errors.As(deep, &c), errors.As(deep, &number) && number.Num == "x", errors.As(errEmpty, &c))
	err = errBusy
	switch err {
	case nil, errEmpty:
		fmt.Println("other")
	case errBusy:
		fmt.Println("busy", int(c), err == errBusy, err.(code)+1, errors.Unwrap(wrapped{errEmpty}))
	}
}

func sampleCompiledInterfaces() {
	words := []string{"ccc", "a", "bb"}
	sort.Sort(byLength(words))
	h := &intHeap{5, 2}
	heap.Init(h)
	heap.Push(h, 1)
	var text strings.Builder
	var w io.Writer = shout{&text}
	fmt.Fprint(w, "quiet")
	_, isShout := w.(shout)
	var s fmt.Stringer = Shape(Square{3})
	fmt.Println(words, heap.Pop(h), heap.Pop(h).(int), h.Len(), text.String(), isShout, s.(Shape).Area())
}

func sampleLocalTypes() {
	type entry struct {
		key   string
		count Counter
	}
	type alias = []entry
	const size = 2
	entries := make(alias, size)
	entries[1].count.Add(1)
	var plain struct {
		key   string
		count Counter
	} = entries[1]
	fmt.Printf("%v %+v\n", entries, plain)
}
