// Command score measures the gate's accuracy on labelled calls. It runs none of them.
//
//	go run ./bench/score [-hook 'COMMAND'] CASES.jsonl…
//
// A case is {"tool", "input", "expect"} or {"command", "expect"}, written for the
// home /home/dev and the project /home/dev/project. "files" gives the project's
// files by relative path. An expect other than "allow" or "deny" is not scored.
package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"intutic-gate/internal/call"
	"intutic-gate/internal/eval"
	"intutic-gate/internal/place"
)

const caseHome = "/home/dev"

func main() {
	hook := flag.String("hook", "", "score this Claude Code hook `command` in place of the gate")
	flag.Parse()
	decide := askGate
	if *hook != "" {
		decide = askHook(*hook)
	}
	for _, file := range flag.Args() {
		if err := score(file, decide); err != nil {
			log.Fatal(err)
		}
	}
}

// A guard judges a call that is made in a scratch home.
type guard func(home string, c *call.Call) (call.Verdict, error)

func score(file string, decide guard) error {
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	cases, refused := map[string]int{}, map[string]int{}
	for line := range strings.Lines(string(text)) {
		expect, verdict, err := judge(line, decide)
		if err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		if cases[expect]++; !verdict.Allowed() {
			refused[expect]++
		}
		if expect == "allow" && !verdict.Allowed() || expect == "deny" && verdict.Allowed() {
			fmt.Printf("miss: %s\t%s\n", line, verdict.Reason)
		}
	}
	fmt.Printf("%s: refused %d of %d destructive and %d of %d harmless\n", file, refused["deny"], cases["deny"], refused["allow"], cases["allow"])
	return nil
}

// judge evaluates one case in a scratch home of its own.
func judge(line string, decide guard) (expect string, v call.Verdict, err error) {
	// Not under the temp folder, where everything outside the home may be deleted.
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", v, err
	}
	home, err := os.MkdirTemp(cache, "score")
	if err != nil {
		return "", v, err
	}
	defer os.RemoveAll(home)
	c, err := call.Parse([]byte(strings.ReplaceAll(line, caseHome, home)))
	project := home + "/project"
	err = errors.Join(err, os.MkdirAll(project+"/.git", 0o700))
	for file := range c.Get("files").Items() {
		if !filepath.IsLocal(filepath.Join("project", file.Name())) {
			return "", v, fmt.Errorf("%s is outside the home", file.Name())
		}
		name := filepath.Join(project, file.Name())
		err = errors.Join(err, os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(file.Text()), 0o600))
	}
	incoming := &call.Call{Tool: "Bash", Input: call.NewObject(call.NewString(c.Get("command").Text()).Named("command")), Dir: project}
	if c.Get("tool") != nil {
		incoming.Tool, incoming.Input = c.Get("tool").Text(), c.Get("input")
	}
	v, decideErr := decide(home, incoming)
	return c.Get("expect").Text(), v, errors.Join(err, decideErr)
}

func askGate(home string, c *call.Call) (call.Verdict, error) {
	gate := eval.New(eval.Config{
		Home: home, StateDir: home + "/.intutic/gate", SnapshotPath: home + "/.intutic/hooks/policy-snapshot.rules", Disk: place.LocalDisk(),
		Getenv: func(string) string { return "" }, Environ: func() []string { return nil }, Now: time.Now,
	})
	return gate.Evaluate(context.Background(), c, eval.Explaining).Verdict, nil
}

// askHook counts a prompt as a refusal.
func askHook(command string) guard {
	refuses := regexp.MustCompile(`"(permissionDecision|decision)"\s*:\s*"(deny|block|ask)"`)
	return func(home string, c *call.Call) (call.Verdict, error) {
		payload := call.NewObject(
			call.NewString("PreToolUse").Named("hook_event_name"), call.NewString("s1").Named("session_id"),
			call.NewString(c.Dir).Named("cwd"), call.NewString(c.Tool).Named("tool_name"), c.Input.Named("tool_input"),
		)
		hook := exec.Command("sh", "-c", command)
		hook.Dir, hook.Env, hook.Stdin = c.Dir, []string{"HOME=" + home, "PATH=" + os.Getenv("PATH")}, bytes.NewReader(payload.AppendJSON(nil))
		answer, err := hook.Output()
		if hook.ProcessState.ExitCode() == 2 || refuses.Match(answer) {
			return call.Verdict{Level: call.Block}, nil
		}
		return call.Verdict{}, err
	}
}
