package main

import (
	"fmt"
	"strings"
)

// replayRows ask that replay keep up with `check --batch`, in memory that does not grow.
func replayRows() []row {
	const million, some = 1_000_000, 5000
	stream := batch(toolCall{}, some).named("`check --batch`")
	stream.stdin = distinctCalls(some)
	large, small := replayed(million, 0), replayed(million/20, 0).named("a twentieth of them")
	large.once, small.once = true, true
	stricter := setting{files: map[string]string{
		"project/new.yaml": "version: 1\nrules: [{id: staging, action: hold, reason: Staging is reviewed, command: git add}]\n",
	}}
	return []row{
		{"`chaos replay`, per call of a million", wallTime, large, 1, stream},
		{"`chaos replay` of a million calls", peakMemory, large, 1.25, small},
		{"`chaos replay --policy`, per call of 5,000", wallTime, replayed(some, some/len(replayCommands()), "--policy", "new.yaml").in(stricter), 1, stream},
	}
}

func replayCommands() []string {
	return []string{"git status src/part-%d", "git add src/part-%d.c", "ls -la build/%d", "go test ./pkg/%d | tail"}
}

// distinctCalls never repeats a call, so that no answer could be reused.
func distinctCalls(calls int) func(project string) string {
	return func(project string) string {
		var lines strings.Builder
		commands := replayCommands()
		for i := range calls {
			lines.WriteString("{" + bash(fmt.Sprintf(commands[i%len(commands)], i)).fields(project) + "}\n")
		}
		return lines.String()
	}
}

// replayed expects every call to be counted, and so many verdicts to change.
func replayed(calls, changed int, flags ...string) *workload {
	return &workload{
		args: append([]string{"chaos", "replay", "-", "--json"}, flags...), stdin: distinctCalls(calls), calls: calls,
		verify: func(o outcome) error {
			if !strings.Contains(o.stdout, fmt.Sprintf(`"calls": %d,`, calls)) || !strings.Contains(o.stdout, fmt.Sprintf(`"changed": %d,`, changed)) {
				return fmt.Errorf("expected %d calls and %d changes, got %s", calls, changed, o)
			}
			return succeeds(o)
		},
	}
}
