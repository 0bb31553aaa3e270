package main

import (
	"container/list"
	"encoding/json"
	"fmt"
	"math/big"
	"math/rand/v2"
	"reflect"
	"sort"
	"strings"
	"sync/atomic"
)

type point struct{ X, Y float64 }

type rating struct {
	user, item string
	value      float64
}

type Base struct {
	ID   int `json:"id"`
	tags []string
}

type Film struct {
	Base
	*point `json:"-"`
	Title  string `json:"title,omitempty"`
}

type node struct {
	value       int
	left, right *node
}

func (n *node) insert(v int) *node {
	switch {
	case n == nil:
		return &node{value: v}
	case v < n.value:
		n.left = n.left.insert(v)
	default:
		n.right = n.right.insert(v)
	}
	return n
}

func (n *node) each(visit func(int)) {
	if n != nil {
		n.left.each(visit)
		visit(n.value)
		n.right.each(visit)
	}
}

type trie struct {
	next  [3]*trie
	named map[string]*trie
	kids  []trie
}

type (
	author struct{ books []*book }
	book   struct {
		by    author
		title string
	}
)

func moved(p point) point { p.X++; return p }

func sampleStructsAreCopied() {
	a := point{1, 2}
	b, p := a, &a
	b.X, p.Y = 10, 20
	points := []point{a, {Y: 3}}
	first := points[0]
	first.X = 99
	for _, q := range points {
		q.Y = -1
	}
	points[1].X++
	points[0], points[1] = points[1], points[0]
	var boxed any = a
	grid := [2][2]int{{1, 2}, {3, 4}}
	other := grid
	other[0][0], a.X = 9, 5
	fmt.Println(a, b, *p, p, points, moved(a), a, boxed, grid, other, a == *p, grid == other, a != b)
}

func sampleLiteralsAreFresh() {
	var all []*point
	var rows [][]int
	for i := range 3 {
		p, row := point{}, []int{0, 0}
		var counts [2]int
		p.X += float64(i)
		row[0] += i
		counts[0]++
		all, rows = append(all, &p, &point{}), append(rows, row, counts[:])
	}
	all[1].Y = 7
	fmt.Println(*all[0], *all[1], *all[3], *all[4], rows)
	fmt.Println([...]string{2: "c", 0: "a"}, []*point{{1, 2}}[0].Y, map[point][]int{{1, 2}: {3}}, []any{nil, 1, point{}}, struct{ a, b int }{1, 2}, [][]int{nil, {}})
}

func sampleEmbedding() {
	f := Film{Base: Base{ID: 1}, point: &point{1, 2}, Title: "Up"}
	f.ID++
	f.X += 2
	f.tags = append(f.tags, "new")
	g := &Film{Base{2, nil}, nil, ""}
	g.Base.ID *= f.ID
	fmt.Println(f.Base, f.X, f.Title, g.ID, g.point == nil)
	fmt.Printf("%v %+v %#v %T %T %6.2f\n", *g, g, rating{"u", "i", 4}, g, f.ID, *f.point)
	encoded, err := json.Marshal([]Film{f, *g})
	fmt.Println(string(encoded), err)
	var decoded Film
	err = json.Unmarshal([]byte(`{"id": 7, "title": "Heat"}`), &decoded)
	fmt.Println(decoded.ID, decoded.Title, err, reflect.DeepEqual(f.Base, Base{2, []string{"new"}}))
}

func sampleMaps() {
	byUser := map[string]map[string]float64{}
	lists, seen := map[string][]rating{}, map[[2]string]struct{}{}
	for _, r := range []rating{{"b", "x", 1}, {"a", "x", 2}, {"b", "y", 3}} {
		if byUser[r.user] == nil {
			byUser[r.user] = make(map[string]float64)
		}
		byUser[r.user][r.item] += r.value
		lists[r.user] = append(lists[r.user], r)
		seen[[2]string{r.user, r.item}] = struct{}{}
	}
	_, ok := seen[[2]string{"a", "y"}]
	missing, found := lists["z"]
	delete(byUser["b"], "x")
	pointers := map[int]*point{1: {}}
	pointers[1].X = 4
	values := map[string]any{"nil": nil, "n": 1}
	values["other"] = nil
	words := map[int]string{}
	words[1] += "a"
	fmt.Println(byUser, lists, len(seen), ok, missing == nil, found, byUser["z"]["z"], lists["b"][1].item, *pointers[1], values, words, map[int]point{}[3].X)
}

func sampleSlices() {
	s := make([]int, 2, 10)
	t := append(s, 1)
	u := append(s, 2)
	v := append(s[:1:1], 3)
	var none []int
	none = append(none, nil...)
	fmt.Println(s, t, u, v, cap(s[1:]), none == nil, append(t[:1], t[2:]...), s[:4], [2]int(u), len([3]int{}), append([]error{}, nil), append([][]int{}, nil, s))
	var at uint8 = 1
	fmt.Println(u[at], u[at:], make([]bool, at), copy(s, u[1:]), s)
}

func sampleSorting() {
	ratings := []rating{{"b", "x", 1}, {"a", "x", 2}, {"c", "y", 2}}
	sort.SliceStable(ratings, func(i, j int) bool { return ratings[i].value > ratings[j].value })
	scores := []float64{3, 1, 2}
	sort.Sort(sort.Reverse(sort.Float64Slice(scores)))
	fmt.Println(ratings, scores, sort.Search(3, func(i int) bool { return scores[i] < 3 }), strings.Map(func(r rune) rune { return r + 1 }, "abc"))
}

func sampleRecursiveTypes() {
	var root *node
	for _, v := range []int{3, 1, 4, 1, 5} {
		root = root.insert(v)
	}
	root.left, root.right = root.right, root.left
	root.left.value *= 10
	root.each(func(v int) { fmt.Print(v, " ") })
	root.right = nil
	fmt.Println(root.right == nil, node{1, nil, nil} == node{value: 1}, *root.left.right)
	t := &trie{named: map[string]*trie{}, kids: []trie{{}}}
	t.next[1] = t
	t.named["self"] = t.next[1]
	t.kids = append(t.kids, trie{})
	t.kids[1].next[0] = t
	for i, child := range t.next {
		fmt.Print(i, child == t, " ")
	}
	b := &book{title: "Emma"}
	b.by.books = append(b.by.books, b)
	fmt.Println(t.named["self"] == t, len(t.kids[1].next[0].kids), len(t.next), b.by.books[0].title)
}

func sampleLibraryTypes() {
	random := rand.New(rand.NewPCG(1, 2))
	var total big.Int
	total.Exp(big.NewInt(2), big.NewInt(80), nil)
	var hits atomic.Int64
	hits.Add(2)
	queue := list.New()
	queue.PushBack(point{1, 2})
	logger := struct {
		strings.Builder
		lines int
	}{}
	logger.WriteString("embedded")
	fmt.Fprint(&logger, "!")
	fmt.Println(random.IntN(100), random.Perm(3), &total, hits.Load(), queue.Front().Value.(point).Y, logger.String(), logger.lines)
}

func sampleCopiesAndPointers() {
	a, b := point{1, 1}, point{2, 2}
	a, b = b, a
	p := &a
	pp := &p
	x := &(*pp).X
	*x, b = 7, *p
	**pp = point{b.Y, a.X}
	keep := func(q point, row [2]int) (*point, *int) { q.X, row[0] = -1, -1; return &q, &row[0] }
	row := [2]int{5, 6}
	q, n := keep(a, row)
	r, _ := keep(b, row)
	byName := map[string]point{"a": a}
	for _, v := range byName {
		v.X = 100
	}
	queue := make(chan point, 1)
	queue <- a
	list := append([]point{}, a)
	later := func() point { return a }
	first := later()
	a.Y = 50
	numbers := &[]int{1}
	*numbers = append(*numbers, 2)
	fmt.Println(a, b, *q, *r, *n, row, byName, <-queue, list, first, later(), *numbers, (*numbers)[1])
}

// Go leaves this order open, but programs lean on its compiler's: a target's operands are read after the calls.
func sampleTargetsAfterCalls() {
	func() {
		list, at := []int{0, 0}, 0
		grow := func() int {
			list = append(list[:len(list):len(list)], 0)
			at++
			return 7
		}
		list[0] = grow()
		fmt.Println(list)
		list[at] = grow()
		fmt.Println(list)
		list[1], list[at] = 5, grow()
		fmt.Println(list)
		list[at], at = grow(), 0
		fmt.Println(list)
	}()
}

func sampleVariablesAfterCalls() {
	decode := func() (film Film, err error) { return film, json.Unmarshal([]byte(`{"title": "Up"}`), &film) }
	film, _ := decode()
	fmt.Println(film.Title)
	n, cells := 0, []int{0}
	next := func() int {
		n++
		cells[0] += 10
		return n
	}
	a, b := n, next()
	fmt.Println(a, b)
	sum := n + next()
	fmt.Println(sum)
	pair := func(x, y int) int { return 100*x + y }
	fmt.Println(pair(n, next()))
	fmt.Println(pair(cells[0], next()))
	fmt.Println([]int{n, next()})
	fmt.Println(point{float64(n), float64(next())})
	cells = append(cells, n, next())
	fmt.Println(cells)
	if n < next() {
		fmt.Println("read before")
	}
	for n < next() {
		fmt.Println("read before")
		break
	}
	fmt.Println(len(cells) > 0 && n == next())
	n += next()
	cells[0] += next()
	fmt.Println(n, cells[0])
	stack := []int{1, 2, 3}
	pop := func() int {
		last := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		return last
	}
	stack = append(stack, pop()+pop())
	fmt.Println(stack)
	fmt.Println(len(stack), pop())
	fmt.Println(n, next())
}
