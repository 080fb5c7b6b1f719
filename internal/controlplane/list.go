package controlplane

import (
	"context"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"intutic-gate/internal/call"
)

// A Listing is what a server says beside the rows of any list.
type Listing struct {
	OK bool `json:"ok"`
	// ListProperty is the key that holds the rows.
	ListProperty string `json:"listProperty,omitempty"`
	// RowCase is camel, snake or mixed.
	RowCase string `json:"rowCase,omitempty"`
}

// list fetches a list, which is a bare array or stands in an object under one
// of several keys. It returns the whole answer too.
func (c *Client) list(ctx context.Context, r request, key string) (whole, rows *call.Value, err error) {
	body, err := c.fetch(ctx, r)
	if err != nil {
		return nil, nil, err
	}
	whole, err = call.ParseLenient(body)
	if rows = whole; whole.IsObject() {
		rows = whole.Get(whole.Get("listProperty").Text(), key, "items", "data")
	}
	if err != nil || !rows.IsArray() {
		return nil, nil, c.garbled()
	}
	return whole, rows, nil
}

// decodeRows leaves out the rows that do not decode.
func decodeRows[Row any](rows *call.Value) []Row {
	var all []Row
	for encoded := range rows.Items() {
		var row Row
		if encoded.IsObject() && json.Unmarshal(encoded.AppendJSON(nil), &row, jsontext.AllowDuplicateNames(true)) == nil {
			all = append(all, row)
		}
	}
	return all
}
