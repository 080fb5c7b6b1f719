package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
)

// A measure is what a row compares.
type measure int

const (
	wallTime   measure = iota // in seconds
	peakMemory                // in bytes
)

const mebibyte = 1 << 20

// A job is one program on one workload, and what has been measured of it.
type job struct {
	space   workspace
	argv    []string
	stdin   string
	calls   int
	once    bool
	drive   driver
	verify  func(outcome) error
	samples map[measure][]float64
	last    outcome
	// err is the first wrong answer. It ends the job and voids its figures.
	err error
}

func newJob(parent string, argv []string, w *workload, verify func(outcome) error) (*job, error) {
	space, err := newWorkspace(parent, w.setting.files)
	if err == nil && w.setting.prepare != nil {
		err = w.setting.prepare(space)
	}
	if err != nil {
		return nil, fmt.Errorf("making a scratch project: %w", err)
	}
	j := &job{space: space, argv: argv, calls: max(w.calls, 1), once: w.once, drive: w.drive, verify: verify, samples: map[measure][]float64{}}
	if w.stdin != nil {
		j.stdin = w.stdin(space.path("project"))
	}
	if proof := w.setting.proof; proof != nil {
		if _, err := space.run(argv, proof.stdin(space.path("project")), proof.verify); err != nil {
			j.err = fmt.Errorf("its files are not enforced: %w", err)
		}
	}
	return j, nil
}

// run runs the job once, behind wrapper if there is one, and reports whether it answered rightly.
func (j *job) run(wrapper ...string) bool {
	switch {
	case j.err != nil:
	case j.drive != nil:
		j.last, j.err = j.drive(j.space, slices.Concat(wrapper, j.argv))
	default:
		j.last, j.err = j.space.run(slices.Concat(wrapper, j.argv), j.stdin, j.verify)
	}
	return j.err == nil
}

const (
	warmUpRounds = 3
	memoryRounds = 5
)

// timeInTurn runs every job once a round, so that a busy moment slows them all alike,
// and in a new order each round, so that none always follows a heavy neighbour.
func timeInTurn(jobs []*job, rounds int) {
	order := rand.New(rand.NewPCG(1, 1))
	for round := -warmUpRounds; round < rounds; round++ {
		for _, i := range order.Perm(len(jobs)) {
			if j := jobs[i]; (!j.once || round == 0) && j.run() && round >= 0 {
				j.samples[wallTime] = append(j.samples[wallTime], j.last.elapsed.Seconds()/float64(j.calls))
			}
		}
	}
}

// weigh samples the job's memory, in untimed runs behind the peak program.
func (j *job) weigh(peak string) error {
	file := j.space.path("peak")
	for len(j.samples[peakMemory]) < memoryRounds && j.run(peak, file) {
		text, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		bytes, err := strconv.ParseFloat(string(text), 64)
		if err != nil {
			return err
		}
		if j.samples[peakMemory] = append(j.samples[peakMemory], bytes); j.once {
			break
		}
	}
	return nil
}

func (j *job) median(m measure) float64 {
	sorted := slices.Sorted(slices.Values(j.samples[m]))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
