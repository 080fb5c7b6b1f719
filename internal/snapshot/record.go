package snapshot

import (
	"encoding/base64"

	"intutic-gate/internal/call"
)

// object decodes a record that is a JSON object in base64; nil if it is not one.
func (r record) object() *call.Value {
	if r.value == "" {
		return nil
	}
	data, err := base64.StdEncoding.DecodeString(r.value)
	if err != nil {
		return nil
	}
	value, err := call.Parse(data)
	if err != nil || !value.IsObject() {
		return nil
	}
	return value
}

// stringsIn returns the strings of a list, and nothing for any other value.
func stringsIn(list *call.Value) []string {
	if !list.IsArray() {
		return nil
	}
	var all []string
	for item := range list.Items() {
		if item.IsString() {
			all = append(all, item.Text())
		}
	}
	return all
}
