// Package replay decides recorded calls again. It runs none of them and stores
// nothing: each goes through [eval.Gate.Evaluate] alone, and a plan's faults
// are counted in memory, on a clock that only the records move.
//
// Calls are read in order, judged on every core, and counted in order again,
// so a report is the same every time and memory does not grow with the input.
package replay

import (
	"io"
	"runtime"
	"time"

	"intutic-gate/internal/chaos"
	"intutic-gate/internal/eval"
)

// Options describe a replay.
type Options struct {
	// Gate gives the new verdicts.
	Gate *eval.Gate
	// Baseline, if set, gives the old verdict where a record has none to trust.
	Baseline *eval.Gate
	// IgnoreRecorded takes every old verdict from Baseline.
	IgnoreRecorded bool
	// Deadline is the time that one call has.
	Deadline time.Duration

	// Plan, if set, injects faults into the calls that Gate allows.
	Plan *chaos.Plan
	// Step is how far the clock moves between calls that have no time.
	Step time.Duration

	// Since and Until leave out the calls whose time lies outside them.
	Since, Until time.Time
	// Dir is the folder of a call that names none.
	Dir string
	// Stdin is read for the path "-".
	Stdin io.Reader

	// Listed is how many calls each group of the report lists.
	Listed int
	// Each, if set, is given every call in order. Its error ends the replay.
	Each func(*Call) error
}

// A batch is a stretch of the input that one core judges.
type batch struct {
	records []record
	bytes   int
	judged  chan struct{}
}

// A batch is full at either bound.
const (
	batchRecords = 64
	batchBytes   = 256 << 10
)

// Run replays files, and the files of calls in folders, as one stream.
func Run(paths []string, o Options) (*Report, error) {
	files, err := listFiles(paths)
	if err != nil {
		return nil, err
	}
	// The queue's length bounds both the cores at work and the calls in memory.
	queue, stop := make(chan *batch, 2*runtime.GOMAXPROCS(0)), make(chan struct{})
	defer close(stop)
	var readErr error
	go func() {
		defer close(queue)
		readErr = o.feed(files, queue, stop)
	}()
	t := newTally(&o)
	for b := range queue {
		<-b.judged
		for i := range b.records {
			if err := t.add(&b.records[i]); err != nil {
				return nil, err
			}
		}
	}
	return t.finish(), readErr
}

// feed reads the files into batches, and starts to judge each as it joins the queue.
func (o *Options) feed(files []string, queue chan<- *batch, stop <-chan struct{}) error {
	var b batch
	send := func() bool {
		full := b
		full.judged, b = make(chan struct{}), batch{records: make([]record, 0, batchRecords)}
		select {
		case <-stop:
			return false
		case queue <- &full:
		}
		go func() {
			defer close(full.judged)
			for i := range full.records {
				o.judge(&full.records[i])
			}
		}()
		return true
	}
	decode := decoder{dir: o.Dir}
	for l, err := range readLines(files, o.Stdin) {
		if err != nil {
			return err
		}
		b.records, b.bytes = decode.appendRecords(b.records, l), b.bytes+len(l.text)
		if (len(b.records) >= batchRecords || b.bytes >= batchBytes) && !send() {
			return nil
		}
	}
	send()
	return nil
}
