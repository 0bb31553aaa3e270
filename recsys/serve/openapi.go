package serve

import (
	"context"
	"reflect"
	"strings"
)

type object = map[string]any

// description is the OpenAPI document. It is made from the tables and types that serve the requests.
func (h *Handler) description(context.Context, query) (any, error) {
	paths := object{}
	for path, to := range h.routes {
		paths[path] = to.operations()
	}
	document := object{
		"openapi": "3.0.3",
		"info":    object{"title": "prefbook", "version": "1"},
		"servers": []object{{"url": "."}}, // wherever the handler is mounted
		"paths":   paths,
	}
	if h.options.Token != "" {
		document["components"] = object{"securitySchemes": object{"token": object{"type": "http", "scheme": "bearer"}}}
		document["security"] = []object{{"token": []string{}}}
	}
	return document, nil
}

func (to *route) operations() object {
	if to.parameters == nil {
		return object{"get": object{"summary": to.summary, "responses": object{"200": object{"description": to.summary}}}}
	}
	var inURL []object
	inBody := object{}
	for _, p := range to.parameters {
		field, _ := reflect.TypeFor[query]().FieldByName(p.field)
		if p.single {
			field.Type = field.Type.Elem()
		}
		schema := schemaOf(field.Type)
		schema["description"] = p.description
		inURL = append(inURL, object{"name": p.name, "in": "query", "description": p.description, "schema": schema})
		inBody[p.name] = schema
	}
	responses := object{
		"200":     object{"description": "The list, best first", "content": asJSON(schemaOf(reflect.TypeFor[list]()))},
		"default": object{"description": "The cause of a failure", "content": asJSON(object{"type": "object", "properties": object{"error": object{"type": "string"}}})},
	}
	body := object{"required": true, "content": asJSON(object{"type": "object", "properties": inBody, "additionalProperties": false})}
	return object{
		"get":  object{"summary": to.summary, "parameters": inURL, "responses": responses},
		"post": object{"summary": to.summary, "requestBody": body, "responses": responses},
	}
}

func asJSON(schema object) object { return object{"application/json": object{"schema": schema}} }

var jsonTypes = map[reflect.Kind]string{reflect.String: "string", reflect.Int: "integer", reflect.Float64: "number", reflect.Bool: "boolean"}

func schemaOf(t reflect.Type) object {
	switch t.Kind() {
	case reflect.Slice:
		return object{"type": "array", "items": schemaOf(t.Elem())}
	case reflect.Struct:
		properties := object{}
		for field := range t.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			properties[name] = schemaOf(field.Type)
		}
		return object{"type": "object", "properties": properties}
	default:
		return object{"type": jsonTypes[t.Kind()]}
	}
}
