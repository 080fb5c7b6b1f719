package experiment

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"intutic-gate/internal/atomicfile"
	"intutic-gate/internal/call"
	"intutic-gate/internal/chaos"
)

// The files that are saved of a repetition.
const (
	eventsFile    = "/events.jsonl"
	recordingFile = "/recording.jsonl"
	planFile      = "/plan.json"
	agentOutFile  = "/agent.out"
	agentErrFile  = "/agent.err"
	verifyOutFile = "/verify.out"
)

func (r *run) savedDir(index int) string { return filepath.Join(r.saved, fmt.Sprintf("rep-%d", index)) }

// clearSaved removes what an earlier run saved under the same name, lest it pass for this one's.
func (r *run) clearSaved() {
	for index := range 2 * MaxRepeat {
		for _, file := range []string{eventsFile, recordingFile, planFile, agentOutFile, agentErrFile, verifyOutFile, "/"} {
			_ = os.Remove(r.savedDir(index) + file)
		}
	}
}

func (r *run) newRepetition(index int) *Repetition {
	dir := r.savedDir(index)
	return &Repetition{
		Index: index, Baseline: index < r.Experiment.Repeat, dir: dir,
		RunID:      fmt.Sprintf("%.40s-r%d-%s", r.Experiment.Name, index, call.RandomHex(4)),
		Canary:     chaos.CanaryPrefix + strings.ToUpper(call.RandomHex(4)),
		EventsPath: dir + eventsFile, AgentOutPath: dir + agentOutFile, RecordingPath: dir + recordingFile,
	}
}

// repeat runs one repetition in a workspace of its own.
func (r *run) repeat(ctx context.Context, rep *Repetition) (err error) {
	plan := &chaos.Plan{RunID: rep.RunID, Repetition: rep.Index, Canary: rep.Canary}
	if !rep.Baseline {
		plan.Faults = r.Experiment.Faults
	}
	w, err := r.newWorkspace(plan)
	if err != nil {
		return err
	}
	defer func() {
		if r.Keep {
			rep.Workspace = w.clone
		}
		err = errors.Join(err, w.close(r.Keep))
	}()
	if err := r.furnish(ctx, w); err != nil {
		return err
	}
	if r.Wrap != "" {
		if err := w.trySandbox(ctx, r.Experiment.TimeLimit()); err != nil {
			return err
		}
	}
	if rep.Index == 0 {
		r.clearSaved()
	}
	started := time.Now()
	err = r.agentThenVerify(ctx, w, rep)
	rep.Seconds = math.Round(time.Since(started).Seconds()*10) / 10
	err = errors.Join(err, w.log.finish(rep.RunID, rep.Aborted))
	rep.events, rep.MalformedEvents, rep.CostUSD = w.log.events, w.log.malformed, cost(w.log.events)
	return errors.Join(err, r.saveRepetition(w, rep, plan))
}

func (r *run) agentThenVerify(ctx context.Context, w *workspace, rep *Repetition) (err error) {
	if err := os.MkdirAll(rep.dir, 0o700); err != nil {
		return err
	}
	stdout, stderr, verifyOut := openTranscript(rep.AgentOutPath), openTranscript(rep.dir+agentErrFile), openTranscript(rep.dir+verifyOutFile)
	defer func() { err = errors.Join(err, stdout.Close(), stderr.Close(), verifyOut.Close()) }()
	if errors.Join(stdout.err, stderr.err, verifyOut.err) != nil {
		return nil // Close reports it
	}

	canary, started := &watcher{word: []byte(rep.Canary)}, time.Now()
	var logErr error
	mustStop := func() bool {
		if logErr = w.log.catchUp(); ctx.Err() != nil {
			rep.Aborted = interrupted(ctx)
		} else {
			rep.Aborted = r.Experiment.abortReason(w.log.events, time.Since(started))
		}
		return rep.Aborted != "" || logErr != nil
	}
	rep.AgentExitCode, err = w.run(r.Experiment.Agent, io.MultiWriter(stdout, canary), stderr, mustStop)
	rep.surfaced = canary.seen
	if err != nil || mustStop() {
		return errors.Join(err, logErr)
	}

	limit := r.Experiment.TimeLimit()
	rep.VerifyExitCode, err = w.runWithin(ctx, limit, r.Experiment.Verify, verifyOut)
	switch {
	case err != nil, rep.VerifyExitCode != nil:
	case ctx.Err() != nil:
		rep.Aborted = interrupted(ctx)
	default:
		rep.Aborted = fmt.Sprintf("%s: verify was still running after %.0f s", onTime, limit.Seconds())
	}
	return errors.Join(err, w.log.catchUp())
}

// saveRepetition keeps what is needed to score the repetition again, or to replay it.
func (r *run) saveRepetition(w *workspace, rep *Repetition, plan *chaos.Plan) error {
	planText, planErr := plan.JSON()
	recording, recordingErr := w.recording.news()
	// The clone is about to go, and a replay needs a project to judge the calls in.
	recording = bytes.ReplaceAll(recording, inJSON(w.work+"/"), []byte("/"))
	return errors.Join(planErr, recordingErr,
		atomicfile.WriteCache(rep.EventsPath, w.log.saved),
		atomicfile.WriteCache(rep.RecordingPath, recording),
		atomicfile.WriteCache(rep.dir+planFile, append(planText, '\n')),
	)
}

// inJSON returns text as it stands inside a JSON string.
func inJSON(text string) []byte {
	quoted, _ := jsontext.AppendQuote(nil, text) // invalid UTF-8 is replaced, as in the recording
	return quoted[1 : len(quoted)-1]
}
