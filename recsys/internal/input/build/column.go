package build

// column holds numbers in half the room, until one comes that does not fit it exactly.
type column[Wide float64 | int64, Narrow float32 | uint32] struct {
	narrow []Narrow
	wide   []Wide
}

func (c *column[Wide, Narrow]) len() int { return len(c.narrow) + len(c.wide) }

func (c *column[Wide, Narrow]) add(x Wide) {
	if c.wide == nil && Wide(Narrow(x)) == x {
		c.narrow = append(c.narrow, Narrow(x))
		return
	}
	if c.wide == nil {
		c.wide = make([]Wide, 0, cap(c.narrow)-len(c.narrow))
		c.narrow = append([]Narrow(nil), c.narrow...) // gives up the room that is left
	}
	c.wide = append(c.wide, x)
}

func (c *column[Wide, Narrow]) at(k int) Wide {
	if k < len(c.narrow) {
		return Wide(c.narrow[k])
	}
	return c.wide[k-len(c.narrow)]
}
