package recsys_test

import (
	"context"
	"fmt"
	"log"
	"strings"
	"time"

	"github.com/prefbook/prefbook/recsys"
)

// exampleGames reads a few invented games, as ReadPairs would from a file.
func exampleGames(csv string) *recsys.Pairs {
	games, err := recsys.Source{Reader: strings.NewReader(csv)}.Pairs(recsys.PairColumns{})
	if err != nil {
		log.Fatal(err)
	}
	return games
}

const exampleSeason = `home,away,result,count
Ash,Birch,H,30
Ash,Birch,D,10
Birch,Ash,H,15
Birch,Ash,A,15
Birch,Cedar,H,25
Cedar,Birch,H,15
Cedar,Birch,D,20
Cedar,Ash,A,20
Ash,Cedar,A,2
`

func ExampleBradleyTerry() {
	board, err := recsys.BradleyTerry{}.Fit(context.Background(), exampleGames(exampleSeason))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(recsys.Show(board.Leaderboard().Select([]string{"item", "best rank", "worst rank"})))
	fmt.Println(board.Chances(recsys.Game{First: "Birch", Second: "Ash", Advantage: true}))
	// Output:
	// item   best rank  worst rank
	// Ash    1          1
	// Birch  2          2
	// Cedar  3          3
	// win 0.343, tie 0.267, loss 0.390 <nil>
}

func ExampleCompare_RunPairs() {
	folds, err := recsys.KFold{}.SplitPairs(exampleGames(exampleSeason))
	if err != nil {
		log.Fatal(err)
	}
	models := []recsys.Fitter{recsys.BradleyTerry{NoAdvantage: true}, recsys.BradleyTerry{}}
	comparison, err := recsys.Compare{Models: models}.RunPairs(context.Background(), folds...)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(comparison.Ranking(recsys.LogLoss{})[0])
	// Output: BradleyTerry
}

func ExamplePLPA_Tastes() {
	votes := exampleGames(`voter,winner,loser,count
1,tea,coffee,40
1,coffee,tea,5
2,tea,coffee,35
2,coffee,tea,5
3,tea,coffee,5
3,coffee,tea,40
`)
	tastes, err := recsys.PLPA{}.Tastes(context.Background(), votes)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(tastes.Disagree, tastes.Classes, tastes.Leaderboard(2).Col("item").Records())
	// Output: true 2 [coffee tea]
}

func ExamplePlackettLuce_Tastes() {
	lists := [][]string{{"mild", "medium", "hot", "fiery"}, {"fiery", "hot", "medium", "mild"}}
	ballots, err := recsys.NewRankings(lists, []int{300, 100})
	if err != nil {
		log.Fatal(err)
	}
	tastes, err := recsys.PlackettLuce{}.Tastes(context.Background(), ballots)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f\n", tastes.Shares().Col("share").Float())
	// Output: [0.75 0.25]
}

func ExampleDynamicBradleyTerry() {
	ctx := context.Background()
	games := exampleGames(`date,winner,loser,count
2020-06-01,Ash,Birch,16
2020-06-01,Birch,Ash,4
2022-06-01,Ash,Birch,10
2022-06-01,Birch,Ash,10
2024-06-01,Ash,Birch,3
2024-06-01,Birch,Ash,17
`)
	board, err := recsys.DynamicBradleyTerry{}.Fit(ctx, games)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(board.LeaderboardAt(time.Date(2021, 1, 1, 0, 0, 0, 0, time.UTC)).Col("item").Records())
	fmt.Println(board.Leaderboard().Col("item").Records())
	// Output:
	// [Ash Birch]
	// [Birch Ash]
}

func ExampleElo() {
	ctx := context.Background()
	ratings, err := recsys.Elo{K: 32}.Fit(ctx, exampleGames("date,winner,loser\n2024-06-01,Ash,Birch\n"))
	if err != nil {
		log.Fatal(err)
	}
	ratings, err = ratings.Update(ctx, exampleGames("date,winner,loser\n2024-06-02,Cedar,Ash\n"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.0f\n", ratings.Elo().Col("rating").Float())
	// Output: [1017 999 984]
}

func ExamplePlackettLuceModel_Leaderboard() {
	races, err := recsys.NewRankings([][]string{{"Ash", "Birch", "Cedar"}, {"Birch", "Ash", "Cedar"}}, []int{9, 3})
	if err != nil {
		log.Fatal(err)
	}
	places, err := recsys.PlackettLuce{}.Fit(context.Background(), races)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(places.Leaderboard().Col("item").Records())
	// Output: [Ash Birch Cedar]
}
