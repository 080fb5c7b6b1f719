package cmd

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"intutic-gate/internal/call"
	"intutic-gate/internal/session"
)

// A sessionPrinter writes confirmations to stdout, and notes to stderr.
type sessionPrinter struct {
	json          bool
	lacksRepoRoot bool
	hint          sync.Once
}

func (p *sessionPrinter) Confirmed(c session.Confirmation) {
	if p.json {
		line, _ := json.Marshal(c, jsontext.AllowInvalidUTF8(true)) // it holds only text and the time
		fmt.Printf("%s\n", line)
	} else {
		fmt.Println(confirmationLine(c))
	}
	if p.lacksRepoRoot && strings.HasPrefix(string(c.Code), "E_") {
		p.hint.Do(func() {
			p.Note(c.SessionID, "the gate cannot see the sandbox's files; for deploys, name a local copy of the project with --repo-root")
		})
	}
}

func confirmationLine(c session.Confirmation) string {
	level := call.Off
	switch {
	case c.Code == call.CodeHeld:
		level = call.Hold
	case c.DenyMessage != "":
		level = call.Block
	}
	line := fmt.Sprintf("%s %s %s %s", faint(c.Time.Format(time.TimeOnly)), paint(level, fmt.Sprintf("%-5s", c.Result)),
		faint(call.Printable(c.SessionID+" "+c.ToolUseID)), call.Printable(strings.TrimSpace(c.Tool+" "+c.Summary)))
	if c.DenyMessage != "" {
		line += "  " + paint(level, call.Printable(c.DenyMessage))
	}
	return line
}

func (*sessionPrinter) Note(sessionID, text string) {
	const longest = 2000
	if sessionID != "" {
		text = sessionID + ": " + text
	}
	fmt.Fprintln(os.Stderr, time.Now().Format(time.TimeOnly), call.Printable(call.Shorten(text, longest)))
}
