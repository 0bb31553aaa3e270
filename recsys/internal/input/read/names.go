package read

import (
	"slices"
	"strings"

	"github.com/prefbook/prefbook/recsys/internal/input/table"
)

// The words that give a column its role. docs/reference/data.md describes how they are matched.

var words = strings.Fields

var (
	userWords = words("user uid customer cust client shopper buyer person member subscriber reviewer rater visitor viewer voter respondent participant judge annotator worker student reader listener diner taster")
	itemWords = words("item iid movie film show series episode anime video product lineitem sku asin isbn stock article book artist album song track game business restaurant hotel venue wine beer joke recipe course page doc document candidate alternative")

	userNames    = table.Names{Tiers: [][]string{userWords, words("account player guest"), words("session"), words("email")}, IDs: true}
	accountNames = table.Names{Tiers: [][]string{words("email account")}, IDs: true}
	itemNames    = table.Names{Tiers: [][]string{itemWords, words("title")}, IDs: true}
	ownItemNames = table.Names{Tiers: [][]string{itemWords, words("title name")}, IDs: true}
	voterNames   = table.Names{Tiers: [][]string{userWords, words("account session")}, Strict: true, IDs: true}
)

var (
	ratingWords = words("rating ratings stars score mark overall userrating bookrating starrating")
	countWords  = words("count counts plays playcount quantity qty units hours minutes playtime clicks views visits listens purchases amount frequency")
	flagWords   = words("clicked click bought purchased visited liked viewed watched played converted label vote cast response answer")

	ratingWith = slices.Concat(userWords, itemWords, words("my your given review star out 5 10 100"))
	countWith  = slices.Concat(itemWords, words("line play click view visit listen purchase order event played watched ordered bought sold total number num n no"))

	ratingNames = table.Names{Tiers: [][]string{ratingWords}, With: ratingWith}
	countNames  = table.Names{Tiers: [][]string{countWords}, With: countWith, Strict: true, Doubtful: words("weight")}
	answerNames = table.Names{Tiers: [][]string{words("vote cast response answer")}, With: words("code"), Strict: true}
	flagNames   = table.Names{Tiers: [][]string{flagWords}, With: words("is has was did code"), Strict: true}

	// valueNames are for ratings, amountNames for logs, and eventNames for tables of what happened.
	valueNames  = table.Names{Tiers: [][]string{ratingWords}, With: ratingWith, Also: []table.Names{countNames}, Doubtful: words("rate grade vote value")}
	amountNames = table.Names{Tiers: [][]string{countWords}, With: countWith, Strict: true, Also: []table.Names{flagNames}, Doubtful: words("weight value")}
	eventNames  = table.Names{Tiers: flagNames.Tiers, With: flagNames.With, Strict: true, Also: []table.Names{countNames, ratingNames}, Doubtful: words("value")}
)

// Any other word may make it the time of something else, as in "Release Date" and "Watch Time".
var timeNames = table.Names{
	Tiers: [][]string{words("timestamp datetime tstamp ts unixreviewtime"), words("date"), words("time at on")},
	With: words("unix utc event created rated rating review reviewed order ordered purchase purchased invoice transaction " +
		"visit click clicked seen viewed watched played match game vote voted"),
	Strict: true,
}

// otherEvents are parts of the names of times that are not the row's own.
var otherEvents = words("releas birth born publi launch premier signup join regist since expir due ship deliver cancel refund updat modif first last")

var stepNames = table.Names{Tiers: [][]string{words("step")}, Strict: true}

var (
	rankNames       = table.Names{Tiers: [][]string{words("rank ranking position pos place slot"), words("order")}, With: slices.Concat(itemWords, words("my"))}
	plainRankNames  = table.Names{Tiers: rankNames.Tiers[:1], Strict: true}
	placeNames      = table.Names{Tiers: append(slices.Clip(rankNames.Tiers), words("finish placing placement")), With: words("final finishing finish")}
	contestNames    = table.Names{Tiers: [][]string{words("race match heat contest game ballot query prompt question ranking"), words("event tournament round session table track"), userWords}, IDs: true}
	competitorNames = table.Names{Tiers: [][]string{words("driver player horse runner rider athlete competitor contestant entrant model system option"), itemWords, words("team"), words("name")}, IDs: true}
	ballotNames     = table.Names{Tiers: [][]string{userWords, words("ballot record response"), words("id")}, With: words("cast vote"), Strict: true, IDs: true}
	multipleNames   = table.Names{Tiers: [][]string{words("count n frequency freq multiplicity")}, With: words("vote ballot game"), Strict: true, Doubtful: words("weight wins")}
	sessionNames    = table.Names{Tiers: [][]string{words("impression list request search query"), words("session")}, IDs: true}
	clickNames      = table.Names{Tiers: [][]string{words("clicked click clicks isclick isclicked"), words("label visited liked")}, With: flagNames.With, Strict: true}

	titleNames    = table.Names{Tiers: [][]string{words("title movietitle booktitle"), words("name itemname productname label"), words("description"), itemWords}, With: itemWords}
	titledNames   = table.Names{Tiers: [][]string{itemWords, words("id code key")}, IDs: true}
	rowLabelNames = table.Names{Tiers: [][]string{userWords, words("id name row account session responseid")}, Strict: true, IDs: true}
)

// What is written in place of a user, and as the name of a row that sums up the others.
var (
	guestNames   = []string{"nan", "guest", "guests", "anonymous", "anon", "unknown", "undefined", "walk-in", "(not set)", "[deleted]"}
	guestNumbers = words("0 0.0 -1 -1.0")
	totalNames   = []string{"total", "totals", "total:", "grand total", "subtotal", "sum", "average", "mean"}
)

var (
	keyWords      = words("id uuid guid key code no nr number ref sku asin isbn const url uri link")
	rowWords      = slices.Concat(userWords, words("review rating order invoice transaction event row line entry session index email"))
	shopWords     = words("order invoice sku lineitem quantity qty billing shipping")
	itemFactNames = table.Names{Tiers: [][]string{words("year artist author director directors")}, With: slices.Concat(itemWords, words("release published")), Strict: true, IDs: true}
)

var (
	formColumns = words("status progress duration finished locationlatitude locationlongitude collectorid age") // numbers that are no answers
	choiceWords = words("choice rank preference pref place pick")
	noChoices   = words("undervote overvote skipped blank")
)

var (
	sideWith   = slices.Concat(itemWords, words("team player model side option choice fighter system"))
	scoreWords = words("score goals points pts runs winner fthg ftag hg ag")

	winnerNames = table.Names{Tiers: [][]string{words("winner winning preferred chosen better positive win won winneritem wteam")}, With: sideWith, Strict: true, IDs: true}
	loserNames  = table.Names{Tiers: [][]string{words("loser losing rejected worse negative lose lost loseritem lteam")}, With: sideWith, Strict: true, IDs: true}

	winnerScoreNames = table.Names{Tiers: [][]string{words("winner winning w"), words("1 for")}, With: sideWith, Needs: scoreWords, Strict: true}
	loserScoreNames  = table.Names{Tiers: [][]string{words("loser losing l"), words("2 against")}, With: sideWith, Needs: scoreWords, Strict: true}

	firstWords  = [][]string{words("home hometeam host left white first"), words("a 1 x")}
	secondWords = [][]string{words("away awayteam visitor visiting right black second"), words("b 2 y")}

	firstNames       = table.Names{Tiers: firstWords, With: sideWith, Strict: true, IDs: true}
	secondNames      = table.Names{Tiers: secondWords, With: sideWith, Strict: true, IDs: true}
	firstScoreNames  = table.Names{Tiers: append(slices.Clip(firstWords), words("fthg hg")), With: sideWith, Needs: scoreWords, Strict: true}
	secondScoreNames = table.Names{Tiers: append(slices.Clip(secondWords), words("ftag ag")), With: sideWith, Needs: scoreWords, Strict: true}

	resultNames    = table.Names{Tiers: [][]string{words("result winner outcome ftr"), words("preferred preference chosen choice vote verdict")}, With: slices.Concat(sideWith, words("match full time")), Strict: true, IDs: true}
	scorelineNames = table.Names{Tiers: [][]string{words("result outcome score ft")}, With: words("match game final full time"), Strict: true}
	marginNames    = table.Names{Tiers: [][]string{words("margin")}, With: words("victory win winning"), Strict: true}
	tieNames       = table.Names{Tiers: [][]string{words("tie tied draw drawn")}, With: words("is was"), Strict: true}
	playerNames    = table.Names{Tiers: [][]string{words("player partner teammate")}, IDs: true}
	neutralNames   = table.Names{Tiers: [][]string{words("neutral")}, With: words("is ground venue site location"), Strict: true}
)
