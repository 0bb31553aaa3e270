package ridge

import "math"

// Load starts a problem from normal equations that are already summed. lower lists the matrix's
// lower triangle row by row.
func (s *System) Load(lower, right []float32) {
	s.Reset(nil)
	for i := range s.n {
		for j, v := range lower[i*(i+1)/2:][:i+1] {
			s.gram[j*s.width+i] = v
		}
		s.gram[i*s.width+s.n] = right[i]
	}
}

// LogDet is the log-determinant of the system's matrix. It may follow Solve.
func (s *System) LogDet() (sum float64) {
	for _, inverse := range s.inverse {
		sum -= 2 * math.Log(float64(inverse))
	}
	return sum
}
