package recsys_test

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/prefbook/prefbook/recsys"
	"github.com/prefbook/prefbook/recsys/frames"
)

func ExampleWrite() {
	dir, _ := os.MkdirTemp("", "lists")
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "lists.jsonl")
	lists := frames.FromRows([]string{"user", "rank", "item"}, []any{"007", 1, "tea"})
	if err := recsys.Write(path, lists); err != nil {
		fmt.Println(err)
	}
	text, _ := os.ReadFile(path)
	fmt.Print(string(text))
	// Output: {"user":"007","rank":1,"item":"tea"}
}
