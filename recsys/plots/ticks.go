package plots

import (
	"math"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg/draw"
)

func tickAt(x float64) plot.Tick {
	label := strconv.FormatFloat(x, 'g', 12, 64)
	if rounded, err := strconv.ParseFloat(label, 64); err == nil && math.Abs(x) >= 1e4 && math.Abs(x) < 1e12 {
		label = humanize.Commaf(rounded)
	}
	return plot.Tick{Value: x, Label: label}
}

// roundTicks marks about five multiples of 1, 2 or 5 times a power of ten.
func roundTicks(low, high float64) (ticks []plot.Tick) {
	const most = 7
	power := math.Pow(10, math.Floor(math.Log10((high-low)/most)))
	step := power
	for _, multiple := range []float64{2, 5, 10} {
		if (high-low)/step >= most {
			step = multiple * power
		}
	}
	for k := range most {
		if x := (math.Ceil(low/step) + float64(k)) * step; x <= high+step*1e-9 {
			ticks = append(ticks, tickAt(x))
			if 1e-6 < step && step < 1 && math.Abs(x) < 1e4 {
				ticks[len(ticks)-1].Label = strconv.FormatFloat(x, 'f', int(math.Ceil(-math.Log10(step)-1e-9)), 64)
			}
		}
	}
	return ticks
}

// wholeTicks is roundTicks for things that are counted.
func wholeTicks(low, high float64) (ticks []plot.Tick) {
	for _, t := range roundTicks(low, high) {
		if whole := math.Round(t.Value); math.Abs(t.Value-whole) < 1e-9 {
			ticks = append(ticks, tickAt(whole))
		}
	}
	return ticks
}

// logTicks marks powers of ten, with 2 and 5 times each where there is room.
func logTicks(low, high float64) (ticks []plot.Tick) {
	decades, multiples := math.Log10(high)-math.Log10(low), []float64{1}
	if decades < 1 {
		return roundTicks(low, high)
	} else if decades < 2.5 {
		multiples = []float64{1, 2, 5}
	}
	for power := math.Floor(math.Log10(low)); power <= math.Log10(high)+1e-9; power += math.Ceil(decades / 7) {
		for _, multiple := range multiples {
			if x := multiple * math.Pow(10, power); low <= x && x <= high {
				ticks = append(ticks, tickAt(x))
			}
		}
	}
	return ticks
}

// ticksAt marks the given values, if they are few, short and far enough apart on the axis.
func ticksAt(axis *plot.Axis, values []float64) {
	values = slices.Compact(slices.Sorted(slices.Values(values)))
	var ticks plot.ConstantTicks
	for k, x := range values {
		ticks = append(ticks, tickAt(x))
		if len(ticks[k].Label) > 6 || k > 0 && axis.Norm(x)-axis.Norm(values[k-1]) < 0.06 {
			return
		}
	}
	axis.Tick.Marker = ticks
}

// nameRows labels the y axis with as many of the names as there is room for.
func nameRows(p *plot.Plot, names []string, c draw.Canvas) {
	var ticks plot.ConstantTicks
	for k := 0; k < len(names); k += 1 + int(float64(len(names))*float64(tickSize/c.Size().Y)*1.25) {
		ticks = append(ticks, plot.Tick{Value: float64(-k), Label: fit(names[k], p.Y.Tick.Label, c.Size().X*0.62) + " "})
	}
	p.Y.Min, p.Y.Max = 0.5-float64(len(names)), 0.5
	p.Y.Tick.Marker, p.Y.Tick.Length, p.Y.Width, p.Y.Padding = ticks, 0, 0, 0
}
