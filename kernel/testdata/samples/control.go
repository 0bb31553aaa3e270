package main

import (
	"errors"
	"fmt"
	"sort"
	"strconv"
	"strings"
	"sync"
	"time"
)

func fib(n int) int {
	if n < 2 {
		return n
	}
	return fib(n-1) + fib(n-2)
}

func even(n int) bool { return n == 0 || odd(n-1) }
func odd(n int) bool  { return n != 0 && even(n-1) }

func swapped(x, y int) (a, b int) {
	a, b = x, y
	return b, a
}

func sum(label string, xs ...float64) (total float64) {
	for _, x := range xs {
		total += x
	}
	fmt.Print(label, xs == nil, " ")
	return
}

func pair() (string, float64) { return "pair", 2 }

func parse(text string) (n int, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("parse: %w", err)
		}
	}()
	wide, err := strconv.ParseInt(text, 10, 64)
	n = int(wide)
	return
}

func safely(f func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = errors.New("recovered")
		}
	}()
	f()
	return nil
}

func countdown(n int) func(func(int, string) bool) {
	return func(yield func(int, string) bool) {
		for ; n > 0 && yield(n, strconv.Itoa(n)); n-- {
		}
	}
}

func sampleFunctions() {
	fmt.Println(fib(15), even(10), odd(10))
	fmt.Println(swapped(1, 2))
	fmt.Println(sum("none"), sum("two", 1, 2), sum("spread", []float64{3, 4}...), sum(pair()))
	fmt.Println(parse("12"))
	fmt.Println(parse("x"))
	f := fib
	fmt.Println(f(10))
	f = func(n int) int { return -n }
	fmt.Println(f(10), f == nil)
	var walk func(int) int
	walk = func(n int) int {
		if n == 0 {
			return 0
		}
		return n + walk(n-1)
	}
	fmt.Println(walk(1000), func(_ int, _ string) int { return 1 }(0, ""))
}

func sampleLoopVariables() {
	var funcs []func() int
	var pointers []*int
	for i := 0; i < 5; i++ {
		funcs = append(funcs, func() int { return i })
		if i == 1 {
			i++
			continue
		}
	}
	for i := range 3 {
		funcs = append(funcs, func() int { return i })
	}
	for i, v := range []int{7, 8} {
		funcs, pointers = append(funcs, func() int { return i + v }), append(pointers, &v)
	}
	for i := 0; i < 2; i++ {
		pointers = append(pointers, &i)
	}
	for _, f := range funcs {
		fmt.Print(f(), " ")
	}
	for _, p := range pointers {
		fmt.Print(*p, " ")
	}
}

func sampleRange() {
	n, rounds := 3, 0
	for i := range n {
		n, i = 10, i+5
		fmt.Print(i, " ")
	}
	for range 2 {
		rounds++
	}
	for i := range uint8(2) {
		fmt.Printf("%T ", i)
	}
	s := []int{1, 2, 3}
	for i, v := range s {
		s = append(s, v)
		i += 2
		s[2] = 9
	}
	var k, v int
	for k, v = range s {
	}
	array := [3]int{1, 2, 3}
	for i, x := range array {
		array[2] = 100
		fmt.Print(i, x, " ")
	}
	for _, x := range &array {
		fmt.Print(x, " ")
	}
	m := map[int]bool{1: true, 2: true, 3: true}
	for key := range m {
		rounds++
		clear(m)
		_ = key
	}
	var none map[string]int
	for range none {
		rounds++
	}
	fmt.Println(rounds, s, k, v)
}

func sampleRangeOverFunction() {
	for n, text := range countdown(9) {
		if n%2 == 0 {
			continue
		}
		if n < 4 {
			break
		}
		fmt.Print(text, " ")
	}
	for word := range strings.SplitSeq("a,b", ",") {
		fmt.Print(word, " ")
	}
}

func sampleLabels() {
outer:
	for i := range 4 {
	inner:
		for j := 0; ; j++ {
			product := i * j
			switch {
			case j > i:
				continue outer
			case product == 6:
				break outer
			case product == 2:
				break inner
			case j == 1:
				break
			}
			fmt.Print(i, j, " ")
		}
	}
	n := 0
again:
	if n++; n < 3 {
		goto again
	}
	for {
		step := 2
		if n += step; n > 6 {
			goto done
		}
	}
done:
	fmt.Println(n)
}

func sampleSwitch() {
	for n := range 6 {
		switch half := n / 2; n {
		default:
			fmt.Print("other ")
		case 0, 1:
			word := "small "
			fmt.Print(word)
			fallthrough
		case 2:
			fmt.Print(half, " ")
		case fib(4):
		}
	}
	switch ok := len(os()) > 0; ok {
	case true:
		fmt.Print("yes ")
	case false:
		fmt.Print("no ")
	}
	switch {
	}
	if n, err := strconv.Atoi("x"); err == nil {
		fmt.Println(n)
	} else if m := n + 1; m > 5 {
		fmt.Println("big")
	} else {
		fmt.Println(n, m, err)
	}
}

func os() string { return "any" }

func sampleAssignment() {
	a, b := 1, 2
	p := &a
	a, c := b, a
	b, d := a+10, b
	fmt.Println(a, b, c, d, *p)
	s := []int{0, 1, 2}
	i := 0
	i, s[i] = 1, 9
	s[1], s[2] = s[2], s[1]
	x, y := "x", "y"
	x, y = y, x
	{
		x, y := y, x
		a := a + 1
		fmt.Println(x, y, a)
	}
	var boxed any
	var ok bool
	boxed, ok = map[int]string{1: "one"}[1]
	_, s = 0, append(s, i)
	copy, macro := 3, 4
	fmt.Println(i, s, x, y, boxed, ok, copy, macro)
}

func sampleDefer() {
	defer fmt.Println("last")
	for i := range 3 {
		defer func(n int) { fmt.Print(n, i, " ") }(i * 10)
	}
	x, m := 1, map[int]int{1: 1}
	defer func() { fmt.Print(len(m), " ") }()
	defer delete(m, x)
	defer fmt.Println(pair())
	defer fmt.Print(x, " ")
	x = 2
	for range 200 {
		x++
	}
	defer fmt.Print(x, " ")
}

func sampleRecover() {
	var (
		m map[int]int
		p *struct{ n int }
		f func()
		e error
		s []int
	)
	zero := 0
	for _, bad := range []func(){
		func() { panic("x") }, func() { m[1] = 1 }, func() { p.n++ }, func() { f() }, func() { _ = e.Error() },
		func() { _ = s[0] }, func() { _ = 1 / zero }, func() { _ = s[:1] }, func() { _ = any(1).(string) }, func() { _ = *p }, func() {},
	} {
		fmt.Print(safely(bad), " ")
	}
	fmt.Println(safely(func() {
		defer func() { fmt.Print(safely(func() { panic("inner") }), " ") }()
		panic("outer")
	}))
	fmt.Println(safely(func() {
		defer func() { fmt.Print(recover(), " ") }()
		defer func() { panic("second") }()
		panic("first")
	}))
	fmt.Println(safely(func() {
		defer func() { fmt.Print(recover(), " ") }()
		defer func() { _, _ = parse("1") }()
		panic("kept")
	}))
	fmt.Println(recover())
}

func sampleGoroutines() {
	var (
		group sync.WaitGroup
		lock  sync.Mutex
		total int
	)
	squares := make(chan int, 8)
	for i := range 4 {
		group.Add(1)
		go func(n int, out chan<- int) {
			defer group.Done()
			out <- n * n
		}(i, squares)
		group.Go(func() {
			lock.Lock()
			defer lock.Unlock()
			total += i
		})
	}
	group.Wait()
	close(squares)
	var got []int
	for square := range squares {
		got = append(got, square)
	}
	sort.Ints(got)
	_, open := <-squares
	fmt.Println(got, total, open)
}

func sampleSelect() {
	in, done := make(chan any, 1), make(chan struct{})
	go func() { defer close(done); in <- nil; in <- 2; close(in) }()
loop:
	for {
		select {
		case v, ok := <-in:
			if !ok {
				break loop
			}
			fmt.Print(v, " ")
		case <-time.After(time.Minute):
		}
	}
	<-done
	out := make(chan float64, 1)
	for range 2 {
		select {
		case out <- 1:
			fmt.Print("sent ")
		default:
			fmt.Print("full ")
		}
	}
	var got float64
	select {
	case got = <-out:
	}
	fmt.Println(got, len(out), cap(out))
}

func sampleSharedClosure() {
	weights := map[int]float64{0: 1, 1: 2}
	score := func(n int) (total float64) {
		defer func() { total++ }()
		for i := range n {
			part := weights[i%2]
			total += part * float64(fib(i%5))
		}
		return total
	}
	results := make([]float64, 16)
	var group sync.WaitGroup
	for i := range results {
		group.Go(func() {
			for range 50 {
				results[i] += score(i)
			}
		})
	}
	group.Wait()
	fmt.Println(results)
}

func sampleOrderOfEvaluation() {
	next := 0
	tick := func() int { next++; return next }
	s, m := make([]int, 9), map[int]int{}
	s[tick()] += tick()
	m[tick()] <<= tick()
	m[tick()]++
	next += tick()
	fmt.Println(s, m, []int{tick(), tick()}, map[int]int{tick(): tick()}, next)
	for i := range func() int { fmt.Print("once "); return 2 }() {
		fmt.Print(i, " ")
	}
	for n := range countdown(2) {
		defer fmt.Print(n, " ")
	}
}
