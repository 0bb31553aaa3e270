package kernel_test

import "testing"

func TestAPanicInGotasGroupsPointsToFrames(t *testing.T) {
	c := startWithImports(t)
	c.expect(`df := dataframe.LoadRecords([][]string{{"shop", "total"}, {"a", "1"}})`, "")
	const aggregate = `df.GroupBy("shop").Aggregation([]dataframe.AggregationType{dataframe.Aggregation_SUM}, []string{"totl"})`
	c.expectFailure(aggregate, "line 1", "frames.Group")
	c.expectFailure("n := 1\nsums := "+aggregate, "line 2", "frames.Group")
	c.expectFailure("func sums() dataframe.DataFrame {\n\treturn "+aggregate+"\n}\nsums()", "line 2", "frames.Group")
	c.expectFailure("df.GroupBy(`shop`).\n\tAggregation([]dataframe.AggregationType{dataframe.Aggregation_MEAN}, []string{`totl`})", ", line ", "frames.Group")
}
