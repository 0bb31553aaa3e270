package serve_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"

	"github.com/prefbook/prefbook/recsys"
	"github.com/prefbook/prefbook/recsys/serve"
)

func ExampleOpen() {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	dir, _ := os.MkdirTemp("", "models")
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "shop.model")
	orders, _ := recsys.NewRatings([]string{"1", "2", "2"}, []string{"tea", "tea", "milk"}, []float64{1, 1, 1})
	model, _ := recsys.Popularity{}.Fit(ctx, orders)
	_ = recsys.Save(path, model)

	handler, err := serve.Open(ctx, path, serve.Options{})
	if err != nil {
		log.Print(err)
		return
	}
	site := http.NewServeMux()
	site.Handle("/lists/", http.StripPrefix("/lists", handler))

	answer := httptest.NewRecorder()
	site.ServeHTTP(answer, httptest.NewRequest("GET", "/lists/recommend?user=1", nil))
	fmt.Print(answer.Body)
	// Output: {"items":[{"item":"milk","score":1}]}
}
