package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/prefbook/prefbook/recsys"
)

// besideOpenSkill needs PREFBOOK_DATA to name a folder with atp/matches.csv and f1/results.csv.
func (s suite) besideOpenSkill() {
	check(os.CopyFS(filepath.Join(s.dir, "openskill"), peerSources))
	peer := func(files ...string) result {
		return s.peer(append([]string{"python3", "openskill/peers/openskill_games.py"}, files...)...)()
	}
	data := must(filepath.Abs(os.Getenv("PREFBOOK_DATA")))

	header("Held-out log-loss", "prefbook", "openskill")
	train, test := s.writeDoubles()
	split := recsys.PairSplit{Train: must(recsys.ReadPairs(train, recsys.PairColumns{})), Test: must(recsys.ReadPairs(test, recsys.PairColumns{}))}
	theirs := peer(train, test)
	for _, fitter := range []recsys.PairFitter{recsys.BradleyTerry{}, recsys.DynamicBradleyTerry{}} {
		loss := must(recsys.Evaluate(s.ctx, must(fitter.FitPairsModel(s.ctx, split.Train)), split)).Mean(recsys.LogLoss{})
		row(fmt.Sprintf("synthetic doubles, by `%T`", fitter), fmt.Sprintf("%.4f", loss), theirs.quality)
	}
	train, test = s.writeSeason(data, "2022"), s.writeSeason(data, "2023")
	row("pairs of finishers in `f1`, 2023 from 2022", fmt.Sprintf("%.4f", s.pairsOfFinishers(train, test)), peer(train, test).quality)

	path := filepath.Join(data, "atp", "matches.csv")
	matches := must(recsys.ReadPairs(path, recsys.PairColumns{Context: "surface"}))
	var board *recsys.DynamicModel
	fit := measure(func() { board = must(recsys.DynamicBradleyTerry{}.Fit(s.ctx, matches)) })
	// The table of a day before the last replays the games.
	last := must(time.Parse(time.DateOnly, slices.Max(board.Leaderboard().Col("last game").Records())))
	pass := measure(func() { check(board.LeaderboardAt(last.AddDate(0, 0, -1)).Err) })
	theirs = peer(path)
	header("All of `atp`", "Time", "One pass of openskill", "Times faster")
	row("one pass, and its table", duration(pass.seconds), theirs.String(), fmt.Sprintf("%.0f", theirs.seconds/pass.seconds))
	row("`DynamicBradleyTerry{}`, with its tuning", duration(fit.seconds), theirs.String(), fmt.Sprintf("%.1f", theirs.seconds/fit.seconds))
}

func (s suite) writeText(name, text string) string {
	path := filepath.Join(s.dir, name)
	check(os.WriteFile(path, []byte(text), 0o600))
	return path
}

// writeDoubles plants 4,000 games and then 4,000 more, among 200 players with standard normal strengths.
func (s suite) writeDoubles() (train, test string) {
	const players, games, gamesADay = 200, 4000, 10
	random := rand.New(rand.NewPCG(1, 1))
	strengths := make([]float64, players)
	for i := range strengths {
		strengths[i] = random.NormFloat64()
	}
	season := func(name string, start time.Time) string {
		lines := []string{"date,winner,loser"}
		for k := range games {
			p := random.Perm(players)[:4]
			if lead := strengths[p[0]] + strengths[p[1]] - strengths[p[2]] - strengths[p[3]]; random.Float64() > 1/(1+math.Exp(-lead)) {
				slices.Reverse(p)
			}
			lines = append(lines, fmt.Sprintf("%s,%d;%d,%d;%d", start.AddDate(0, 0, k/gamesADay).Format(time.DateOnly), p[0], p[1], p[2], p[3]))
		}
		return s.writeText(name, strings.Join(lines, "\n"))
	}
	start := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	return season("doubles-train.csv", start), season("doubles-test.csv", start.AddDate(0, 0, games/gamesADay))
}

// writeSeason keeps the races whose ids start with a year.
func (s suite) writeSeason(data, year string) string {
	lines := strings.Split(string(must(os.ReadFile(filepath.Join(data, "f1", "results.csv")))), "\n")
	races := slices.DeleteFunc(lines[1:], func(line string) bool { return !strings.HasPrefix(line, year) })
	return s.writeText(year+".csv", lines[0]+"\n"+strings.Join(races, "\n"))
}

// pairsOfFinishers is the log-loss of the leaderboard's strengths. A newcomer's is 0.
func (s suite) pairsOfFinishers(train, test string) float64 {
	read := func(path string) *recsys.Rankings {
		return must(recsys.Source{Path: path, Missing: []string{"DNF", "DNS", "DSQ"}}.Rankings(recsys.RankColumns{}))
	}
	board := must(recsys.PlackettLuce{}.Fit(s.ctx, read(train))).Leaderboard()
	strengths := map[string]float64{}
	values := board.Col("strength").Float()
	for k, driver := range board.Col("item").Records() {
		strengths[driver] = values[k]
	}
	races := read(test)
	loss, pairs := 0.0, 0.0
	for _, race := range races.Voters() {
		order, _ := races.Of(race)
		for place, ahead := range order {
			for _, behind := range order[place+1:] {
				loss += math.Log1p(math.Exp(strengths[behind] - strengths[ahead]))
				pairs++
			}
		}
	}
	return loss / pairs
}
