package main

import (
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-gota/gota/dataframe"

	"github.com/prefbook/prefbook/recsys"
	"github.com/prefbook/prefbook/recsys/frames"
)

// topNLogs measures TopN on the logs in time that are in PREFBOOK_DATA.
func (s suite) topNLogs() {
	root := os.Getenv("PREFBOOK_DATA")
	if root == "" {
		log.Fatal("topn-logs needs PREFBOOK_DATA, with the folders beauty, sports, tafeng and online-retail")
	}
	header("Log", "Lists", "`BuyAgain`", "`TopN`", "Fit", "One request", "Everyone's lists")
	report := func(name string, split recsys.Split, repeats ...bool) {
		var m *recsys.TopNModel
		fit := measure(func() { m = must(recsys.TopN{}.Fit(s.ctx, split.Train)) })
		everyone := result{seconds: measure(func() { check(m.Recommend(10).Err) }).seconds}
		trivial := must(recsys.BuyAgain{}.Fit(s.ctx, split.Train))
		for _, repeats := range repeats {
			lists, test := "new items", split.Test
			if repeats {
				lists, test = "with repeats", split.WithRepeats().Test
			}
			r := recsys.Request{Repeats: repeats}
			row(name, lists, s.ndcg(trivial, r, test), s.ndcg(m, r, test), fit.String(), s.request(m).String(), everyone.String())
		}
	}
	for _, name := range []string{"beauty", "sports", "tafeng"} {
		steps := stepLog{folder: filepath.Join(root, name)}
		if s.wanted.MatchString(name + " last") {
			report(name, must(steps.log(steps.rows()).LeaveLastOut()), name == "tafeng")
		}
		if name != "tafeng" && s.wanted.MatchString(name+" papers") {
			row(name, "as in the papers", "", s.asInThePapers(steps))
		}
		if name == "beauty" && s.wanted.MatchString(name+" unsold") {
			row(name, "unsold items", "", s.unsold(steps))
		}
	}
	if s.wanted.MatchString("online-retail last") {
		lines := recsys.Source{Path: filepath.Join(root, "online-retail")}.DataFrame("Quantity")
		lines = frames.Filter(lines, func(r frames.Row) bool { return r.Number("Quantity") > 0 })
		orders := must(recsys.Source{Frame: lines, SkipAnonymous: true}.Log(recsys.Columns{}))
		report("online-retail", must(orders.SplitAt(time.Date(2011, 11, 10, 0, 0, 0, 0, time.UTC))), false, true)
	}
}

// stepLog is a folder with log.tsv, and perhaps items.tsv.
type stepLog struct{ folder string }

func (l stepLog) rows() dataframe.DataFrame {
	return recsys.Source{Path: filepath.Join(l.folder, "log.tsv")}.DataFrame("step")
}

func (l stepLog) log(rows dataframe.DataFrame) *recsys.Log {
	events := must(recsys.LogFromDataFrame(rows, recsys.Columns{}))
	items := filepath.Join(l.folder, "items.tsv")
	if _, err := os.Stat(items); err != nil {
		return events
	}
	return events.WithCatalogue(must(recsys.ReadCatalogue(items, recsys.CatalogueColumns{})))
}

// withoutLast leaves out each user's last step.
func withoutLast(rows dataframe.DataFrame) dataframe.DataFrame {
	last := map[string]float64{}
	steps := rows.Col("step").Float()
	for k, user := range rows.Col("user").Records() {
		last[user] = max(last[user], steps[k])
	}
	return frames.Filter(rows, func(r frames.Row) bool { return r.Number("step") < last[r.Text("user")] })
}

// asInThePapers does not train on each user's last item but one, and only folds it in.
func (s suite) asInThePapers(l stepLog) string {
	rows := l.rows()
	earlier := must(l.log(withoutLast(rows)).LeaveLastOut())
	m := must(recsys.TopN{}.Fit(s.ctx, earlier.Train))
	m = must(m.FoldIn(s.ctx, must(recsys.KnownTo(m, earlier.Test))))
	return s.ndcg(m, recsys.Request{}, must(l.log(rows).LeaveLastOut()).Test)
}

// unsold takes the items whose id ends in 0 out of training, and ranks those alone, for the users whose last item is one.
func (s suite) unsold(l stepLog) string {
	hidden := func(item string) bool { return strings.HasSuffix(item, "0") }
	split := must(l.log(l.rows()).LeaveLastOut())
	train := must(split.Train.Filter(func(_, item string, _ float64) bool { return !hidden(item) }))
	test := must(split.Test.Filter(func(_, item string, _ float64) bool { return hidden(item) }))
	m := must(recsys.TopN{}.Fit(s.ctx, train))
	return s.ndcg(m, recsys.Request{Among: slices.DeleteFunc(m.Unsold(), func(item string) bool { return !hidden(item) })}, test)
}

// ndcg is the mean NDCG@10 of a request's lists, over the test's users whom the model knows.
func (s suite) ndcg(m recsys.Fitted, r recsys.Request, test *recsys.Ratings) string {
	r.Users = slices.DeleteFunc(test.Users(), func(user string) bool { return len(m.Seen(user)) == 0 })
	lists := recsys.Recommend(s.ctx, m, r)
	check(lists.Err)
	items, ranks := lists.Col("item").Records(), lists.Col("rank").Float()
	sum := 0.0
	for k, user := range lists.Col("user").Records() {
		wanted, _ := test.Of(user)
		if !slices.Contains(wanted, items[k]) {
			continue
		}
		ideal := 0.0
		for place := range min(len(wanted), 10) {
			ideal += 1 / math.Log2(float64(place+2))
		}
		sum += 1 / math.Log2(ranks[k]+1) / ideal
	}
	return fmt.Sprintf("%.4f", sum/float64(len(r.Users)))
}
