package recsys

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/go-gota/gota/dataframe"
	"gonum.org/v1/gonum/mat"

	"github.com/prefbook/prefbook/recsys/internal/data/games"
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

// ratingsToSave is 8 users × 6 items with two tastes, from the given user on.
func ratingsToSave(t testing.TB, first, count int) *Ratings {
	var users, items []string
	var values []float64
	for u := first; u < first+count; u++ {
		for i := range 6 {
			if (u+i)%3 != 0 {
				users, items, values = append(users, fmt.Sprint("u", u)), append(items, fmt.Sprint("é", i)), append(values, float64(1+(u+i)%2*3+(u*i)%3/2))
			}
		}
	}
	r, err := NewRatings(users, items, values)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// callWithData calls Fit or FoldIn with the ratings, in whichever form it takes.
func callWithData(ctx context.Context, method reflect.Value, r *Ratings) (Model, error) {
	var data any = r
	switch method.Type().In(1) {
	case reflect.TypeFor[*Binary](), reflect.TypeFor[mat.Matrix]():
		data = r.Binary()
	case reflect.TypeFor[*Pairs]():
		data = gamesToSave(r)
	case reflect.TypeFor[*Rankings]():
		data = &Rankings{dataset: dataset{users: r.users, items: r.items}, lists: games.Rankings{Orders: r.data.ByUser.Pattern, Counts: slices.Repeat([]float64{1}, r.users.Len())}}
	}
	arguments := []reflect.Value{reflect.ValueOf(ctx), reflect.ValueOf(data)}
	if method.Type().NumIn() == 3 { // a voter and their ranking
		items, _ := r.Of("u8")
		arguments = append(arguments[:1], reflect.ValueOf("u8"), reflect.ValueOf(items))
	}
	results := method.Call(arguments)
	err, _ := results[1].Interface().(error)
	return results[0].Interface().(Model), err
}

func modelOfKind(t testing.TB, k kind) Model {
	fitter := reflect.New(reflect.TypeOf(k.zero)).Elem()
	for _, size := range []string{"Rank", "Classes", "Samples"} {
		if field := fitter.FieldByName(size); field.IsValid() {
			field.SetInt(2)
		}
	}
	if blend, ok := fitter.Addr().Interface().(*Blend); ok {
		blend.Members = []Fitter{MF{Rank: 2}, ItemMean{}}
	}
	m, err := callWithData(t.Context(), fitter.MethodByName("Fit"), ratingsToSave(t, 0, 8))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func scoresToCompare(m Model) (scores []float64) {
	for _, user := range []string{"u0", "u5", "u8", "stranger"} {
		scores = append(scores, m.Score(user, []string{"é0", "é1", "é4", "unheard of"})...)
	}
	return scores
}

// behaviour is all that a model says, through the methods that every model has.
func behaviour(m Model) string {
	base := baseOf(m)
	text := fmt.Sprint(scoresToCompare(m), m, dumpRows(base.Recommend(3)), dumpRows(base.Similar(3, base.items.Name(0))), dumpRows(base.History()))
	if explainer, ok := m.(interface {
		Explain(user, item string) dataframe.DataFrame
	}); ok {
		text += dumpRows(explainer.Explain(base.users.Name(0), base.items.Name(0)))
	}
	if predictor, ok := m.(RatingPredictor); ok {
		text += fmt.Sprint(predictor.RatingScale())
	}
	return text
}

func savedBytes(t testing.TB, m Model) []byte {
	var b bytes.Buffer
	if err := store.Save(&b, func(a *store.Archive) { persistModel(a, m, nil) }); err != nil {
		t.Fatal(err)
	}
	return b.Bytes()
}

func loadBytes(data []byte) (Model, error) { return loadFrom(bytes.NewReader(data), int64(len(data))) }

func throughAFile(t *testing.T, m Model) Model {
	t.Helper()
	path := filepath.Join(t.TempDir(), "model.prefbook")
	if err := Save(path, m); err != nil {
		t.Fatal(err)
	}
	loaded, err := Load(path)
	if err != nil {
		t.Fatal(err)
	}
	if reflect.TypeOf(loaded) != reflect.TypeOf(m) || behaviour(loaded) != behaviour(m) {
		t.Fatalf("saved %s\nloaded %s", behaviour(m), behaviour(loaded))
	}
	return loaded
}

func TestLoadedModelsScoreAndFoldInIdentically(t *testing.T) {
	for _, k := range kinds() {
		t.Run(k.name, func(t *testing.T) {
			m := modelOfKind(t, k)
			var folded []Model
			for _, from := range []Model{m, throughAFile(t, m)} {
				next, err := callWithData(t.Context(), reflect.ValueOf(from).MethodByName("FoldIn"), ratingsToSave(t, 7, 2))
				if err != nil {
					t.Fatal(err)
				}
				folded = append(folded, throughAFile(t, next))
			}
			expectRead(t, "folded in", behaviour(folded[1]), behaviour(folded[0]))
		})
	}
}

func TestModelOfPairsIsSavedWithoutRatings(t *testing.T) {
	pairs, err := typed(cleanPairs).Pairs(PairColumns{})
	if err != nil {
		t.Fatal(err)
	}
	m, err := PLPA{Classes: 2}.FitPairs(t.Context(), pairs)
	if err != nil {
		t.Fatal(err)
	}
	throughAFile(t, m)
}

// Run this one with -race.
func TestOneModelServesManyGoroutinesWhileItIsSaved(t *testing.T) {
	for _, k := range kinds() {
		m := modelOfKind(t, k)
		want := behaviour(m)
		loaded, err := loadBytes(savedBytes(t, m)) // so that whatever is made on first use is made under contention
		if err != nil {
			t.Fatal(err)
		}
		var group sync.WaitGroup
		for range 16 {
			group.Go(func() { expectRead(t, k.name, behaviour(loaded), want) })
		}
		savedBytes(t, loaded)
		group.Wait()
	}
}

// sealed gives records a valid header and footer.
func sealed(records []byte) []byte {
	data := append([]byte("PREFBOOK\x01\x00\x00\x00"), records...)
	data = binary.LittleEndian.AppendUint64(data, uint64(len(data)+12))
	return binary.LittleEndian.AppendUint32(data, crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli)))
}

func TestDamagedFilesAreRefused(t *testing.T) {
	good := savedBytes(t, modelOfKind(t, kinds()[0]))
	refusal := func(data []byte) string {
		_, err := loadBytes(data)
		if err == nil {
			return "loaded"
		}
		return "error: " + err.Error()
	}
	for n := 1; n < len(good); n++ {
		expectRead(t, fmt.Sprint("cut at ", n), refusal(good[:n]), "error: cut short")
	}
	for n := 12; n < len(good); n++ {
		altered := slices.Clone(good)
		altered[n] ^= 1 << (n % 8)
		expectRead(t, fmt.Sprint("altered at ", n), refusal(altered), "error: damaged")
	}
	records := good[12 : len(good)-12]
	replace := func(old, with string) []byte { return sealed(bytes.Replace(records, []byte(old), []byte(with), 1)) }
	for name, c := range map[string]struct {
		data []byte
		want string
	}{
		"as documented":   {sealed(records), "loaded"},
		"empty":           {nil, "error: not a saved prefbook model"},
		"another file":    {[]byte(cleanRatings), "error: not a saved prefbook model"},
		"newer":           {slices.Concat(good[:8], []byte{2}, good[9:]), "error: format 2…newer"},
		"a newer model":   {replace("ItemMean", "ItemMode"), "error: ItemMode…does not know"},
		"a newer setting": {replace("Shrinkage", "Shrinkwap"), "error: Shrinkwap…newer"},
		"a huge count":    {replace("kindB\x08\x00\x00\x00\x00", "kindB\x08\x00\x00\x00\xff"), "error: more values than the file holds"},
		"an id twice":     {replace("u0u1", "u0u0"), "error: twice"},
		"more records":    {sealed(append(slices.Clone(records), 0)), "error: holds more"},
	} {
		expectRead(t, name, refusal(c.data), c.want)
	}
}

type wrappedModel struct{ *ItemMeanModel }

func TestFailedSaveLeavesTheOldFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "model")
	m := modelOfKind(t, kinds()[0]).(*ItemMeanModel)
	if err := Save(path, m); err != nil {
		t.Fatal(err)
	}
	broken := *m
	broken.scores.unknown = math.NaN()
	for _, bad := range []Model{nil, (*ItemMeanModel)(nil), &ItemMeanModel{}, struct{ Model }{m}, &wrappedModel{m}, &broken} {
		if err := Save(path, bad); err == nil {
			t.Errorf("a %T was saved", bad)
		}
	}
	entries, _ := os.ReadDir(filepath.Dir(path))
	if _, err := Load(path); err != nil || len(entries) != 1 {
		t.Errorf("the folder holds %v, and loading gives %v", entries, err)
	}
}

// FuzzLoad seals its input, so as to get past the checksum. A model that loads must be safe to use.
func FuzzLoad(f *testing.F) {
	for _, k := range kinds() {
		data := savedBytes(f, modelOfKind(f, k))
		f.Add(data[12 : len(data)-12])
	}
	f.Fuzz(func(t *testing.T, records []byte) {
		m, err := loadBytes(sealed(records))
		if err != nil {
			return
		}
		behaviour(m)
		savedBytes(t, m)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second) // the settings may ask for a billion steps
		defer cancel()
		_, _ = callWithData(ctx, reflect.ValueOf(m).MethodByName("FoldIn"), ratingsToSave(t, 7, 2)) // it may fail, but not panic
	})
}
