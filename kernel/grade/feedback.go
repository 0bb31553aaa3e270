package grade

import (
	"bytes"
	_ "embed"
	"html/template"
	"os"
	"strings"

	"github.com/prefbook/prefbook/kernel/assignment"
)

//go:embed feedback.html
var feedbackSource string

var feedbackPage = template.Must(template.New("feedback").Funcs(template.FuncMap{"points": points}).Parse(feedbackSource))

func writeFeedback(path string, r result) error {
	var page bytes.Buffer
	if err := feedbackPage.Execute(&page, r); err != nil {
		return err
	}
	return os.WriteFile(path, page.Bytes(), 0o600)
}

// Written lists the student's answers in words, which no check can mark.
func (p *Paper) Written() (answers []string) {
	for _, cell := range p.cells {
		k, text := p.Exercise.origin(cell), strings.TrimSpace(string(cell.Source))
		if k >= 0 && !p.Exercise.cells[k].IsCode() && p.Exercise.cells[k].Metadata.Solution && text != assignment.TextStub {
			answers = append(answers, text)
		}
	}
	return answers
}

// Code lists the cells of code that the student wrote or changed, and the answers.
func (p *Paper) Code() (sources []string) {
	for _, cell := range p.cells {
		k := p.Exercise.origin(cell)
		if cell.IsCode() && cell.Source != "" && (k < 0 || p.Exercise.cells[k].Metadata.Solution || p.Exercise.cells[k].Source != cell.Source) {
			sources = append(sources, string(cell.Source))
		}
	}
	return sources
}
