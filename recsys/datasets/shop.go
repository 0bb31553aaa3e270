package datasets

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/prefbook/prefbook/recsys"
	"github.com/prefbook/prefbook/recsys/internal/output/settings"
)

// Shop generates a synthetic year of orders. Customers keep to two departments, buy some things again, and follow one
// product with its companion. Products have a launch and a season, and the last one in 30 is never sold. There are guests and returns.
type Shop struct {
	Customers int `max:"1e7"`
	Products  int `max:"1e7"`
	Lines     int `max:"1e9"` // about how many the customers order
	Seed      int64
}

// Generate gives the customers' Log, with its catalogue. The same settings give the same data.
func (s Shop) Generate(ctx context.Context) (*Dataset, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	log, err := piped(func(w io.Writer) error { return s.WriteOrders(ctx, w) }, func(r io.Reader) (*recsys.Log, error) {
		return recsys.Source{Reader: r, SkipAnonymous: true}.Log(recsys.Columns{})
	})
	if err != nil {
		return nil, err
	}
	items, err := piped(s.WriteProducts, func(r io.Reader) (*recsys.Catalogue, error) {
		return recsys.Source{Reader: r}.Catalogue(recsys.CatalogueColumns{})
	})
	if err != nil {
		return nil, err
	}
	return ofShop(Origin{Name: "synthetic", Synthetic: true}, log, items), nil
}

// piped reads what is written, as it is written.
func piped[T any](write func(io.Writer) error, read func(io.Reader) (T, error)) (T, error) {
	reader, writer := io.Pipe()
	defer reader.Close()
	go func() { writer.CloseWithError(write(writer)) }()
	return read(reader)
}

func ofShop(origin Origin, log *recsys.Log, items *recsys.Catalogue) *Dataset {
	log = log.WithCatalogue(items).Labelled(origin.Name)
	return &Dataset{Origin: origin, Log: log, Ratings: log.Ratings(), Titles: items.Titles()}
}

// readOnlineRetail takes the workbook, or else the same rows in CSV files. The catalogue comes from the order lines.
func readOnlineRetail(e entry, dir string) (*Dataset, error) {
	source := recsys.Source{Path: e.firstIn(dir), SkipAnonymous: true}
	log, err := source.Log(recsys.Columns{User: "CustomerID", Item: "StockCode", Rating: "Quantity", Time: "InvoiceDate"})
	if err != nil {
		return nil, err
	}
	items, err := source.Catalogue(recsys.CatalogueColumns{Item: "StockCode", Title: "Description", Skip: []string{"InvoiceNo", "Quantity", "InvoiceDate", "CustomerID", "Country"}})
	if err != nil {
		return nil, err
	}
	return ofShop(e.origin(), log, items), nil
}

func (s Shop) check() error {
	if s.Customers < 1 || s.Products < 2*len(shopGoods) || s.Lines < s.Customers {
		return fmt.Errorf("a Shop needs a customer, %d products, and a line for each customer", 2*len(shopGoods))
	}
	return settings.Check(s)
}

var (
	shopGoods   = [][2]string{{"Lighting", "lamp"}, {"Kitchen", "teapot"}, {"Garden", "planter"}, {"Toys", "kite"}, {"Paper", "notebook"}, {"Bath", "soap"}, {"Camping", "tent"}, {"Party", "candle"}}
	shopColours = []string{"Red", "Blue", "Green", "Ivory", "Black", "Amber", "Pink"}
	shopStyles  = []string{"striped", "spotted", "plain", "vintage", "folding", "mini", "large", "painted", "woven"}
)

const shopYear = 364 // days

// departments has one for each kind of goods, and more in a large shop.
func (s Shop) departments() int { return len(shopGoods) * (s.Products/4000 + 1) }

// WriteProducts writes the catalogue: "product", "title", "category" and "price".
func (s Shop) WriteProducts(w io.Writer) error {
	if err := s.check(); err != nil {
		return err
	}
	random := rand.New(rand.NewPCG(uint64(s.Seed), 1))
	out := bufio.NewWriter(w) // it keeps the first error for Flush
	fmt.Fprintln(out, "product,title,category,price")
	for i := range s.Products {
		department, place := i%s.departments(), i/s.departments()
		goods := shopGoods[department%len(shopGoods)]
		category := goods[0]
		if floor := department / len(shopGoods); floor > 0 {
			category += fmt.Sprint(" ", floor+1)
		}
		fmt.Fprintf(out, "P%d,%s %s %s,%s,%.2f\n", i+1, shopColours[place%len(shopColours)], shopStyles[place%len(shopStyles)], goods[1], category, math.Exp(2+random.NormFloat64()/2))
	}
	return out.Flush()
}

// shopFloor is the planted truth about the products that are sold.
type shopFloor struct {
	Shop
	random       *rand.Rand
	launch, peak []int  // days
	companion    []int  // what is bought after it
	usedUp       []bool // and so is bought again
}

func (s Shop) floor() *shopFloor {
	f := &shopFloor{Shop: s, random: rand.New(rand.NewPCG(uint64(s.Seed), 2))}
	sold := s.Products - s.Products/30
	for i := range sold {
		f.launch = append(f.launch, f.random.IntN(3*shopYear)-2*shopYear)
		if i < s.departments() { // so that each department always has something
			f.launch[i] = 0
		}
		f.peak = append(f.peak, f.random.IntN(shopYear))
		f.companion = append(f.companion, f.random.IntN(sold))
		f.usedUp = append(f.usedUp, f.random.IntN(2) == 0)
	}
	return f
}

// browse draws one of a department's products, the earlier the likelier, that is on sale and probably in season.
func (f *shopFloor) browse(department, day int) int {
	shelf := float64(len(f.launch)) / float64(f.departments())
	for {
		i := department + f.departments()*int(shelf*math.Pow(f.random.Float64(), 2))
		if i < len(f.launch) && f.launch[i] <= day && f.random.Float64() < math.Exp(1.5*(math.Cos(2*math.Pi*float64(day-f.peak[i])/shopYear)-1)) {
			return i
		}
	}
}

// WriteOrders writes the order lines: "customer", which is empty for a guest, "product", "quantity" and "date".
func (s Shop) WriteOrders(ctx context.Context, w io.Writer) error {
	const (
		linesPerOrder          = 5
		again, followed, stray = 0.3, 0.5, 0.6 // a draw below each is a repeat, a companion, or from any department
		returned, guests       = 0.02, 0.1
	)
	if err := s.check(); err != nil {
		return err
	}
	f := s.floor()
	dates := make([]string, shopYear+1)
	for day := range dates {
		dates[day] = time.Date(2024, 12, 11+day, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
	}
	out := bufio.NewWriter(w)
	fmt.Fprintln(out, "customer,product,quantity,date")
	usualOrders := float64(s.Lines) / float64(s.Customers) / linesPerOrder
	for c := 0; c < s.Customers && ctx.Err() == nil; c++ {
		days := make([]int, max(int(usualOrders*math.Exp(0.8*f.random.NormFloat64()-0.32)+f.random.Float64()), 1))
		for k := range days {
			days[k] = f.random.IntN(shopYear)
		}
		slices.Sort(days)
		favourites := [2]int{f.random.IntN(s.departments()), f.random.IntN(s.departments())}
		var staples, last []int
		for _, day := range days {
			order := make([]int, 1+f.random.IntN(2*linesPerOrder-1))
			for k := range order {
				draw := f.random.Float64()
				i := f.browse(favourites[k%2], day)
				switch {
				case draw < again && staples != nil:
					i = staples[f.random.IntN(len(staples))]
				case again <= draw && draw < followed && last != nil:
					if next := f.companion[last[f.random.IntN(len(last))]]; f.launch[next] <= day {
						i = next
					}
				case followed <= draw && draw < stray:
					i = f.browse(f.random.IntN(s.departments()), day)
				}
				order[k] = i
				quantity := 1 + f.random.IntN(3)
				fmt.Fprintf(out, "C%d,P%d,%d,%s\n", c+1, i+1, quantity, dates[day])
				switch {
				case f.random.Float64() < returned:
					fmt.Fprintf(out, "C%d,P%d,%d,%s\n", c+1, i+1, -quantity, dates[day+1])
				case f.usedUp[i]:
					staples = append(staples, i)
				}
				if f.random.Float64() < guests {
					fmt.Fprintf(out, ",P%d,1,%s\n", f.browse(f.random.IntN(s.departments()), day)+1, dates[day])
				}
			}
			last = order
		}
	}
	return errors.Join(out.Flush(), ctx.Err())
}
