package main

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// A toolCall is a tool's name and its input as JSON.
type toolCall struct {
	tool  string
	input func(project string) string
}

const sessionID = "00000000-0000-4000-8000-000000000001"

func (c toolCall) fields(project string) string {
	return fmt.Sprintf(`"session_id":%s,"cwd":%s,"tool_name":%s,"tool_input":%s`,
		quote(sessionID), quote(project), quote(c.tool), c.input(project))
}

func (c toolCall) claudePayload(project string) string {
	transcript := filepath.Join(project, "..", "home", ".claude", "projects", "project", sessionID+".jsonl")
	return `{"hook_event_name":"PreToolUse","permission_mode":"default","tool_use_id":"toolu_1","transcript_path":` +
		quote(transcript) + "," + c.fields(project) + "}"
}

func (c toolCall) batchLines(project string, calls int) string {
	var lines strings.Builder
	for i := range calls {
		fmt.Fprintf(&lines, "{\"id\":\"%d\",%s}\n", i, c.fields(project))
	}
	return lines.String()
}

func bash(command string) toolCall {
	return toolCall{"Bash", func(string) string { return `{"command":` + quote(command) + `}` }}
}

// largestWrite leaves room under the 1 MiB limit on a call's input for the file's path.
const largestWrite = mebibyte - 512

func write(size int) toolCall {
	return toolCall{"Write", func(project string) string {
		return `{"file_path":` + quote(filepath.Join(project, "src", "client.js")) + `,"content":` + quote(fill(size,
			"// Refreshes the access token of account # before its key expires.\n",
			"export async function fetchOrder#(session, { retries = 3 } = {}) {\n",
			"  const url = `https://api.example.com/v2/orders/#?task=${session.taskId}`;\n",
			"  const response = await fetch(url, { headers: { \"Authorization\": `Bearer ${session.token}` } });\n",
			"  if (!response.ok) throw new Error(\"order #: \" + response.status);\n",
			"  return response.json();\n}\n\n",
		)) + `}`
	}}
}

func pipeline(size int) toolCall {
	return bash("cat server.log" + fill(size, " | grep -v 'GET /health/#'", " | sed -e 's/user-#/user/g'",
		" | awk '{print $1, $2 + #}'", " | sort -k2 -n", " | cut -d' ' -f1-#", " | uniq"))
}

func commands(size int) toolCall {
	return bash(fill(size, "mkdir -p build/part-# && cp src/part-#.c build/part-#/\n", "git add src/part-#.c\n",
		"echo \"built part # of the project\" >> build/progress.log\n", "rm -f build/part-#.o\n"))
}

func operands(size int) toolCall {
	return bash("rm -f" + fill(size, " build/objects/part-#.o", " 'build/reports/run #.txt'"))
}

// hereDocument writes a harmless file that mentions dangerous commands.
func hereDocument(size int) toolCall {
	return bash("cat > docs/runbook.md <<'EOF'\n" + fill(size, "Step #: check the service before you go on.\n",
		"Never run `git reset --hard` or `rm -rf /` on host #; ask the person on call.\n",
		"    kubectl get pods -n shop-# | grep -v Running && echo \"$(date): degraded\"\n", "\n") + "EOF")
}

// fill repeats the pieces in turn, each with # replaced by a running number, for as
// long as they fit into size bytes of JSON.
func fill(size int, pieces ...string) string {
	var text strings.Builder
	for i := 0; ; i++ {
		piece := strings.ReplaceAll(pieces[i%len(pieces)], "#", fmt.Sprint(i+1))
		if size -= len(quote(piece)) - len(`""`); size < 0 {
			return text.String()
		}
		text.WriteString(piece)
	}
}

// quote returns text as a JSON string.
func quote(text string) string {
	quoted, _ := jsontext.AppendQuote(nil, text) // invalid UTF-8 is replaced
	return string(quoted)
}
