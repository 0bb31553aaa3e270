package ridge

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
