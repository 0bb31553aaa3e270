package games

import "slices"

// Standings is all that a leaderboard says of each item. A field but for the first two may be nil.
type Standings struct {
	Groups      Groups
	Strengths   []float64 // centred in each group
	Margins     []float64 // half the width of each one's 95% interval
	Best, Worst []int32   // the range of its ranks within its group, from 0
	Games       []float64
	Inseparable []int32 // as the function of that name gives it
	Last        []int64 // the time of its latest game
	Stopped     []bool  // it no longer plays, and so ranks below all who do
}

// Ranked lists each group's items in the order of their ranks. It leaves out an item that met no other.
func (s Standings) Ranked() [][]int32 {
	lists := slices.DeleteFunc(s.Groups.Standings(s.Strengths), func(items []int32) bool { return len(items) < 2 })
	for k := 0; k < len(lists) && s.Stopped != nil; k++ {
		playing := slices.DeleteFunc(slices.Clone(lists[k]), func(i int32) bool { return s.Stopped[i] })
		stopped := slices.DeleteFunc(lists[k], func(i int32) bool { return !s.Stopped[i] })
		lists[k] = append(playing, stopped...)
	}
	return lists
}
