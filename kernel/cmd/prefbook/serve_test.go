package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/prefbook/prefbook/recsys"
)

func TestServeAnswersUntilItIsStopped(t *testing.T) {
	t.Chdir(t.TempDir())
	orders, _ := recsys.NewRatings([]string{"1", "2", "2"}, []string{"7", "7", "007"}, []float64{1, 1, 1})
	model, _ := recsys.Popularity{}.Fit(t.Context(), orders)
	if err := recsys.Save("shop.prefbook", model); err != nil {
		t.Fatal(err)
	}
	saveText(t, "products.csv", "item,title\n007,Tea\n7,Milk\n")
	wantParts(t, command(t, "serve", "products.csv"), "cannot load products.csv")

	t.Setenv("PREFBOOK_TOKEN", "sesame")
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	output, input := io.Pipe()
	root := rootCommand()
	root.SetArgs([]string{"serve", "shop.prefbook", "--port", "0", "--titles", "products.csv"})
	root.SetOut(input)
	root.SetErr(t.Output())
	ended := make(chan error, 1)
	go func() {
		ended <- root.ExecuteContext(ctx)
		input.Close()
	}()
	line, _ := bufio.NewReader(output).ReadString('\n')
	wantParts(t, line, "Listening on http://127.0.0.1:")
	address := strings.TrimSpace(strings.TrimPrefix(line, "Listening on "))
	for token, want := range map[string]string{"sesame": `{"items":[{"item":"007","score":1,"title":"Tea"}]}`, "other": "missing or wrong"} {
		request, _ := http.NewRequest(http.MethodGet, address+"/recommend?user=1", nil)
		request.Header.Set("Authorization", "Bearer "+token)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		response.Body.Close()
		wantParts(t, string(body), want)
	}
	stop()
	if err := <-ended; err != nil {
		t.Error(err)
	}
}
