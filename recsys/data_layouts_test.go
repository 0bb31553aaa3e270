package recsys

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// plantedColumn is a column of a synthetic table, and the names that it may have, with | between.
type plantedColumn struct {
	names string
	cell  func(row int) string
}

// plantedFile is one way to write some synthetic data.
type plantedFile struct {
	rows    int
	columns []plantedColumn
	call    string // what follows the Source's path
	want    string // as describePlanted gives it
}

const (
	plantedUsers = "user|userId|Customer ID|Member Name|reviewer|Email|USER_ID|who|Kunde"
	plantedItems = "item|movieId|Product SKU|Film Title|book_id|Lineitem sku|what|Artikel"
)

func pickOne[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func plantedTime(row int) time.Time { return time.Date(2024, 1, 13+row%15, 9, row%60, 0, 0, time.UTC) }

func plantedTimes(random *rand.Rand) plantedColumn {
	layout := pickOne(random, time.DateTime, time.RFC3339, "02/01/2006 15:04", "1/2/2006 3:04 PM", "200601021504", "s", "ms")
	return plantedColumn{"timestamp|Date|created_at|eventdate|endTime|tourney_date", func(row int) string {
		switch layout {
		case "s":
			return fmt.Sprint(plantedTime(row).Unix())
		case "ms":
			return fmt.Sprint(plantedTime(row).UnixMilli())
		}
		return plantedTime(row).Format(layout)
	}}
}

// plantedIDs spells ids as words or as numbers.
func plantedIDs(random *rand.Rand, prefix string) func(int) string {
	prefix = pickOne(random, prefix, "")
	return func(k int) string { return fmt.Sprint(prefix, k+1) }
}

func sortedRows(rows []string) string { return strings.Join(slices.Sorted(slices.Values(rows)), "|") }

// plantValues writes ratings, or a log, with a row for each value.
func plantValues(random *rand.Rand, log bool) plantedFile {
	const users, items, rows = 8, 9, 40
	user, item := plantedIDs(random, "u"), plantedIDs(random, "i")
	cells := random.Perm(users * items)[:rows]
	values := make([]int, rows)
	var want []string
	for k := range cells {
		if log && k%4 == 3 {
			cells[k] = cells[k-1]
		}
		values[k] = 1 + random.IntN(5)
		want = append(want, fmt.Sprint(user(cells[k]/items), " ", item(cells[k]%items), " ", values[k], " ", plantedTime(k).Unix()))
	}
	value := plantedColumn{"rating|Stars|My Rating|score|Note (1-5)|points", func(k int) string { return strconv.Itoa(values[k]) }}
	call := "}.Ratings(recsys.Columns{})"
	if log {
		value.names = "quantity|Qty|Lineitem quantity|plays|amount|Menge"
		call = "}.Log(recsys.Columns{})"
	}
	return plantedFile{rows: rows, call: call, want: sortedRows(want), columns: []plantedColumn{
		{plantedUsers, func(k int) string { return user(cells[k] / items) }},
		{plantedItems, func(k int) string { return item(cells[k] % items) }},
		value,
		plantedTimes(random),
	}}
}

// plantDiary writes one person's ratings of films, two of which have one title.
func plantDiary(random *rand.Rand) plantedFile {
	const films = 20
	values := random.Perm(films)
	var want []string
	for _, value := range values {
		want = append(want, fmt.Sprint(1+value%10))
	}
	columns := []plantedColumn{
		{"Title|Name|Film|movie_title", func(k int) string { return fmt.Sprint("Film ", string(rune('A'+max(k, 1)))) }},
		{"Your Rating|stars", func(k int) string { return want[k] }},
		plantedTimes(random),
		{"Const|Ref|URL|imdbId", func(k int) string { return fmt.Sprint("tt0", 100+7*k) }},
		{"Year|Release Year", func(k int) string { return fmt.Sprint(1960 + 3*k) }},
	}
	drop := pickOne(random, [2]int{3, 4}, [2]int{4, 5}, [2]int{5, 5})
	return plantedFile{rows: films, call: `, Owner: "me"}.Ratings(recsys.Columns{})`, want: sortedRows(want), columns: slices.Delete(columns, drop[0], drop[1])}
}

// plantGames writes games with ties, by sides or with the winner first, and by results or scores.
func plantGames(random *rand.Rand) plantedFile {
	const players, rows = 6, 40
	player := plantedIDs(random, "p")
	winnerFirst := random.IntN(2) == 0
	var sides, scores [rows][2]int
	var want []string
	for k := range rows {
		sides[k] = [2]int(random.Perm(players))
		scores[k] = [2]int{random.IntN(4), random.IntN(4)}
		if winnerFirst && scores[k][0] < scores[k][1] {
			slices.Reverse(scores[k][:])
		}
		want = append(want, fmt.Sprint(player(sides[k][0]), map[bool]string{false: "*"}[winnerFirst], resultOf(scores[k], "<", "=", ">"), player(sides[k][1])))
	}
	names := pickOne(random,
		[]string{"home|HomeTeam", "away|AwayTeam", "home_score|home_goals", "away_score|away_goals", "H", "D", "A"},
		[]string{"Player 1", "Player 2", "Score 1", "Score 2", "1", "X", "2"},
		[]string{"model_a", "model_b", "score_a", "score_b", "model_a", "tie", "model_b"},
		[]string{"White", "Black", "white_points", "black_points", "1-0", "1/2-1/2", "0-1"},
		[]string{"Heim", "Gast", "Tore", "Gegentore", "H", "U", "G"})
	if winnerFirst && random.IntN(2) == 0 {
		names = []string{"Winner|winner_name", "Loser|loser_name", "winner_score|PtsW", "loser_score|PtsL", "win", "draw", ""}
	}
	columns := []plantedColumn{
		{names[0], func(k int) string { return player(sides[k][0]) }},
		{names[1], func(k int) string { return player(sides[k][1]) }},
	}
	outcome := pickOne(random,
		[]plantedColumn{{"result|Outcome", func(k int) string { return resultOf(scores[k], names[6], names[5], names[4]) }}},
		[]plantedColumn{{"score|FT|Result", func(k int) string { return fmt.Sprint(scores[k][0], "-", scores[k][1]) }}},
		[]plantedColumn{{names[2], func(k int) string { return fmt.Sprint(scores[k][0]) }}, {names[3], func(k int) string { return fmt.Sprint(scores[k][1]) }}})
	return plantedFile{rows: rows, call: "}.Pairs(recsys.PairColumns{})", want: sortedRows(want), columns: append(columns, outcome...)}
}

func resultOf(scores [2]int, lost, tied, won string) string {
	switch {
	case scores[0] < scores[1]:
		return lost
	case scores[0] == scores[1]:
		return tied
	}
	return won
}

// plantRankings writes rankings of some of the items: by people or by games, and an item or a ranking a row.
func plantRankings(random *rand.Rand) plantedFile {
	const voters, items = 8, 5
	voter := plantedIDs(random, "v")
	names := []string{"ash", "elm", "fir", "oak", "yew"}
	unranked := pickOne(random, "", "DNF", "0")
	var orders [voters][]string
	var want []string
	for v := range orders {
		var ranking []string
		for _, i := range random.Perm(items)[:items-v%3] {
			ranking = append(ranking, names[i])
		}
		orders[v] = slices.Concat(ranking, make([]string, items-len(ranking)))
		want = append(want, strings.Join(ranking, " > "))
	}
	rank := func(v, i int) string {
		if place := slices.Index(orders[v], names[i]); place >= 0 {
			return strconv.Itoa(place + 1)
		}
		return unranked
	}
	table := plantedFile{rows: voters, call: "}.Rankings(recsys.RankColumns{})", want: sortedRows(want), columns: []plantedColumn{{"voter|ballot|id", voter}}}
	switch random.IntN(4) {
	case 0:
		format := pickOne(random, "Choice %d", "rank%d", "Mayor, preference %d")
		for place := range items {
			table.columns = append(table.columns, plantedColumn{fmt.Sprintf(format, place+1), func(v int) string { return orders[v][place] }})
		}
	case 1:
		for i := range items {
			table.columns = append(table.columns, plantedColumn{names[i], func(v int) string { return rank(v, i) }})
		}
	default:
		roles := pickOne(random, [2]string{plantedUsers, plantedItems}, [2]string{"race|game_id|match|Round", "driver|player_id|team"}, [2]string{"player", "game"})
		table.rows = voters * items
		table.columns = []plantedColumn{
			{roles[0], func(k int) string { return voter(k / items) }},
			{roles[1], func(k int) string { return names[k%items] }},
			{"rank|Position|place|Platz", func(k int) string { return rank(k/items, k%items) }},
		}
	}
	return table
}

// plantVotes writes yes and no, with a row for each answer or for each voter.
func plantVotes(random *rand.Rand) plantedFile {
	const voters, motions = 6, 5
	voter := plantedIDs(random, "v")
	spelling := pickOne(random, []string{"0", "1"}, []string{"no", "yes"}, []string{"FALSE", "TRUE"})
	var votes [voters * motions]int
	var want []string
	for k := range votes {
		votes[k] = random.IntN(2)
		want = append(want, fmt.Sprint(voter(k/motions), " m", k%motions, " ", votes[k]))
	}
	if random.IntN(2) == 0 {
		return plantedFile{rows: len(votes), call: "}.Events(recsys.Columns{})", want: sortedRows(want), columns: []plantedColumn{
			{plantedUsers, func(k int) string { return voter(k / motions) }},
			{plantedItems, func(k int) string { return fmt.Sprint("m", k%motions) }},
			{"vote|answer|liked|Stimme", func(k int) string { return spelling[votes[k]] }},
		}}
	}
	table := plantedFile{rows: voters, call: `}.Wide("")`, want: sortedRows(want), columns: []plantedColumn{{"member|Name|id", voter}}}
	for m := range motions {
		table.columns = append(table.columns, plantedColumn{fmt.Sprint("m", m), func(v int) string { return spelling[votes[v*motions+m]] }})
	}
	return table
}

// write adds up to three columns that say nothing, and shuffles the columns and the rows.
func (p plantedFile) write(random *rand.Rand) []byte {
	extras := []plantedColumn{
		{"Row|#|index", func(k int) string { return strconv.Itoa(k + 100) }},
		{"comment|Notes", func(k int) string { return []string{"fine, really", "", "see above"}[k%3] }},
		{"country|Venue City", func(k int) string { return []string{"NL", "DE"}[k%2] }},
		{"price|Average Rating|attendance", func(k int) string { return fmt.Sprint(12.5 + float64(k%7)) }},
		{"Release Date|date_of_birth", func(k int) string { return fmt.Sprint(1990+k%9, "-03-04") }},
	}
	columns := slices.Clone(p.columns)
	for _, k := range random.Perm(len(extras))[:random.IntN(4)] {
		columns = append(columns, extras[k])
	}
	random.Shuffle(len(columns), func(a, b int) { columns[a], columns[b] = columns[b], columns[a] })
	records := make([][]string, p.rows+1)
	order := random.Perm(p.rows)
	for _, column := range columns {
		records[0] = append(records[0], pickOne(random, strings.Split(column.names, "|")...))
		for k, row := range order {
			records[k+1] = append(records[k+1], column.cell(row))
		}
	}
	var text bytes.Buffer
	_ = csv.NewWriter(&text).WriteAll(records) // a buffer does not fail
	return text.Bytes()
}

// describePlanted lists what was read, in any order, and without the ids that a layout leaves open.
func describePlanted(result any) string {
	var rows []string
	switch r := result.(type) {
	case *Ratings:
		rows = strings.Split(dumpFrame(r, nil), "|")
		if slices.Equal(r.Users(), []string{"me"}) {
			_, values := r.Of("me")
			rows = strings.Fields(strings.Trim(fmt.Sprint(values), "[]"))
		}
	case *Log:
		rows = strings.Split(dumpFrame(r, nil), "|")
	case *Pairs:
		rows = strings.Fields(dumpGames(r, nil))
	case *Rankings:
		for row := range strings.SplitSeq(dumpRankings(r, nil), "|") {
			rows = append(rows, row[strings.Index(row, ": ")+2:])
		}
	case *Binary:
		for u, user := range r.Rows() {
			for c, column := range r.Columns() {
				rows = append(rows, fmt.Sprint(user, " ", column, " ", r.At(u, c)))
			}
		}
	}
	return sortedRows(rows)
}

// leadsTo reports whether pasting a refusal's calls, so many times at most, can give the planted data.
func leadsTo(want string, refusal error, pastes int) bool {
	_, calls := waysOf(refusal)
	return pastes > 0 && slices.ContainsFunc(calls, func(call string) bool {
		result, err := paste(call)
		return err == nil && describePlanted(result) == want || leadsTo(want, err, pastes-1)
	})
}

func TestPlantedTablesAreReadRightlyOrRefusedInAnyLayout(t *testing.T) {
	layouts := 100
	if *allFolds {
		layouts = 1000
	}
	path := filepath.Join(t.TempDir(), "planted.csv")
	for _, kind := range []struct {
		name  string
		plant func(*rand.Rand) plantedFile
	}{
		{"ratings", func(random *rand.Rand) plantedFile { return plantValues(random, false) }},
		{"logs", func(random *rand.Rand) plantedFile { return plantValues(random, true) }},
		{"diaries", plantDiary}, {"games", plantGames}, {"rankings", plantRankings}, {"votes", plantVotes},
	} {
		var right, advised, misread int
		for seed := range uint64(layouts) {
			random := rand.New(rand.NewPCG(seed, 22))
			planted := kind.plant(random)
			text := planted.write(random)
			if err := os.WriteFile(path, text, 0o600); err != nil {
				t.Fatal(err)
			}
			switch result, err := paste(fmt.Sprintf("recsys.Source{Path: %q", path) + planted.call); {
			case err != nil && leadsTo(planted.want, err, 3):
				advised++
			case err != nil:
			case describePlanted(result) == planted.want:
				right++
			default:
				if misread++; misread <= 3 {
					t.Errorf("%s, seed %d, is misread:\n%.200s\n%v", kind.name, seed, text, result)
				}
			}
		}
		t.Logf("%s: of %d layouts, %d are read rightly, %d refused with calls that lead to the right data, %d refused otherwise and %d misread",
			kind.name, layouts, right, advised, layouts-right-advised-misread, misread)
		if right < layouts/5 {
			t.Errorf("%s: too many are refused", kind.name)
		}
	}
}
