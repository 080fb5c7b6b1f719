package snapshot

import (
	"encoding/base64"

	"intutic-gate/internal/call"
	"intutic-gate/internal/workflow"
)

const ruleTag = "@rule"

// readRule takes an @rule record in place of its fallback line. One that does not decode leaves the line in force.
func (f *file) readRule(record string, line int) {
	rule, fallbackID, ok := workflow.DecodeRecord(record)
	if !ok {
		return
	}
	f.workflow = append(f.workflow, workflow.Sourced{Rule: rule, Source: f.place(line)})
	if f.replaced == nil {
		f.replaced = map[string]bool{}
	}
	f.replaced[fallbackID] = fallbackID != ""
}

// Workflow returns the rules of the @rule records in force.
func (s *Snapshot) Workflow() workflow.Set {
	if s.inForce == nil {
		return workflow.Set{}
	}
	return workflow.Set{Rules: s.inForce.workflow, Binding: true}
}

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
