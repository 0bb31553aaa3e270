package recsys

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

// dumpGames lists games as "[voter:]a>b", "a<b" or "a=b", with * after a side that has the advantage.
func dumpGames(p *Pairs, err error) string {
	if err != nil {
		return "error: " + err.Error()
	}
	var rows []string
	g := p.games
	for k := range g.Len() {
		a, b := g.Sides(k)
		row := strings.Join(p.items.NamesAt(a), "+")
		if p.HasVoters() {
			row = p.users.Name(int(g.Voter[k])) + ":" + row
		}
		if g.Advantage[k] {
			row += "*"
		}
		rows = append(rows, row+string("<=>"[g.Result[k]+1])+strings.Join(p.items.NamesAt(b), "+"))
	}
	return strings.Join(rows, " ")
}

func TestLayoutsOfGames(t *testing.T) {
	const want = "p*>q q*=r p*<r"
	sided := func(header, first, tie, second string) string {
		return fmt.Sprintf("%s\np,q,%s\nq,r,%s\np,r,%s\n", header, first, tie, second)
	}
	for _, c := range [][2]string{
		{sided("model_a,model_b,winner", "model_a", "tie", "model_b"), want},
		{sided("Model A,Model B,Winner", "A", "tie (bothbad)", "B"), want},
		{sided("home,away,result", "H", "D", "A"), want},
		{sided("HomeTeam,AwayTeam,FTR", "H", "D", "A"), want},
		{sided("team_a,team_b,result", "H", "D", "A"), want},
		{sided("left,right,winner", "left", "tie", "right"), want},
		{sided("player1,player2,winner", "p", "draw", "r"), want},
		{sided("player1,player2,winner", "1", "X", "2"), want},
		{sided("White,Black,Result", "1-0", "1/2-1/2", "0-1"), want},
		{sided("home,away,home_goals,away_goals", "10,9", "0,0", "1,2"), want},
		{sided("player1,player2,result", "10:9", "1:1", "1:2"), want},
		{sided("Team 1,Team 2,FT", "2-1", "0-0", "0–3"), want},
		{sided("model_a,model_b,winner_model_a,winner_model_b,winner_tie", "1,0,0", "0,0,1", "0,1,0"), want},
		{sided("team1,team2,score1,score2", "10,9", "0,0", "1,2"), want},
		{"home,away,result\nA,B,A\nB,C,H\nD,A,D\n", "A*<B B*>C D*=A"},
		{"home,away,result\np,q,A\n", "p*<q"},
		{"item1,item2,winner\n2,1,2\n3,2,2\n", "2*>1 3*<2"},
		{"home,away,home_score,away_score,neutral\np,q,1,0,TRUE\np,r,1,0,FALSE\nq,r,NA,NA,FALSE\n", "p>q p*>r"},
		{"model_x,model_y,worker,winner,left,right\n8,9,w,right,p,q\n", "w:p*<q"},
		{"winner,loser,margin\np,q,3\nq,r,10\n", "p>q q>r"},
		{"event,round,winner,loser\nCup,1,p,q\nCup,2,p,r\n", "p>q p>r"},
		{"winner_name,winner_rank,loser_name,loser_rank\np,1,q,2\n", "p>q"},

		{"winner,loser,result\np,q,win\nq,r,Draw\n", "p>q q=r"},
		{"winner,loser,method\np,q,KO\nq,r,draw\n", "p>q q=r"},
		{"winner,loser,draw\np,q,FALSE\nq,r,TRUE\n", "p>q q=r"},
		{"winner,loser,Drawn?\np,q,\nq,r,x\n", "p>q q=r"},
		{"winner,loser,score\np,q,1\nq,r,2\n", "p>q q>r"},
		{"winner,loser,draw,score\np,q,main,6-4 6-6\nq,r,qualifying,W/O\n", "p>q q>r"},
		{"winner,loser,group\np,q,D\nq,r,X\n", "p>q q>r"},
		{"left,right,winner\np,q,left\np,p,tie\n", "p*>q"},
		{"home,away,result,country\np,q,H,p\nq,r,A,p\n", "p*>q q*<r"},
		{"home,away,result,round\n1,2,H,3\n2,3,A,1\n", "1*>2 2*<3"},

		{"player1,player2,player3,player4,score1,score2,score3,score4\np,q,r,s,6,3,2,1\n", `error: "player3", column "player4"`},
		{"a1,a2,winner,winner partner,loser,loser partner\n1,1,p,q,r,s\n1,1,q,s,p,r\n1,1,r,p,s,q\n", "p+q>r+s p+r>q+s q+s>p+r"},
		{"winner,loser,result\np,q,win\nq,r,loss\n", "error: line 3…winner lost"},
		{sided("left,right,winner", "left", "abandoned", "right"), `error: line 3…"abandoned"…PairColumns.FirstWon`},
		{sided("left,right,winner", "p", "", "r"), `error: line 3…the result ""`},
		{sided("player1,player2,result", "1", "0.5", "0"), `error: line 4…"0"`},
		{"left,right,margin\np,q,3\n", `error: First: "left", Second: "right", Result: "?"`},
		{"home,away,home_goals,away_goals\np,q,1,\n", `error: line 2…"away_goals"…missing`},
		{"home,away,result,neutral\np,q,H,maybe\n", `error: "maybe"`},
		{"Heim,Gast,Tore,Gegentore\np,q,1,0\n", `error: Winner: "?"…First and Second`},
		{"p,q,H\np,r,A\n", "error: column 3 may hold results"},
		{"p,q,3\nq,r,10\n", "error: column 3 may hold results or margins"},
	} {
		expectRead(t, c[0], dumpGames(typed(c[0]).Pairs(PairColumns{})), c[1])
		if !strings.HasPrefix(c[1], "error") {
			expectRead(t, c[0]+" as a frame", dumpGames(PairsFromDataFrame(typed(c[0]).DataFrame(), PairColumns{})), c[1])
		}
	}
	own := PairColumns{First: "Heim", Second: "Gast", Result: "Ende", FirstWon: []string{"1"}, SecondWon: []string{"0"}, Tied: []string{"U"}}
	expectRead(t, "own codes", dumpGames(Source{Missing: []string{"void"}}.with(sided("Heim,Gast,Ende", "1", "U", "0")+"p,q,void\n").Pairs(own)), want)
	expectRead(t, "sides swapped", dumpGames(typed("home,away,result\np,q,H\np,r,A\n").Pairs(PairColumns{First: "away", Second: "home"})), "q*<p r*>p")
	expectRead(t, "two layouts", dumpGames(typed(cleanPairs).Pairs(PairColumns{Winner: "winner", First: "loser"})), "error: Winner and Loser; or")
}

func TestASideThatNeverLosesIsListedFirstAndHasNoAdvantage(t *testing.T) {
	const header = "team1,team2,score1,score2\n"
	for games, want := range map[string]bool{
		strings.Repeat("p,q,3,1\nq,r,2,2\nq,p,1,0\n", 6):       false,
		strings.Repeat("p,q,1,3\n", 12):                        false,
		strings.Repeat("p,q,3,1\n", 99) + "p,q,1,3\n":          false,
		strings.Repeat("p,q,3,1\n", 20) + "p,q,1,3\nq,p,1,3\n": true,
		strings.Repeat("p,q,3,1\n", 5):                         true,
	} {
		if p := sure(typed(header + games).Pairs(PairColumns{})); p.games.HasAdvantage() != want || strings.Contains(p.String(), "neither has an advantage") == want {
			t.Errorf("want an advantage to be %v in:\n%v", want, p)
		}
	}
}

// Synthetic games, with many repeats of each pairing.
func TestGamesDoNotDependOnTheOrderOfRows(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	wins := map[string]float32{}
	var rows []string
	for range 2000 {
		voter, result, count := random.IntN(3), random.IntN(3), 1+random.IntN(2)
		sides := random.Perm(4)
		rows = append(rows, fmt.Sprintf("%d,%d,%d,%s,%d,%d,2024-01-0%d,%d,2", voter, sides[0], sides[1], []string{"left", "right", "tie"}[result], count, random.IntN(2), 1+random.IntN(2), random.IntN(2)))
		if result < 2 {
			wins[fmt.Sprint(voter, sides[result], sides[1-result])] += float32(count)
		}
	}
	columns := PairColumns{Features: []string{"words_a - words_b"}}
	read := func() *Pairs {
		random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
		return sure(typed("voter,left,right,winner,count,neutral,date,words_a,words_b\n" + strings.Join(rows, "\n")).Pairs(columns))
	}
	p := read()
	if !reflect.DeepEqual(p.games, read().games) || !reflect.DeepEqual(p.games, sure(PairsFromDataFrame(p.DataFrame(), columns)).games) {
		t.Error("the games differ after a shuffle, or after a frame")
	}
	if x := p.games.Features[0][0]; p.Len() != 2000 || x != -2 && x != -1 || len(p.byUser.Count) != len(wins) {
		t.Errorf("got %d games, %d distinct wins and the feature %v", p.Len(), len(p.byUser.Count), x)
	}
	for u := range 3 {
		for k := p.byUser.Start[u]; k < p.byUser.Start[u+1]; k++ {
			if key := fmt.Sprint(u, p.byUser.Winner[k], p.byUser.Loser[k]); p.byUser.Count[k] != wins[key] {
				t.Errorf("%s: got %v wins, want %v", key, p.byUser.Count[k], wins[key])
			}
		}
	}
}

func TestPartsOfGamesAndRankings(t *testing.T) {
	const games = "user,home,away,result,date,gap\nu,a,b,H,2024-01-01,1\nv,c,b,D,2024-01-02,2\nw,c,d,A,2024-01-03,3\n"
	p := sure(typed(games).Pairs(PairColumns{Features: []string{"gap"}})).Labelled("Cup").subset(func(k int) bool { return k > 0 })
	expectRead(t, "games", dumpFrame(p, nil), "v c b tie false 1 1704153600 2|w c d second false 1 1704240000 3")
	expectRead(t, "their ids", fmt.Sprint(p.Label(), p.Users(), p.Items(), p.byUser), "Cup[v w] [b c d] {3 [0 0 1] [2] [1] [1]}")

	r := sure(typed("user,item,rank\nu,a,1\nu,b,2\nv,d,5\nv,c,5\nv,b,1\n").Rankings(RankColumns{})).Labelled("Poll")
	expectSummary(t, r, "b > c = d", "with ties: 1")
	tied := r.withCounts([]float64{0, 1})
	expectRead(t, "rankings", fmt.Sprint(tied.Label(), tied.Items(), dumpFrame(tied, nil)), "Poll[b c d]v 1 b 1|v 2 c 1|v 2 d 1")
	if strict := r.withCounts([]float64{1, 0}); strict.lists.Tied != nil {
		t.Errorf("a strict ranking has the ties %v", strict.lists.Tied)
	}
}
