package recsys

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

var literalTypes = map[string]any{"Source": Source{}, "Columns": Columns{}, "PairColumns": PairColumns{}, "ClickColumns": ClickColumns{}, "RankColumns": RankColumns{}}

// literalValue gives the value of a literal, as Go would.
func literalValue(expr ast.Expr, kind reflect.Type) reflect.Value {
	value := reflect.New(kind).Elem()
	switch e := expr.(type) {
	case *ast.Ident:
		value.SetBool(sure(strconv.ParseBool(e.Name)))
	case *ast.UnaryExpr:
		value.SetFloat(-literalValue(e.X, kind).Float())
	case *ast.BasicLit:
		if e.Kind == token.STRING {
			value.SetString(sure(strconv.Unquote(e.Value)))
		} else {
			value.SetFloat(sure(strconv.ParseFloat(e.Value, 64)))
		}
	case *ast.CompositeLit:
		if name, ok := e.Type.(*ast.SelectorExpr); ok {
			value.Set(reflect.ValueOf(literalTypes[name.Sel.Name]))
		}
		for k, element := range e.Elts {
			switch pair, _ := element.(*ast.KeyValueExpr); kind.Kind() {
			case reflect.Struct:
				field := value.FieldByName(pair.Key.(*ast.Ident).Name)
				field.Set(literalValue(pair.Value, field.Type()))
			case reflect.Array:
				value.Index(k).Set(literalValue(element, kind.Elem()))
			default:
				value = reflect.Append(value, literalValue(element, kind.Elem()))
			}
		}
	}
	return value
}

// paste runs a call such as recsys.Source{Path: "a.csv"}.Log(recsys.Columns{}), from its text.
func paste(text string) (result any, err error) {
	call := sure(parser.ParseExpr(text)).(*ast.CallExpr)
	selector := call.Fun.(*ast.SelectorExpr)
	method := literalValue(selector.X, reflect.TypeFor[Source]()).MethodByName(selector.Sel.Name)
	var arguments []reflect.Value
	for k, argument := range call.Args {
		kind := reflect.TypeFor[string]()
		if !method.Type().IsVariadic() {
			kind = method.Type().In(k)
		}
		arguments = append(arguments, literalValue(argument, kind))
	}
	results := method.Call(arguments)
	err, _ = results[len(results)-1].Interface().(error)
	return results[0].Interface(), err
}

var printedWay = regexp.MustCompile(`\nIf (.*):\n\t(.*)`)

// waysOf lists the conditions and the calls that an error prints.
func waysOf(err error) (conditions, calls []string) {
	for _, match := range printedWay.FindAllStringSubmatch(fmt.Sprint(err), -1) {
		conditions = append(conditions, match[1])
		calls = append(calls, match[2])
	}
	return conditions, calls
}

func dumpAny(result any, err error) string {
	switch r := result.(type) {
	case *Ratings:
		return dumpRatings(r, err)
	case *Pairs:
		return dumpGames(r, err)
	case *Rankings:
		return dumpRankings(r, err)
	case *Binary:
		return dumpBinary(r, err)
	case *Log:
		return dumpFrame(r, err)
	}
	return fmt.Sprint(map[string]string(result.(Titles)), err)
}

func dumpRankings(r *Rankings, err error) string {
	if err != nil {
		return "error: " + err.Error()
	}
	var rows []string
	for v, voter := range r.Voters() {
		rows = append(rows, voter+": "+r.lists.Spell(v, r.items))
	}
	return strings.Join(rows, "|")
}

const (
	anyData = "*" // a result too long to spell out
	untrue  = ""  // the call's condition does not hold for the file
)

// refusals has a file and a call that is refused, and what each of the calls that it prints must give.
var refusals = []struct {
	text, call string
	want       []string
}{
	{"user,artist,track,plays\nkim,a,b,4\n", `}.Ratings(recsys.Columns{})`, []string{"kim a 4", "kim b 4"}},
	{"who,item,rating\nkim,Up,4\n", `}.Ratings(recsys.Columns{})`, []string{"kim Up 4", "me Up 4"}},
	{"user,item,points,note\nkim,Up,4,good\n", `}.Ratings(recsys.Columns{})`, []string{"kim Up 4", "kim Up 1"}},
	{"Billing Name,sku,quantity\nkim,jam,2\n", `}.Log(recsys.Columns{})`, []string{"kim jam 2"}},
	{"kim,jam\nlee,tea\n", `}.Events(recsys.Columns{})`, []string{"[jam tea] kim:10 lee:01"}},
	{"7,8,2024-01-31,4\n", `}.Ratings(recsys.Columns{})`, []string{"7 8 4 2024-01-31"}},
	{"7,2024-01-31,8\n", `}.Ratings(recsys.Columns{})`, []string{"7 8 1 2024-01-31"}},
	{"customer,Product SKU,Product Name\nkim,,jam\nkim,T1,tea\n", `}.Log(recsys.Columns{})`, []string{"kim T1 1", "kim jam 1|kim tea 1"}},
	{"user,item,gekauft\nkim,jam,1\nkim,tea,0\n", `}.Events(recsys.Columns{})`, []string{"[jam tea] kim:10", "[jam tea] kim:11"}},
	{"user;item;plays\na;x;1.234\n", `}.Ratings(recsys.Columns{})`, []string{"a x 1.234", "a x 1234"}},
	{"user,item,rating\na,x,1\na,y,skip\nb,x,unseen\n", `}.Ratings(recsys.Columns{})`, []string{"a x 1"}},
	{"user,item,rating\na,x,1\na,x,3\n", `}.Ratings(recsys.Columns{})`, []string{"a x 3", "a x 2"}},
	{"user,item,rating\na,x,1\na,y,-9\na,z,99\n", `, Scale: [2]float64{1, 5}}.Ratings(recsys.Columns{})`, []string{"a x 1", "a x 1|a y -9|a z 99"}},
	{valuesFile("rating", 40, func(k int) float64 { return float64(1 + k%5 + 998*(k/39)) }), `}.Ratings(recsys.Columns{})`, []string{anyData, anyData}},
	{"user,item,rating\nme,a,9\nme,b,0\nme,c,6\nme,d,0\n", `}.Ratings(recsys.Columns{})`, []string{"me a 9|me c 6", "me a 9|me b 0|me c 6|me d 0"}},
	{"user,item,date\na,x,01/02/2024\n", `}.Ratings(recsys.Columns{})`, []string{"a x 1 2024-02-01", "a x 1 2024-01-02", "a x 1"}},
	{"user,item,time\na,x,1706725800000\na,y,1706725800\n", `}.Log(recsys.Columns{})`, []string{"a x 1 1706725800|a y 1 1706725", "a x 1|a y 1"}},
	{"user,item,turn\na,x,soon\n", `}.Log(recsys.Columns{Step: "turn"})`, []string{"a x 1"}},
	{"customer,sku\n,jam\nkim,tea\n", `}.Log(recsys.Columns{})`, []string{"kim tea 1"}},
	{"customer,sku,qty\nkim,,1\nkim,tea,2\n", `}.Log(recsys.Columns{})`, []string{"kim tea 2"}},
	{"customer,sku\nkim,tea\n" + strings.Repeat("Guest,jam\n", 4), `}.Ratings(recsys.Columns{})`, []string{"kim tea 1", "Guest jam 4|kim tea 1"}},
	{"customer,sku\n1,tea\n" + strings.Repeat("0,jam\n", 12), `}.Ratings(recsys.Columns{})`, []string{"1 tea 1", "0 jam 12|1 tea 1"}},
	{"customer,sku,qty\nkim,tea,2\nlee,jam,3\nTotal,Total,5\n", `}.Log(recsys.Columns{})`, []string{"kim tea 2|lee jam 3"}},
	{"customer,sku,qty,date\nkim,tea,2,2024-01-01\nTOTAL,,2,\n", `}.Ratings(recsys.Columns{})`, []string{"kim tea 2 2024-01-01"}},
	{"song,plays\na,2\nb,3\nTotal,5\n", `, Owner: "me"}.Ratings(recsys.Columns{})`, []string{"me a 2|me b 3"}},
	{"Title,Year,Rating\nSolaris,1972,5\nSolaris,2002,3\n", `, Owner: "me", Duplicates: "last"}.Ratings(recsys.Columns{})`, []string{"me Solaris + 1972 5|me Solaris + 2002 3", "me Solaris 3"}},
	{"Link,Title,Rating,Date\nf/1,Solaris,5,2024-01-01\nf/2,Solaris,3,2024-01-02\n", `, Owner: "me"}.Ratings(recsys.Columns{})`, []string{"me f/1 5 2024-01-01|me f/2 3 2024-01-02", "me Solaris 3 2024-01-02"}},
	{"Customer Name,Email,sku\nKim Lee,a@x,jam\nKim Lee,b@x,tea\n", `}.Log(recsys.Columns{})`, []string{"a@x jam 1|b@x tea 1", "Kim Lee jam 1|Kim Lee tea 1"}},
	{"user,hotel,aspect,rating,date\na,h,bed,5,2024-01-01\na,h,food,1,2024-01-02\nb,h,bed,4,2024-01-01\nb,h,food,2,2024-01-02\n", `}.Ratings(recsys.Columns{Time: "-"})`,
		[]string{"a h + bed 5|a h + food 1|b h + bed 4|b h + food 2", "a h 1|b h 2", "a h 3|b h 3"}},

	{"V1,Q1,Q2\nResponse,How was tea?,How was jam?\nr1,4,2\n", `}.Grid("")`, []string{"r1 Q1 4|r1 Q2 2"}},
	{"who,Up,Heat,Average\nkim,4,2,3\n", `}.Grid("")`, []string{"kim Heat 2|kim Up 4"}},
	{"who,Up\nkim,4\nTotal,4\n", `}.Grid("")`, []string{"kim Up 4"}},
	{"Up,Heat,user\n4,2,7\n", `}.Grid("")`, []string{"7 Heat 2|7 Up 4"}},
	{"StartDate,Progress,ResponseId,Language,Q1\n2024-01-01,100,R_1,EN,4\n", `}.Grid("")`, []string{"R_1 Q1 4"}},

	{"id,q1,q2\nkim,1,2\nlee,2,2\n", `}.Wide("")`, []string{"[q1 q2] kim:10 lee:00", "[q1 q2] kim:01 lee:11"}},
	{"id,q1,q2\nkim,yes,no\nlee,unsure,yes\n", `}.Wide("")`, []string{"[q1 q2] kim:10 lee:?1"}},
	{"id,town,q1,age\nkim,Ayr,yes,30\nlee,Ely,no,41\n", `}.Wide("")`, []string{"[q1] kim:1 lee:0"}},
	{"user,item,vote\nkim,a,Aye\nkim,b,Nay\n", `}.Events(recsys.Columns{})`, []string{"[a b] kim:10", "[a b] kim:01"}},

	{"1,2,3,4\n", `}.Pairs(recsys.PairColumns{})`, []string{"1:2>3", "1:2>3"}},
	{"home,away,result,referee\np,q,H,r\nq,r,A,p\n", `}.Pairs(recsys.PairColumns{})`, []string{"p*>q q*<r"}},
	{"player1,player2,player3,player4,result\np,q,r,s,first\n", `}.Pairs(recsys.PairColumns{})`, []string{"p+q*>r+s"}},
	{"winner,loser,score\np,q,2-1\nq,r,1-1\n", `}.Pairs(recsys.PairColumns{})`, []string{"p>q q=r", "p>q q>r"}},
	{"winner,loser,winner_points,loser_points\np,q,2,1\nq,r,7,7\n", `}.Pairs(recsys.PairColumns{})`, []string{"p>q q=r", "p>q q>r"}},
	{"winner,loser,result\np,q,win\nq,r,stalemate\n", `}.Pairs(recsys.PairColumns{})`, []string{"p>q", "p>q q=r", "p>q q>r"}},
	{"u,p,q\nu,q,q\nv,q,p\n", `}.Pairs(recsys.PairColumns{})`, []string{"u:p>q v:q>p"}},
	{"id,title\n" + repeated(12, "7,t%02d"), `}.Titles("", "")`, []string{"map[7:t00] <nil>"}},
	{"winner,loser,margin\np,q,2\nq,r,0\n", `}.Pairs(recsys.PairColumns{})`, []string{"p>q q=r", "p>q q>r"}},
	{"host,team2,score1,score2\n" + strings.Repeat("p,q,1,0\np,p,1,0\n", 6), `}.Pairs(recsys.PairColumns{})`, []string{anyData}},
	{"customer,product,batch\n" + strings.Repeat("kim,jam,B1\nkim,jam,B2\n", 2), `}.Ratings(recsys.Columns{Rating: "-"})`, []string{"kim B1 2|kim B2 2", "kim jam 4"}},
	{"left,right,result\np,q,1\nq,r,0\n", `}.Pairs(recsys.PairColumns{})`, []string{"p*>q q*<r", "p*<q q*>r"}},
	{"left,right,winner\np,q,left\nq,r,void\n", `}.Pairs(recsys.PairColumns{})`, []string{"p*>q", "p*>q q*=r"}},

	{"race,driver,position\nr,a,1\nr,b,DNF\nr,c,2\nr,d,DSQ\n", `}.Rankings(recsys.RankColumns{})`, []string{"r: a > c", "r: a > c > b = d"}},
	{"user,item,rank\nu,a,1\nu,b,2\nv,a,0\nv,b,1\n", `}.Rankings(recsys.RankColumns{})`, []string{"u: a > b|v: b", "u: a > b|v: b > a", "u: a > b|v: a > b"}},
	{"user,item,rank\nu,a,0\nu,b,1\nu,c,0\n", `}.Rankings(recsys.RankColumns{})`, []string{"u: b", "u: b > a = c", "u: a = c > b"}},
	{"user,item,rank\na,x,1\nb,x,2\na,y,1\nb,y,2\na,z,1\nb,z,2\n", `}.Rankings(recsys.RankColumns{})`, []string{"x: a > b|y: a > b|z: a > b", "a: x = y = z|b: x = y = z"}},
	{"race,driver,position\nr,a,1\nr,b,2\nr,a,3\n", `}.Rankings(recsys.RankColumns{})`, []string{"r: a > b"}},
	{"race,driver,position,rank\nr,a,1,2\nr,b,2,1\n", `}.Rankings(recsys.RankColumns{})`, []string{"r: b > a", "r: a > b"}},
	{"season,round,driver,position\n1,1,a,1\n1,1,b,2\n2,1,a,2\n2,1,b,1\n", `}.Rankings(recsys.RankColumns{})`, []string{"1 + 1: a > b|1 + 2: b > a"}},
	{"id,1st choice,2nd choice\n7,oak,undervote\n8,overvote,elm\n", `}.Rankings(recsys.RankColumns{})`, []string{"7: oak|8: elm"}},
	{"Mayor rank 1,Mayor rank 2,Judge rank 1,Judge rank 2\na,b,c,d\n", `}.Rankings(recsys.RankColumns{})`, []string{"1: a > b", "1: c > d"}},
	{"rank1,rank2\n2,1\n", `}.Rankings(recsys.RankColumns{})`, []string{"1: 2 > 1", "1: rank2 > rank1"}},
	{"voter,oak,elm,ash\nkim,2nd,1st,\n", `}.Rankings(recsys.RankColumns{})`, []string{"kim: elm > oak"}},
	{"voter,oak,elm\nkim,0,1\nlee,1,2\n", `}.Rankings(recsys.RankColumns{Items: []string{"oak", "elm"}})`, []string{"kim: elm|lee: oak > elm", "kim: elm > oak|lee: oak > elm"}},
	{"ward,rank1,rank2\nw,a,b\nw,b,a\n", `}.Rankings(recsys.RankColumns{User: "ward"})`, []string{"1: a > b|2: b > a"}},

	{workbookOf("user,item,rating\na,x,1", "user,item,rating\nb,y,2"), `}.Ratings(recsys.Columns{})`, []string{"a x 1", "b y 2"}},
	{"user,item\na,Am\xe9lie\n", `}.Ratings(recsys.Columns{})`, []string{"a Amélie 1", untrue}},
	{strings.Join(strings.Split("user,item\na,x\n", ""), "\x00") + "\x00", `}.Ratings(recsys.Columns{})`, []string{untrue, "a x 1"}},
}

func TestEveryCallThatARefusalPrintsWorks(t *testing.T) {
	path := filepath.Join(t.TempDir(), "table")
	var printed []string
	for _, c := range refusals {
		if err := os.WriteFile(path, []byte(c.text), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := paste(fmt.Sprintf("recsys.Source{Path: %q", path) + c.call)
		conditions, calls := waysOf(err)
		printed = append(printed, conditions...)
		if err == nil || len(calls) != len(c.want) {
			t.Errorf("%.80q: want a refusal with %d calls, got %v", c.text, len(c.want), err)
			continue
		}
		for k, call := range calls {
			if result, err := paste(call); c.want[k] != untrue && (err != nil || c.want[k] != anyData) {
				expectRead(t, call, dumpAny(result, err), c.want[k])
			}
		}
	}
	for _, condition := range conditionsInSource(t) {
		if !condition.MatchString(strings.Join(printed, "\n")) {
			t.Errorf("no case prints the way %v", condition)
		}
	}
}

// conditionsInSource finds the condition of each way forward that the readers can print.
func conditionsInSource(t *testing.T) (conditions []*regexp.Regexp) {
	t.Helper()
	way := regexp.MustCompile(`\b(?:If\(|skipping\(t, )(?:fmt.Sprintf\()?"(.*?)",`)
	verb := regexp.MustCompile(`%[\\.\d]*[a-z]`)
	for _, path := range sure(filepath.Glob("internal/input/*/*.go")) {
		for _, match := range way.FindAllSubmatch(sure(os.ReadFile(path)), -1) {
			conditions = append(conditions, regexp.MustCompile("(?m)^"+verb.ReplaceAllString(regexp.QuoteMeta(string(match[1])), ".*")+"$"))
		}
	}
	if len(conditions) == 0 {
		t.Error("found no ways forward")
	}
	return conditions
}
