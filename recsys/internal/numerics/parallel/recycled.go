package parallel

import "sync"

// Recycled lets a fit's many rounds of parallel work share their scratch space. Call the result
// once a round, for a scratch function that hands out the earlier rounds' values before new ones.
func Recycled[S any](scratch func() S) (round func() func() S) {
	var (
		lock sync.Mutex
		made []S
	)
	return func() func() S {
		used := 0
		return func() S {
			lock.Lock()
			defer lock.Unlock()
			if used++; used > len(made) {
				made = append(made, scratch())
			}
			return made[used-1]
		}
	}
}
