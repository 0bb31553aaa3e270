// Package render turns Go values into Jupyter's display data.
package render

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"maps"
	"reflect"
	"strconv"
	"strings"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot"

	"github.com/prefbook/prefbook/kernel/internal/box"
	"github.com/prefbook/prefbook/recsys"
	"github.com/prefbook/prefbook/recsys/frames"
	"github.com/prefbook/prefbook/recsys/plots"
)

// Data is gophernotes' display.Data: one value in several media types.
type Data = struct {
	Data      map[string]any
	Metadata  map[string]any
	Transient map[string]any
}

const (
	plainText    = "text/plain"
	longestText  = 20_000 // bytes
	longestSlice = 500
)

// Values renders the values of one expression. Plain ones share a line; each other has an output of its own.
func Values(values ...any) (outputs []Data, err error) {
	plain := false
	for _, value := range values {
		if value == nil && len(values) == 1 {
			break
		}
		data, err := one(value)
		if err != nil {
			return nil, err
		}
		text, _ := data.Data[plainText].(string)
		simple := len(data.Data) == 1 && text != "" && !strings.Contains(text, "\n")
		if simple && plain {
			outputs[len(outputs)-1].Data[plainText] = fmt.Sprint(outputs[len(outputs)-1].Data[plainText], " ", text)
			continue
		}
		outputs, plain = append(outputs, data), simple
	}
	return outputs, nil
}

func one(value any) (Data, error) {
	data := Data{Data: map[string]any{}, Metadata: map[string]any{}, Transient: map[string]any{}}
	if v := reflect.ValueOf(box.Open(value).Bare); !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil() {
		data.Data[plainText] = "<nil>"
		return data, nil
	}
	value, err := substitute(value)
	if err != nil {
		return data, err
	}
	add := func(more Data) {
		maps.Copy(data.Data, more.Data)
		maps.Copy(data.Metadata, more.Metadata)
		maps.Copy(data.Transient, more.Transient)
	}
	if ready, ok := value.(Data); ok {
		add(ready)
	}
	for _, m := range media {
		switch method := box.Open(value).Method(m.method).(type) {
		case func() Data:
			add(method())
		case func() map[string]any:
			if m.mime == "" {
				add(Data{Data: method()})
			} else {
				data.Data[m.mime] = method()
			}
		case func() string:
			data.Data[m.mime] = method()
		case func() []byte:
			data.Data[m.mime] = method()
		}
	}
	delete(data.Data, "") // a Render that is not gophernotes'
	if html, ok := data.Data["text/html"].(string); ok {
		data.Data["text/html"] = sortable(html)
	}
	data.Data[plainText] = clip(text(value, data.Data))
	return data, nil
}

// media lists the methods through which a value shows itself, as in gophernotes.
var media = []struct{ method, mime string }{
	{"HTML", "text/html"}, {"SVG", "image/svg+xml"}, {"Markdown", "text/markdown"}, {"Latex", "text/latex"},
	{"PNG", "image/png"}, {"JPEG", "image/jpeg"}, {"PDF", "application/pdf"},
	{"JSON", "application/json"}, {"JavaScript", "application/javascript"},
	{"SimpleRender", ""}, {"Render", ""},
}

// substitute replaces a frame, series, matrix, plot or image by a value that shows it.
func substitute(value any) (any, error) {
	switch v := value.(type) {
	case dataframe.DataFrame:
		return recsys.Show(v), v.Err
	case *dataframe.DataFrame:
		return substitute(*v)
	case recsys.Table:
		return v, v.Frame.Err
	case frames.Groups:
		return v, v.Err
	case plots.Figure:
		return v, v.Err
	case series.Series:
		if v.Err != nil {
			return nil, v.Err
		}
		return substitute(dataframe.New(v))
	case mat.Dense:
		return substitute(&v)
	case mat.VecDense:
		return substitute(&v)
	case mat.SymDense:
		return substitute(&v)
	case interface{ HTML() string }, interface{ SVG() string }:
		return v, nil
	case mat.Matrix:
		return matrix(v), nil
	case *plot.Plot:
		return figure(v)
	case image.Image:
		var encoded bytes.Buffer
		err := png.Encode(&encoded, v)
		return Data{Data: map[string]any{"image/png": encoded.Bytes()}}, err
	}
	return value, nil
}

// text returns the plain form of a value that has been rendered as rich.
func text(value any, rich map[string]any) string {
	if given, ok := rich[plainText].(string); ok && rich["image/png"] == nil && rich["image/jpeg"] == nil {
		return given
	}
	b := box.Open(value)
	if b.Signature("String") != nil || b.Signature("Error") != nil {
		return fmt.Sprint(value)
	}
	if _, ready := value.(Data); ready {
		return "<display data>"
	} else if kind := reflect.TypeOf(b.Bare).Kind(); len(rich) > 0 || kind == reflect.Func || kind == reflect.Chan {
		return "<" + box.TypeName(value) + ">"
	}
	if v := reflect.ValueOf(b.Bare); v.Kind() == reflect.Slice && v.Len() > longestSlice {
		head := box.Boxed{Type: b.Type, Bare: v.Slice(0, longestSlice).Interface()}
		return strings.TrimSuffix(fmt.Sprintf("%+v", head), "]") + " …] (" + strconv.Itoa(v.Len()) + " values)"
	}
	return fmt.Sprintf("%+v", value)
}

func clip(text string) string {
	if len(text) <= longestText {
		return text
	}
	return strings.ToValidUTF8(text[:longestText], "") + fmt.Sprintf(" … (%d bytes in all)", len(text))
}
