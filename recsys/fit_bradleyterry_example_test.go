package recsys_test

import (
	"context"
	"fmt"
	"log"
	"strings"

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
