package controlplane

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"

	"intutic-gate/internal/call"
	"intutic-gate/internal/snapshot"
)

// fileChangingTools matches the ends of the names of the tools that a scope applies to.
const fileChangingTools = "(write|write_?file|create_?file|edit|edit_?file|apply_patch|str_replace|delete_?file|remove_file|rm_file|" +
	"move_?file|rename_file|rename|str_replace_editor|text_?editor|str_replace_based_edit_tool) "

// addRecord writes an @rule record. An enforcing one comes with a fallback line,
// which refuses what the record is about in any reader that cannot evaluate it.
func (c *compiler) addRecord(record GateRecord) error {
	payload, err := call.ParseLenient(record.Payload)
	canonical := record.Payload.Clone()
	if err != nil || !payload.IsObject() || canonical.Canonicalize() != nil {
		return errors.New("its payload is not a JSON object")
	}
	var fallback snapshot.Line
	switch record.Kind {
	case "plan_approval":
		fallback = snapshot.Line{Subject: "tool", Pattern: " .+ "}
	case "scope_paths":
		fallback = snapshot.Line{IgnoreCase: true, Subject: "tool", Pattern: fileChangingTools}
	case "requires_outcome":
		if fallback, err = tokenLine(payload.Get("then").Text()); err != nil {
			return err
		}
	default:
		return errors.New("this gate does not know the kind; upgrade intutic-gate")
	}
	encoded := base64.StdEncoding.EncodeToString(canonical)
	if c.silent || record.Rollout == "shadow" {
		c.addRuleRecord("-", record.Kind, "shadow", encoded)
		return nil
	}
	ref := payload.Get("ref").Text()
	fallback.ID = cmp.Or(record.FallbackID, record.UsualFallbackID(ref[strings.LastIndexByte(ref, ':')+1:]))
	fallback.Level = call.Block
	fallback.Reason = fmt.Sprintf("the SOP %.80q has a %s rule, which this gate cannot evaluate; ask a workspace admin", payload.Get("sopTitle").Text(), record.Kind)
	c.addRuleRecord(fallback.ID, record.Kind, "enforce", encoded)
	c.add(fallback)
	return nil
}

func (c *compiler) addRuleRecord(columns ...string) {
	records := &c.Records
	if c.forOthers {
		records = &c.RecordsForOthers
	}
	*records = append(*records, append([]string{"@rule"}, columns...))
}

// UsualFallbackID returns the id of the fallback line of an enforcing record with this number.
func (r GateRecord) UsualFallbackID(number string) string {
	sum := sha256.Sum256([]byte(r.SOPID))
	return fmt.Sprintf("%s-fallback:%s@%x", r.Kind, number, sum[:6])
}
