package recsys

import (
	"strconv"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/prefbook/prefbook/recsys/internal/models/blend"
	"github.com/prefbook/prefbook/recsys/internal/output/gota"
)

// Vectors gives a factor model's users and items as frames, for a vector index or another program: the
// column "user" or "item", and then "v1", "v2" and so on. The dot product of a user's row and an item's is
// the model's score, so biases and popularity take a few columns after the factors.
func Vectors(m Model) (users, items dataframe.DataFrame) {
	scorer, err := scorerOf(m)
	if err != nil {
		failed := gota.Failed("Vectors: %w", err)
		return failed, failed
	}
	ofUsers, ofItems := blend.Vectors(scorer.Engine)
	if ofUsers == nil {
		failed := gota.Failed("Vectors: the model's score is not a product of factors, as that of MF, ImplicitALS or BPR is")
		return failed, failed
	}
	return vectorFrame("user", scorer.Users.Names(), ofUsers), vectorFrame("item", scorer.Items.Names(), ofItems)
}

func vectorFrame(kind string, names []string, dimensions [][]float64) dataframe.DataFrame {
	if err := gota.Check("the vectors", float64(len(names)), len(dimensions)+1); err != nil {
		return gota.Failed("Vectors: %w", err)
	}
	columns := []series.Series{gota.Text(kind, names)}
	for d, values := range dimensions {
		columns = append(columns, gota.Floats("v"+strconv.Itoa(d+1), values))
	}
	return dataframe.New(columns...)
}
