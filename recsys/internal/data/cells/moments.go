package cells

// Moments describes the known cells of one column.
type Moments struct {
	Known, Mean float64
	Scatter     float64 // the sum of squared distances from the mean
	Constant    bool    // no two of the cells differ
}

// SquaredError is the sum of the cells' squared distances from a value.
func (m Moments) SquaredError(value float64) float64 {
	offset := m.Mean - value
	return m.Scatter + m.Known*offset*offset
}

// ColumnMoments describes each column.
func (t Table) ColumnMoments() []Moments {
	rows, columns := t.Dims()
	moments := make([]Moments, columns)
	last := make([]float64, columns)
	for k, c := range t.Values.Col {
		moments[c].Mean += t.Values.Val[k]
		last[c] = t.Values.Val[k]
	}
	stored := t.Values.ColumnCounts()
	for c, missing := range t.Missing.ColumnCounts() {
		m := &moments[c]
		zeros := rows - missing - stored[c]
		m.Known = float64(rows - missing)
		m.Mean /= max(m.Known, 1)
		m.Scatter = float64(zeros) * m.Mean * m.Mean
		m.Constant = zeros == 0 || stored[c] == 0
	}
	for k, c := range t.Values.Col {
		m := &moments[c]
		x := t.Values.Val[k]
		m.Scatter += (x - m.Mean) * (x - m.Mean)
		m.Constant = m.Constant && x == last[c]
	}
	return moments
}

// Scatter is the sum of all known cells' squared distances from their columns' means.
func (t Table) Scatter() (sum float64) {
	for _, m := range t.ColumnMoments() {
		sum += m.Scatter
	}
	return sum
}
