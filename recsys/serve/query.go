package serve

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strconv"

	"github.com/prefbook/prefbook/internal/nearest"
	"github.com/prefbook/prefbook/recsys"
)

// query is what a client asked for.
type query struct {
	recsys.Request
	Item    string // of /similar
	Reasons bool
}

// parameter is one name in a URL or a JSON body. Its type is that of the field of query that it sets.
type parameter struct {
	name, field, description string
	single                   bool // it takes one value, though its field is a list
}

var (
	nParameter       = parameter{name: "n", field: "N", description: fmt.Sprintf("The length of the list, from 1 to %d; default 10.", maxN)}
	unknownParameter = parameter{name: "allow_unknown", field: "AllowUnknown", description: "Whether a user or an item that the model does not know is accepted; default true."}

	recommendParameters = []parameter{
		{name: "user", field: "Users", single: true, description: "Whom the list is for."},
		{name: "item", field: "Basket", description: fmt.Sprintf("The items of a basket, oldest first; at most %d.", maxBasket)},
		nParameter,
		{name: "among", field: "Among", description: "Offer only these items. An empty list offers none."},
		{name: "except", field: "Except", description: "Never offer these items."},
		{name: "repeats", field: "Repeats", description: "Whether what the user has had may be offered again."},
		{name: "category", field: "Category", description: "Offer only the items with this category or tag."},
		{name: "per_category", field: "PerCategory", description: "The most items of one category in the list."},
		{name: "unsold", field: "Unsold", description: "Whether the catalogue's items that nobody has had may be offered."},
		unknownParameter,
		{name: "reasons", field: "Reasons", description: "Whether to give the parts of each score, for a user whom the model knows."},
	}
	similarParameters = []parameter{
		{name: "item", field: "Item", description: "The item to match."},
		nParameter,
		unknownParameter,
	}
)

// readQuery takes the parameters from the URL and, in a POST, from a JSON object.
func readQuery(w http.ResponseWriter, r *http.Request, parameters []parameter) (query, error) {
	q := query{Request: recsys.Request{N: 10, AllowUnknown: true}}
	if parameters == nil {
		return q, nil
	}
	values, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return q, fmt.Errorf("the URL's query is malformed: %w", err)
	}
	if r.Method == http.MethodPost {
		if err := addJSON(values, http.MaxBytesReader(w, r.Body, maxBodyBytes)); err != nil {
			return q, err
		}
	}
	for name, texts := range values {
		k := slices.IndexFunc(parameters, func(p parameter) bool { return p.name == name })
		if k < 0 {
			return q, unknownName(name, parameters)
		}
		if err := parameters[k].set(&q, texts); err != nil {
			return q, fmt.Errorf("%s: %w", name, err)
		}
	}
	if q.N < 1 || q.N > maxN {
		return q, fmt.Errorf("n is %d, and must be from 1 to %d", q.N, maxN)
	}
	return q, nil
}

func unknownName(name string, parameters []parameter) error {
	var names []string
	for _, p := range parameters {
		names = append(names, p.name)
	}
	name = fmt.Sprintf("%.60s", name)
	return fmt.Errorf("there is no parameter %q%s; there are %q", name, nearest.Hint(name, names), names)
}

// addJSON adds an object's values as a URL would spell them, so that both have one reader. null sets nothing.
func addJSON(values url.Values, body io.Reader) error {
	text, err := io.ReadAll(body)
	if _, tooLong := errors.AsType[*http.MaxBytesError](err); tooLong {
		return refusal{http.StatusRequestEntityTooLarge, fmt.Sprintf("the body is longer than the limit of %d bytes", maxBodyBytes)}
	}
	if err != nil {
		return fmt.Errorf("reading the body: %w", err)
	}
	var object map[string]any
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber() // an id may be a number of any length
	if !json.Valid(text) || decoder.Decode(&object) != nil {
		return errors.New(`the body is not a JSON object, such as {"user": "7", "n": 10}`)
	}
	for name, value := range object {
		if value == nil {
			continue
		}
		list, isList := value.([]any)
		if !isList {
			list = []any{value}
		}
		texts := values[name]
		for _, element := range list {
			switch element.(type) {
			case string, json.Number, bool:
				texts = append(texts, fmt.Sprint(element))
			default:
				return fmt.Errorf("%.60s: give text, a number, true or false, or a list of those", name)
			}
		}
		values[name] = texts
	}
	return nil
}

func (p parameter) set(q *query, texts []string) (err error) {
	target := reflect.ValueOf(q).Elem().FieldByName(p.field).Addr().Interface()
	if list, isList := target.(*[]string); isList && !p.single {
		*list = slices.DeleteFunc(append([]string{}, texts...), func(id string) bool { return id == "" }) // "among=" is an empty list, not nil
		return nil
	}
	if len(texts) != 1 || texts[0] == "" {
		return errors.New("give it one value")
	}
	switch target := target.(type) {
	case *[]string:
		*target = texts
	case *string:
		*target = texts[0]
	case *int:
		if *target, err = strconv.Atoi(texts[0]); err != nil {
			return fmt.Errorf("%.60q is not a whole number", texts[0])
		}
	case *bool:
		if *target, err = strconv.ParseBool(texts[0]); err != nil {
			return fmt.Errorf("%.60q is neither true nor false", texts[0])
		}
	}
	return nil
}
