package replay

import "intutic-gate/internal/call"

// isTranscript recognises a line of a Claude Code session, as it is saved or
// as --output-format stream-json prints it. Its types are many, and share no other key.
func isTranscript(line *call.Value) bool {
	isCall := line.Get("tool_name", "toolName", "tool") != nil && line.Get("tool_input", "toolInput", "toolArgs", "input", "arguments") != nil
	return line.Get("type").IsString() && line.Get("hook_event_name") == nil && !isCall
}

// appendTranscript adds each tool use of a line as the payload that its hook was given.
func (d *decoder) appendTranscript(records []record, at Place, line *call.Value) []record {
	session, dir := line.Get("sessionId", "session_id").Text(), line.Get("cwd").Text()
	if dir != "" {
		d.starts.of(session, dir)
	} else {
		dir = d.starts.of(session, "") // a printed stream names its folder once
	}
	before := len(records)
	for block := range line.Get("message").Get("content").Items() {
		// Lines of other types hold copies of messages.
		if block.Get("type").Text() != "tool_use" || line.Get("type").Text() != "assistant" {
			continue
		}
		text := func(key, value string) call.Value { return call.NewString(value).Named(key) }
		members := []call.Value{
			text("hook_event_name", "PreToolUse"), text("transcript_path", at.File), text("session_id", session), text("cwd", dir),
			text("tool_use_id", block.Get("id").Text()), text("tool_name", block.Get("name").Text()),
		}
		if input := block.Get("input"); input != nil {
			members = append(members, input.Named("tool_input"))
		}
		records = append(records, d.readPayload(at, call.NewObject(members...).AppendJSON(nil), timeOf(line)))
	}
	if len(records) == before {
		records = append(records, record{Place: at})
	}
	return records
}
