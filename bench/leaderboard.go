package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/go-gota/gota/dataframe"

	"github.com/prefbook/prefbook/recsys"
	"github.com/prefbook/prefbook/recsys/datasets"
)

// leaderboard times BradleyTerry beside its peers on a million votes, and alone on ten million games.
// It also runs the models of time, teams and races beside openskill.
func (s suite) leaderboard() {
	if s.wanted.MatchString("votes") {
		s.millionVotes()
	}
	if s.wanted.MatchString("openskill") {
		s.besideOpenSkill()
	}
	if s.wanted.MatchString("games") {
		s.tenMillionGames()
	}
}

func (s suite) writeLeague(name string, league datasets.League) string {
	path := filepath.Join(s.dir, name)
	file := must(os.Create(path))
	check(league.WriteCSV(s.ctx, file))
	check(file.Close())
	return path
}

func (s suite) millionVotes() {
	check(os.CopyFS(filepath.Join(s.dir, "leaderboard"), peerSources))
	league := datasets.League{Items: 200, Games: 1e6, Ties: 0.7, Advantage: 0.1}
	path := s.writeLeague("votes.csv", league)
	read := func() *recsys.Pairs { return must(recsys.ReadPairs(path, recsys.PairColumns{})) }
	votes := read()
	fit := func(fitter recsys.BradleyTerry, data func() *recsys.Pairs) result {
		var best float64
		c := measure(func() { best = must(fitter.Fit(s.ctx, data())).Leaderboard().Col("strength").Max() })
		return result{c.seconds, fmt.Sprintf("best %.3f", best)}
	}
	inMemory := func() *recsys.Pairs { return votes }
	fromFile := fit(recsys.ArenaBradleyTerry(), read)
	fromPairs := fit(recsys.ArenaBradleyTerry(), inMemory)
	python := func(peer, start string) func() result {
		return s.peer("python3", "leaderboard/peers/leaderboard.py", peer, start)
	}

	header("A million synthetic votes on 200 items, from", "`ArenaBradleyTerry()`", "Peer", "Its result", "Times faster")
	for _, race := range []struct {
		from   string
		ours   result
		peer   string
		theirs func() result
	}{
		{"the file", fromFile, "arena-rank", python("arena-rank", "file")},
		{"the file", fromFile, "choix, with no intervals", python("choix", "file")},
		{"the votes in memory", fromPairs, "arena-rank", python("arena-rank", "table")},
		// BradleyTerry2 overflows the usual stack on so many items.
		{"the votes in memory", fromPairs, "BradleyTerry2", s.peer("sh", "-c", "ulimit -s unlimited && Rscript leaderboard/peers/leaderboard.R")},
		{"the votes in memory", fromPairs, "choix, with no intervals", python("choix", "table")},
		{"the same; the peer from its totals", fromPairs, "arena-rank", python("arena-rank", "totals")},
	} {
		theirs := race.theirs()
		row(race.from, race.ours.String(), race.peer, theirs.String(), fmt.Sprintf("%.1f", theirs.seconds/race.ours.seconds))
	}

	header("`BradleyTerry{}`, with ties and sides", "Time")
	row("no voters", duration(fit(recsys.BradleyTerry{}, inMemory).seconds))
	league.Voters = 10_000
	votes = must(league.Generate(s.ctx)).Pairs
	row("clustered by 10,000 voters", duration(fit(recsys.BradleyTerry{}, inMemory).seconds))
}

func (s suite) tenMillionGames() {
	path := s.writeLeague("games.csv", datasets.League{Items: 100_000, Games: 1e7, Ties: 0.7, Advantage: 0.1, Years: 5, Drift: 0.2})
	var games *recsys.Pairs
	reading := measure(func() { games = must(recsys.ReadPairs(path, recsys.PairColumns{})) })
	held := liveBytes()
	header("Ten million synthetic games among 100,000 players", "Time, and the heap at its largest")
	row("read the file", reading.String())
	fit := func(fitter recsys.PairFitter, name string) {
		c := measure(func() { check(must(fitter.FitPairsModel(s.ctx, games)).(leaderboarder).Leaderboard().Err) })
		c.bytes += held
		row("`"+name+"`, with intervals and the data", c.String())
	}
	fit(recsys.BradleyTerry{Penalty: 0.1}, "BradleyTerry{Penalty: 0.1}")
	fit(recsys.BradleyTerry{}, "BradleyTerry{}")
	fit(recsys.DynamicBradleyTerry{}, "DynamicBradleyTerry{}")
}

type leaderboarder interface{ Leaderboard() dataframe.DataFrame }
