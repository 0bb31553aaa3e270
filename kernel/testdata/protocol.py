"""Jupyter's own conformance suite, with samples in Go. protocol_test.go runs it."""

import unittest

import jupyter_kernel_test


class PrefbookTests(jupyter_kernel_test.KernelTests):
    kernel_name = "prefbook"
    language_name = "go"
    file_extension = ".go"

    code_hello_world = 'import "fmt"\nfmt.Println("hello, world")'
    code_stderr = 'import ("fmt"; "os")\nfmt.Fprintln(os.Stderr, "oops")'
    code_generate_error = 'panic("oops")'
    code_inspect_sample = 'import "strings"\nstrings.Fields'
    supported_history_operations = ("tail",)  # type: ignore[assignment]

    def setUp(self) -> None:
        self.completion_samples = [
            {"text": 'import "strings"\nstrings.HasP', "matches": {"HasPrefix"}},
            {"text": "point := struct{ X1, X2, Y int }{}\npoint.X", "matches": {"X1", "X2"}},
            {"text": "nothing.", "matches": set()},
        ]
        self.complete_code_samples = ["1", "x := 1", "func f() {}", 'import "fmt"', "$ls -l", ""]
        self.incomplete_code_samples = ["func f() {", "x := []int{1,", "1 +", "s := `raw", "/* note"]
        self.invalid_code_samples = ["x := )", "1 2", "func f() { return 1 1 }"]
        self.code_execute_result = [
            {"code": "6 * 7", "result": "42"},
            {"code": 'display.HTML("<b>x</b>")', "mime": "text/html", "result": "<b>x</b>"},
        ]
        self.code_display_data = [
            {
                "code": 'import "gonum.org/v1/gonum/mat"\nDisplay(mat.NewDense(2, 2, nil))',
                "mime": "text/html",
            },
            {"code": 'import "gonum.org/v1/plot"\nDisplay(plot.New())', "mime": "image/svg+xml"},
        ]


if __name__ == "__main__":
    unittest.main(verbosity=2)
