package recsys

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/go-gota/gota/dataframe"
)

func TestLayoutsOfTeams(t *testing.T) {
	const sided, bare = "p+q*>r+s p+r*<q+s", "p+q>r+s q+s>p+r"
	columns := func(header, won, lost string) string {
		return fmt.Sprintf("%s\np,q,r,s%s\np,r,q,s%s\n", header, won, lost)
	}
	lists := func(format string) string {
		return "home\taway\tresult\n" + fmt.Sprintf(format+"\t"+format+"\tH\n"+format+"\t"+format+"\tA\n", "p", "q", "r", "s", "p", "r", "q", "s")
	}
	rows := func(header, first, second, won, lost string) string {
		text := header + "\n"
		for _, row := range strings.Fields("1,r,B,L 1,p,A,W 2,p,A,L 1,q,A,W 1,s,B,L 2,r,A,L 2,q,B,W 2,s,B,W") {
			text += strings.NewReplacer(",A", first, ",B", second, "W", won, "L", lost).Replace(row) + "\n"
		}
		return text
	}
	for _, c := range []struct {
		text, want string
		PairColumns
	}{
		{text: columns("team1_player1,team1_player2,team2_player1,team2_player2,score1,score2", ",6,3", ",2,6"), want: sided},
		{text: columns("player1,player2,player3,player4,score1,score2", ",6,3", ",2,6"), want: sided},
		{text: columns("t1p1,t1p2,t2p1,t2p2,winner", ",1", ",2"), want: sided},
		{text: columns("team1_player1,team1_player2,team2_player1,team2_player2,winner", ",team1", ",team2"), want: sided},
		{text: columns("a1,a2,b1,b2,winner", ",A", ",B"), want: sided},
		{text: columns("Home Player 1,Home Player 2,Away Player 1,Away Player 2,Result", ",H", ",A"), want: sided},
		{text: columns("winner1_id,winner2_id,loser1_id,loser2_id", "", ""), want: "p+q>r+s p+r>q+s"},
		{text: columns("winner,winner_partner,loser,loser_partner", "", ""), want: "p+q>r+s p+r>q+s"},
		{columns("w,x,y,z,result", ",first", ",second"), sided, PairColumns{First: "w + x", Second: "y + z"}},
		{text: "winner1,winner2,loser1,loser2\np,,q,r\n", want: "p>q+r"},
		{text: "winner1,winner2,loser1,loser2\np,p,q,r\n", want: "p>q+r"},
		{text: "home,away,home_player1,home_player2,away_player1,away_player2,result\nX,Y,p,q,r,s,H\n", want: "X*>Y"},
		{text: lists("%s;%s"), want: sided},
		{text: lists("%s & %s"), want: sided},
		{text: lists("%s, %s"), want: sided},
		{text: lists(`["%s","%s"]`), want: sided},
		{text: lists(`['%s', '%s']`), want: sided},
		{text: lists(`{%s,%s}`), want: sided},
		{lists("%s~%s"), sided, PairColumns{Separator: "~"}},
		{lists("%s/%s"), "p/q*>r/s p/r*<q/s", PairColumns{Separator: "-"}},
		{text: "winner,loser\nm/a,n/b\nn/b,m/c\nm/c,m/a\n", want: "m/a>n/b m/c>m/a n/b>m/c"},
		{text: rows("game,player,team,result", ",home", ",away", "win", "loss"), want: sided},
		{text: rows("match_id,player_id,side,score", ",blue", ",red", "21", "9"), want: sided},
		{text: rows("match,player,won", "", "", "true", "false"), want: bare},
		{rows("n,who,club,goals for", ",1", ",2", "2", "0"), sided, PairColumns{Game: "n", Player: "who", Team: "club", Score: "goals for"}},
		{text: "game,player,result\n1,q,draw\n1,p,draw\n2,p,L\n2,r,W\n", want: "p=q r>p"},

		{text: "winner1,winner2,loser1,loser2\np,q,r,p\n", want: `error: line 2…"p" is on both sides`},
		{text: "winner1,winner2,loser1,loser2\np,q,,\n", want: "error: line 2…no players"},
		{text: "game,player,score\n1,p,3\n1,q,2\n1,r,1\n", want: "error: line 4…more than two sides…Rankings"},
		{text: "game,player,team,points\n1,p,x,3\n1,q,x,2\n", want: "error: line 3…the team's"},
		{text: "game,player,team,result\n1,p,x,win\n", want: "error: line 2…only one side"},
	} {
		read, err := typed(c.text).Pairs(c.PairColumns)
		expectRead(t, c.text, dumpGames(read, err), c.want)
		if err == nil && read.games.Teams != nil {
			expectRead(t, "its frame", dumpGames(PairsFromDataFrame(read.DataFrame(), PairColumns{})), c.want)
		}
	}
}

func TestChancesOfTeams(t *testing.T) {
	played, strengths := club{players: 12, games: 6000, spread: 1, sides: [2]int{1, 3}, days: 100}.play(leagueRandom(1))
	game := Game{FirstTeam: []string{"1", "2"}, Second: "3"}
	for _, f := range []PairFitter{BradleyTerry{}, BradleyTerry{MaximumLikelihood: true}, DynamicBradleyTerry{}} {
		m := throughAFile(t, sure(f.FitPairsModel(t.Context(), played))).(PairPredictor)
		c := sure(m.Chances(game))
		wantNear(t, fitterName(f), math.Log(c.Win/c.Loss), strengths[1]+strengths[2]-strengths[3], 0.3)
		wantErrorWith(t, errorOf(m.Chances(Game{FirstTeam: []string{"1", "2"}, Second: "2"})), `"2" is listed twice`)
	}
	wantErrorWith(t, errorOf(PLPA{}.FitPairs(t.Context(), played)), "teams")
}

func TestTheTableSaysWhoNeverPart(t *testing.T) {
	played := pairLines("date,winner1,winner2,loser1,loser2,count 2020-01-01,p,q,r,s,30 2020-01-02,r,t,p,q,20 2020-01-03,p,q,s,t,30 2020-01-04,r,s,p,q,9")
	for _, f := range []PairFitter{BradleyTerry{}, DynamicBradleyTerry{}} {
		m := throughAFile(t, sure(f.FitPairsModel(t.Context(), played))).(interface {
			PairPredictor
			Leaderboard() dataframe.DataFrame
		})
		board := m.Leaderboard().Select([]string{"item", "always with"}).Arrange(dataframe.Sort("item"))
		if got := fmt.Sprint(board.Records()[1:]); got != "[[p q] [q p] [r ] [s ] [t ]]" {
			t.Errorf("%s: got %s", fitterName(f), got)
		}
		wantErrorWith(t, errorOf(m.Chances(Game{FirstTeam: []string{"p", "q"}, Second: "r"})), "extra player")
	}
	wantErrorWith(t, errorOf(BradleyTerry{MaximumLikelihood: true}.Fit(t.Context(), played)), "arbitrary", "MaximumLikelihood")
}
