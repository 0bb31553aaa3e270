package notebooks_test

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// These checks work each verdict out again from the tables that the notebook shows, as a reader would.

// verdicts are a notebook's claims that have yet to be checked.
type verdicts struct {
	t    *testing.T
	rows table
}

func verdictsOf(t *testing.T, r run, synthetic bool) *verdicts {
	v := &verdicts{t: t, rows: slices.Concat(r.with(t, "claim", "verdict")...)}
	for _, row := range v.rows {
		if strings.Contains(row["verdict"], "SYNTHETIC") != synthetic {
			t.Errorf("%q has the verdict %q", row["claim"], row["verdict"])
		}
	}
	if synthetic && strings.Contains(strings.ToLower(r.text), "reproduced") {
		t.Error("a run on synthetic data speaks of reproducing")
	}
	t.Cleanup(func() {
		if len(v.rows) > 0 && !t.Failed() {
			t.Errorf("nothing checks %v", v.rows)
		}
	})
	return v
}

// want checks the first claim that holds the given words. It should be true if the margin is positive, and
// false if negative. At 0, the digits shown cannot decide.
func (v *verdicts) want(words string, margin float64) {
	v.t.Helper()
	k := slices.IndexFunc(v.rows, func(row map[string]string) bool { return strings.Contains(row["claim"], words) })
	if k < 0 {
		v.t.Fatalf("there is no verdict on %q", words)
	}
	row := v.rows[k]
	v.rows = slices.Delete(v.rows, k, k+1)
	holds := row["verdict"] == "reproduced" || strings.HasPrefix(row["verdict"], "yes")
	if math.IsNaN(margin) || margin != 0 && holds != (margin > 0) {
		v.t.Errorf("%q is %q (%s), but the tables give a margin of %v", row["claim"], row["verdict"], row["evidence"], margin)
	}
}

// beats is the margin by which a row of a paired test shows a significant lead.
func beats(difference float64, p string) float64 {
	if number(p) > 0.05 {
		return -1
	}
	return min(difference, 0.05-number(p))
}

func checkPLPAVerdicts(t *testing.T, r run, synthetic bool) {
	v := verdictsOf(t, r, synthetic)
	pairs := slices.Concat(r.with(t, "model", "less", "NDCG@10")...)
	lead := func(rows table, model, rival string) float64 {
		row := rows.row(t, "model", model, "less", rival)
		return beats(number(row["NDCG@10"]), row["p"])
	}
	predictors := []string{"UPCC", "IVS", "pLSA", "MF"}
	for _, model := range []string{"pLPA", "ER"} {
		margin := 1.0
		for _, rival := range predictors {
			margin = min(margin, lead(pairs, model, rival))
		}
		v.want(model+" beats all four", margin)
	}

	all := r.with(t, "training users", "MAE")[0]
	contest := all[min(6, len(all)-6):][:6] // the second size, if there is one
	gap := func(a, b, metric string) float64 {
		return number(contest.row(t, "method", a)[metric]) - number(contest.row(t, "method", b)[metric])
	}
	disagreement, longLists := -1.0, gap("pLPA", "ER", "NDCG@20")
	for k, a := range predictors {
		longLists = min(longLists, gap("pLPA", a, "NDCG@20"))
		for _, b := range predictors[:k] {
			disagreement = max(disagreement, gap(a, b, "MAE")*gap(a, b, "NDCG@10"))
		}
	}
	v.want("MAE and NDCG disagree", disagreement)
	v.want("long lists", longLists)
	race := r.with(t, "seconds")[0]
	v.want("orders of magnitude", math.Trunc((number(race[0]["seconds"])/number(race[3]["seconds"])-100)/2))

	curve := r.with(t, "classes", "as published")[0]
	sweep := r.with(t, "model", "less")[1]
	peak, most := number(sweep[0]["model"]), curve[len(curve)-1]["classes"]
	highest := slices.MaxFunc(curve, func(a, b map[string]string) int {
		return cmp.Compare(number(a["as published"]), number(b["as published"]))
	})
	if curve.row(t, "classes", fmt.Sprint(peak))["as published"] != highest["as published"] {
		t.Errorf("the peak is said to be at %v classes, in %v", peak, curve)
	}
	v.want("peaks at 6 to 8", min(peak-5.5, 8.5-peak))
	v.want("overfits", lead(sweep, sweep[0]["model"], most+" as published"))
	v.want("priors should help", lead(sweep, most+" with priors", sweep[0]["model"]))

	gain := func(row map[string]string) float64 { return beats(number(row["gain"]), row["p"]) }
	mixings := r.with(t, "mixing")[0]
	v.want("normalising", -max(gain(mixings[0]), gain(mixings[1]), gain(mixings[2])))
	v.want("mixing log γ", gain(mixings.row(t, "mixing", "log γ")))
	v.want("200 steps", gain(r.with(t, "steps", "gain")[0][0]))

	today := r.with(t, "model", "less")[2]
	trails := func(model string) float64 {
		row := today.row(t, "model", model, "less", "MF")
		return beats(-number(row["NDCG@10"]), row["p"])
	}
	v.want("default PLPA", lead(today, "PLPA", "the paper's pLPA"))
	v.want("beat pairs with classes", trails("PLPA"))
	v.want("beat pairs with factors", trails("LowRankBT"))
	v.want("(LowRankBT) beat stars", lead(today, "LowRankBT", "MF"))
	means := r.with(t, "model", "NDCG@10", "fit")[0]
	blend := 1.0
	for _, row := range means {
		if row["model"] != "Blend" {
			blend = min(blend, number(means.row(t, "model", "Blend")["NDCG@10"])-number(row["NDCG@10"]))
		}
	}
	v.want("a blend", blend)
}

func checkLogisticPCAVerdicts(t *testing.T, r run, synthetic bool) {
	v := verdictsOf(t, r, synthetic)
	// These two have no table: their evidence is a single figure.
	v.want("ALS iteration", 0.5-number(v.rows[0]["evidence"]))
	party := strings.Fields(v.rows[len(v.rows)-1]["evidence"])
	v.want("party line", number(party[len(party)-1])-0.9)

	asPrinted := -1.0
	if row := r.with(t, "minimum, printed")[0][0]; !synthetic {
		asPrinted = 0.05 - math.Abs(number(row["minimum, ours"])/number(row["minimum, printed"])-1)
	}
	v.want("as printed", asPrinted)

	for _, errors := range r.with(t, "PCA", "balanced, paper") {
		matches, better := 1.0, 1.0
		for _, linear := range errors[:len(errors)/2] {
			logistic := errors.row(t, "PCA", "logistic", "L", linear["L"])
			for _, kind := range []string{"minimum", "balanced"} {
				matches = min(matches, 0.05-math.Abs(number(linear[kind])/number(linear[kind+", paper"])-1))
				better = min(better, number(linear[kind])-number(logistic[kind]))
			}
		}
		if !synthetic {
			v.want("matches the rescaled table", matches)
		}
		v.want("reconstructs better", better)
	}

	race := r.with(t, "linear dimensions")[0]
	for set, claimed := range map[string]int{"MS Web": 6, "the ads": 7} {
		if synthetic {
			set = "the stand-in for " + set
		}
		behind := 1.0
		for _, row := range race[:min(claimed-1, len(race))] {
			if row[set] != "–" {
				behind = min(behind, number(row[set])-1)
			}
		}
		v.want(fmt.Sprintf("worth %d linear ones on %s", claimed, set), behind)
	}

	hidden := r.with(t, "log-loss, hidden")[0]
	over := func(a, b int, measure string) float64 { return number(hidden[a][measure]) - number(hidden[b][measure]) }
	v.want("a penalty help", over(1, 2, "log-loss, hidden"))
	v.want("hidden cells better", min(over(0, 2, "log-loss, hidden"), over(2, 0, "AUC, hidden")))

	for _, row := range r.with(t, "against", "p (Holm)")[0] {
		v.want("recommend better than "+row["model"]+"?", beats(-number(row["difference"]), row["p (Holm)"]))
	}
	ahead := 1.0
	for _, row := range r.with(t, "AUC, logistic")[0] {
		ahead = min(ahead, number(row["AUC, logistic"])-number(row["AUC, linear"]))
	}
	v.want("better features", ahead)
}

// The outputs that are shipped come from a full run on the real data.
func TestShippedVerdictsFollowFromTheirTables(t *testing.T) {
	checkPLPAVerdicts(t, outputsOf(shipped("02-plpa.ipynb")), false)
	checkLogisticPCAVerdicts(t, outputsOf(shipped("03-logistic-pca.ipynb")), false)
}

var ownModelVerdict = regexp.MustCompile(`(?m)^"(.+)" (beats|loses to|cannot be told from) "(.+)": `)

func checkOwnModelVerdicts(t *testing.T, r run, _ bool) {
	found := ownModelVerdict.FindAllStringSubmatch(r.text, -1)
	if len(found) != 6 {
		t.Fatalf("found the verdicts %q, want six", found)
	}
	for k, v := range found {
		metric := []string{"catalogue NDCG@10", "NDCG@10"}[k/3]
		means := r.with(t, "model", metric)[0]
		lead := number(means.row(t, "model", v[1])[metric]) - number(means.row(t, "model", v[3])[metric])
		if v[2] == "beats" && lead < 0 || v[2] == "loses to" && lead > 0 {
			t.Errorf("%s, but the table gives it a lead of %v", v[0], lead)
		}
	}
}
