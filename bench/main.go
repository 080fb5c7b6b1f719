// Bench measures the gate against its speed targets and prints a Markdown table:
//
//	go run ./bench [-only REGEXP] [-rounds N] [-gate PATH] [-peer 'name=command']...
//
// Every figure is the median of whole processes, run in turn in scratch homes and
// projects. It exits 1 if a target is missed or the gate gives a wrong answer.
// The targets are in cases.go. It runs on Linux and macOS.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
)

type options struct {
	only      string
	rounds    int
	gate      string
	safetyNet bool
	peers     []peer
}

func main() {
	var o options
	flag.StringVar(&o.only, "only", "", "measure only the rows whose name matches this `regexp`, in any case")
	flag.IntVar(&o.rounds, "rounds", 51, "timed runs of each row")
	flag.StringVar(&o.gate, "gate", "", "measure the binary at this `path` in place of a fresh build")
	flag.BoolVar(&o.safetyNet, "cc-safety-net", true, "measure cc-safety-net too, installing it with npm")
	flag.Func("peer", "another Claude Code hook to measure, as `name=command`; may be repeated", func(text string) error {
		p, err := parsePeer(text)
		o.peers = append(o.peers, p)
		return err
	})
	flag.Parse()
	if flag.NArg() > 0 || o.rounds < 1 {
		fmt.Fprintln(os.Stderr, "bench: takes only flags, and at least one round")
		flag.Usage()
		os.Exit(2)
	}
	if err := run(o); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(o options) error {
	only, err := regexp.Compile("(?i)" + o.only)
	if err != nil {
		return fmt.Errorf("-only: %w", err)
	}
	chosen := slices.DeleteFunc(rows(), func(r row) bool { return !only.MatchString(r.name) })
	if len(chosen) == 0 {
		return fmt.Errorf("-only %q matches no row; their names are in bench/cases.go", o.only)
	}
	if o.safetyNet {
		if p, err := safetyNet(); err != nil {
			fmt.Fprintln(os.Stderr, "bench: leaving out cc-safety-net:", err)
		} else {
			o.peers = append(o.peers, p)
		}
	}
	if p, err := intuticSDK(); err != nil {
		fmt.Fprintln(os.Stderr, "bench: leaving out the Intutic SDK:", err)
	} else {
		o.peers = append(o.peers, p)
	}

	dir, err := os.MkdirTemp("", "intutic-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	built, err := buildPrograms(dir, o.gate)
	if err != nil {
		return err
	}
	p, err := newPlan(dir, built, chosen, o.peers)
	if err != nil {
		return err
	}
	if err := p.measure(o.rounds, built.peak); err != nil {
		return err
	}
	missed := p.report(os.Stdout)
	fmt.Printf("\nMedians of %d rounds (memory: %d). %s\n", o.rounds, memoryRounds, describeMachine(built.gate))
	if missed > 0 {
		return fmt.Errorf("%d of %d targets do not hold", missed, len(chosen))
	}
	return nil
}

// programs are the paths of the binaries that a run needs.
type programs struct{ gate, empty, peak string }

// buildPrograms builds them into dir with the flags of a release.
func buildPrograms(dir, givenGate string) (programs, error) {
	var errs error
	build := func(pkg string) string {
		path := filepath.Join(dir, filepath.Base(pkg))
		cmd := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", path, pkg)
		cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
		errs = errors.Join(errs, runTool(cmd))
		return path
	}
	built := programs{empty: build("intutic-gate/bench/empty"), peak: build("intutic-gate/bench/peak")}
	if givenGate == "" {
		built.gate = build("intutic-gate")
		return built, errs
	}
	var err error
	built.gate, err = locate(givenGate)
	return built, errors.Join(errs, err)
}

func runTool(cmd *exec.Cmd) error {
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, output)
	}
	return nil
}
