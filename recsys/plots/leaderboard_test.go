package plots

import (
	"slices"
	"strings"
	"testing"

	"github.com/prefbook/prefbook/recsys"
)

func TestFiguresOfALeaderboard(t *testing.T) {
	games := must(recsys.NewPairs(nil, strings.Fields("a a a b <c> <c> b x y x"), strings.Fields("b b <c> <c> a b a y x y")))
	board := must(recsys.BradleyTerry{}.Fit(t.Context(), games))
	curve := recsys.Calibration(t.Context(), board, recsys.PairSplit{Test: games})
	for name, c := range map[string]struct {
		figure Figure
		want   string
	}{
		"strengths":   {Leaderboard(board.Leaderboard(), 10), "strength (log-odds), with 95% interval"},
		"Elo":         {Leaderboard(board.Elo(), 2), "rating (Elo scale), with 95% interval"},
		"chances":     {WinChances(board), "<c>"},
		"calibration": {Calibration(curve, curve).Legend("ours", "theirs"), "theirs"},
	} {
		found := svgTexts(t, c.figure.SVG())
		if c.figure.Err != nil || !slices.Contains(found, c.want) || slices.Contains(found, "x") {
			t.Errorf("%s shows %q (%v): it should have %q, and nothing of the other group", name, found, c.figure.Err, c.want)
		}
	}
	for _, f := range []Figure{Leaderboard(board.Leaderboard(), 0), Leaderboard(curve, 3), WinChances(nil), WinChances(board, "a", "x"), Calibration(), Calibration(board.Elo())} {
		if f.Err == nil {
			t.Errorf("a mistake gave %v", f)
		}
	}
}

func TestFiguresOfStrengthsInTime(t *testing.T) {
	text := "date,winner,loser\n2020-01-01,a,<b>\n2022-01-01,<b>,a\n2024-01-01,<b>,a\n"
	games := must(recsys.Source{Reader: strings.NewReader(text)}.Pairs(recsys.PairColumns{}))
	board := must(recsys.DynamicBradleyTerry{}.Fit(t.Context(), games))
	found := svgTexts(t, Paths(board.Paths()).SVG())
	for _, want := range []string{"strength (log-odds), with 95% band", "<b>", "2022"} {
		if !slices.Contains(found, want) {
			t.Errorf("the figure shows %q, and not %q", found, want)
		}
	}
	if WinChances(board).Err != nil || Paths(board.Paths("nobody")).Err == nil {
		t.Error("WinChances failed, or a mistake did not")
	}
}
