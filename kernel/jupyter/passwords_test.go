package jupyter

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestPasswordsAreHidden(t *testing.T) {
	for source, want := range map[string]string{
		`Open("postgres://shop:s3c@ret@db:5432/shop")`:     `Open("postgres://shop:***@db:5432/shop")`,
		`Open("postgresql://db/shop?password=s3cret&a=b")`: `Open("postgresql://db/shop?password=***&a=b")`,
		"Open(`host=db password='s3c ret' user=shop`)":     "Open(`host=db password=*** user=shop`)",
		"Open(`host=db password=s3cret`)\nf()":             "Open(`host=db password=***`)\nf()",
		`Open("postgres://shop@db:5432/shop") // a@b`:      `Open("postgres://shop@db:5432/shop") // a@b`,
		`address := "password=" + password`:                `address := "password=" + password`,
	} {
		encoded, _ := json.Marshal(source)
		var got string
		if err := json.Unmarshal([]byte(hidePasswords(strings.ReplaceAll(string(encoded), `\u0026`, "&"))), &got); err != nil || got != want {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
		if message := (&CellError{Source: source, Message: source}).Error(); strings.Contains(message, "s3c") {
			t.Errorf("a failure shows the password: %s", message)
		}
	}
}
