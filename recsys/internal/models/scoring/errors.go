package scoring

import "errors"

// ErrNoCandidates is a mistake in a notebook, but to a server it is an empty list: all may be out of stock.
var ErrNoCandidates = errors.New("no item is left by Among, Except and Category")
