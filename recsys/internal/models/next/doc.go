// Package next ranks what a user will pick next, from a log in time and a catalogue, in two stages.
//
//	log.go, visits.go    events, grouped into visits
//	tables.go, links.go  what a log says of its items, alone and in pairs
//	view.go              the first stage: a fixed mix of those lists a user's candidates
//	signals.go           the row of signals that describes one item for one user
//	network.go, train.go the second stage: small networks, under a softmax over the catalogue
//	cases.go, fit.go     its lessons: the end of the log, with signals from tables of the rest
//	choose.go            the check against the trivial lists
//	model.go, explain.go scores, lists and reasons
//	again.go             the trivial list with repeats
//
// A score is the log of the item's expected share of the user's next picks. Outside the user's shortlist it is held
// under a ceiling that falls with the mix. So every item has a score that no request changes, and yet the best under any
// filter are found by going down the mix until the ceiling rules out the rest.
package next
