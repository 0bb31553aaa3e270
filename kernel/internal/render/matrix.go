package render

import (
	"fmt"
	"strconv"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"
	"gonum.org/v1/gonum/mat"

	"github.com/prefbook/prefbook/recsys"
)

const wholeSide, endSide = 16, 5 // a side longer than wholeSide shows endSide at each end

// matrix shows m's corners and shape, without copying the rest.
func matrix(m mat.Matrix) Data {
	height, width := m.Dims()
	shape := fmt.Sprintf("%d × %d matrix", height, width)
	if height == 0 || width == 0 {
		return Data{Data: map[string]any{plainText: shape}}
	}
	rows, columns := ends(height), ends(width)
	if len(rows) < height || len(columns) < width {
		shape += ", of which the first and last rows and columns are shown"
	}
	labels := make([]string, len(rows))
	for k, r := range rows {
		labels[k] = strconv.Itoa(r)
	}
	table := []series.Series{series.New(labels, series.String, "row")}
	for _, c := range columns {
		values := make([]float64, len(rows))
		for k, r := range rows {
			values[k] = m.At(r, c)
		}
		table = append(table, series.New(values, series.Float, strconv.Itoa(c)))
	}
	shown := recsys.Show(dataframe.New(table...))
	return Data{Data: map[string]any{"text/html": shown.HTML() + "<small>" + shape + "</small>", plainText: shown.String() + "\n" + shape}}
}

func ends(n int) (indices []int) {
	for i := 0; i < n; i++ {
		if n > wholeSide && i == endSide {
			i = n - endSide
		}
		indices = append(indices, i)
	}
	return indices
}
