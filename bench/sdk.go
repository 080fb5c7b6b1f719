package main

import (
	_ "embed" // for sdkScript
	"fmt"
	"strings"
	"time"
)

//go:embed sdk.py
var sdkScript string

// intuticSDK returns the Intutic Python SDK as a hook. It has no built-in rules,
// and most of its time as a process goes on imports.
func intuticSDK() (peer, error) {
	python, err := locate("intutic-clawde-python")
	if err != nil {
		return peer{}, fmt.Errorf("`source .ci/tools` installs it: %w", err)
	}
	version := firstLine(python, "-c", "from importlib.metadata import version; print(version('intutic-clawde'))")
	return peer{"Intutic Python SDK " + version, []string{python, "-c", sdkScript}}, nil
}

// sdkRows compare with the SDK as it is meant to be used: a library, already imported.
func sdkRows() []row {
	sdk, err := intuticSDK()
	if err != nil {
		return nil
	}
	const calls = 500
	rules := snapshot(1000)
	theirs := (&workload{calls: calls, setting: setting{files: rules.files}}).named("the Intutic SDK in its process")
	theirs.drive = func(space workspace, _ []string) (outcome, error) {
		if _, err := space.run(sdk.argv, rules.proof.stdin(space.path("project")), rules.proof.verify); err != nil {
			return outcome{}, fmt.Errorf("the SDK does not enforce the snapshot: %w", err)
		}
		o, err := space.run(append(sdk.argv, "--batch"), bash("git status").batchLines(space.path("project"), calls), succeeds)
		if err != nil {
			return o, err
		}
		o.elapsed, err = time.ParseDuration(strings.TrimSpace(o.stdout) + "ns")
		return o, err
	}
	ours := batch(bash("git status"), calls).in(setting{files: rules.files})
	return []row{{"`check --batch`, per call, 1,000-rule snapshot", wallTime, ours, 1, theirs}}
}
