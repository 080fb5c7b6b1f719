package cmd

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"intutic-gate/internal/call"
	"intutic-gate/internal/eval"
	"intutic-gate/internal/policy"
)

func newPolicyTestCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "test [FILE…]",
		Short: "Run the tests in policy files",
		Long: "Judge each call under tests, and compare the verdict. Nothing is run or recorded.\n" +
			"With no FILE the policy in force here is tested. A FILE is tested by itself and as\n" +
			"trusted, with no other file and no snapshot, so it gives the same result in CI.",
	}
	asJSON := addJSONFlag(command)
	trusted := command.Flags().Bool("trusted", false, "test as if `policy trust` had been run")
	command.RunE = func(_ *cobra.Command, files []string) error {
		s, sources, err := a.policySources()
		if err != nil {
			return err
		}
		sources.TrustAll = *trusted
		var results []eval.TestResult
		needsTrust := false
		for _, each := range eachPolicy(sources, files) {
			p, err := soundPolicy(each)
			if err != nil {
				return err
			}
			results = append(results, s.runPolicyTests(p, each)...)
			needsTrust = needsTrust || slices.ContainsFunc(p.Loosenings(), func(l policy.Loosening) bool { return !l.Trusted })
		}
		failed := slices.ContainsFunc(results, func(r eval.TestResult) bool { return !r.Passed })
		if *asJSON {
			err = printJSON(results)
		} else {
			printTestResults(results, sources)
		}
		switch {
		case err != nil || !failed:
			return err
		case needsTrust:
			return errors.New("some entries loosen a rule and do not count yet; run `intutic-gate policy trust`, or test with --trusted")
		}
		return exitStatus(exitFailure)
	}
	return command
}

func (s *setup) runPolicyTests(p *policy.Policy, sources policy.Sources) []eval.TestResult {
	// The rules alone answer: no approval, fault, session or control plane, whatever the settings.
	c := s.config
	config := eval.Config{
		Home: c.Home, RepoRoot: c.RepoRoot, PolicyFile: sources.Only, TrustPolicy: sources.TrustAll, AllowlistPath: c.AllowlistPath,
		StateDir: c.StateDir, Executable: c.Executable, Disk: c.Disk, Getenv: c.Getenv, Environ: c.Environ, Now: c.Now,
		SessionID: "policy test", SkipPlans: true,
	}
	here := sources.Dirs[0]
	if folder := path.Dir(sources.Only); sources.Only == "" {
		config.SnapshotPath, config.WorkspaceID = c.SnapshotPath, c.WorkspaceID
	} else if config.StateDir = ""; path.Base(folder) == ".intutic" && path.Dir(folder) != c.Home {
		here, config.RepoRoot = path.Dir(folder), path.Dir(folder)
	}
	gate := eval.New(config)
	defer gate.Close()
	var results []eval.TestResult
	for _, f := range p.Files {
		for _, test := range f.Tests {
			results = append(results, gate.RunTest(s.budget(time.Now()), f, test, cmp.Or(f.Root, here)))
		}
	}
	return results
}

func printTestResults(results []eval.TestResult, sources policy.Sources) {
	const longestCall = 120
	passed := 0
	for _, r := range results {
		shown := call.Printable(call.Shorten(r.Call, longestCall))
		if r.Passed {
			passed++
			fmt.Printf("%s  %s  %s\n", paint(call.Off, "ok  "), shown, faint(call.Printable(r.Got)))
			continue
		}
		fmt.Printf("%s  %s\n      %s\n", paint(call.Block, "FAIL"), shown,
			call.Printable(fmt.Sprintf("%s: expected %s, got %s", shortPath(r.Source, sources), r.Expected, r.Got)))
		if r.Reason != "" {
			fmt.Println("      " + faint(call.Printable(r.Reason)))
		}
	}
	if len(results) == 0 {
		fmt.Println("There are no tests. Add some under `tests:`, such as {command: git status, expect: allow}.")
		return
	}
	fmt.Printf("%d of %d passed\n", passed, len(results))
}
