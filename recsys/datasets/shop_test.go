package datasets

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestShopIsLabelledRepeatableAndOfItsSize(t *testing.T) {
	shop := Shop{Customers: 200, Products: 90, Lines: 5000}
	d, err := shop.Generate(t.Context())
	again, _ := shop.Generate(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if !d.Synthetic || d.Log.Label() != "synthetic" || d.String() != again.String() || d.Log.Len() < 4000 || d.Log.Len() > 6000 {
		t.Errorf("got %v", d)
	}
	if len(d.Titles) != 90 || slices.Contains(d.Log.Items(), "P90") || slices.Min(d.Log.DataFrame().Col("amount").Float()) >= 0 {
		t.Errorf("want returns, and a catalogue with unsold products: %v", d)
	}
	if _, err := (Shop{Customers: 5, Products: 3, Lines: 5}).Generate(t.Context()); err == nil {
		t.Error("a shop with fewer products than departments is accepted")
	}
}

func TestOnlineRetailIsReadFromCSVFiles(t *testing.T) {
	const header = "InvoiceNo,StockCode,Description,Quantity,InvoiceDate,UnitPrice,CustomerID,Country\n"
	dir := filepath.Join(t.TempDir(), "online-retail")
	t.Setenv("PREFBOOK_DATA", filepath.Dir(dir))
	if err := os.Mkdir(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	for name, rows := range map[string]string{
		"a.csv": "1,10A,RED KITE,2,2011-01-03 09:00:00,1.5,7,France\n2,11,BLUE KITE,1,2011-01-03 10:00:00,1.5,,France\n",
		"b.csv": "3,10A,RED KITE,1,2011-01-04 09:00:00,1.5,8,Spain\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(header+rows), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	d, err := OnlineRetail(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if d.Log.Len() != 2 || d.Titles["11"] != "BLUE KITE" || strings.Contains(d.Ratings.Catalogue().String(), "Country") {
		t.Errorf("got %v and %v", d, d.Ratings.Catalogue())
	}
}
