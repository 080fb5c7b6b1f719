package session

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"intutic-gate/internal/session/sessiontest"
)

// randomFaults fails one request in six, and counts each kind of fault.
type randomFaults struct {
	mutex  sync.Mutex
	random *rand.Rand
	given  map[sessiontest.Fault]int
}

var allFaults = [...]sessiontest.Fault{409, 429, 500, sessiontest.LoseReply, sessiontest.FailAfter}

func (f *randomFaults) pick(op sessiontest.Operation, _ int) sessiontest.Fault {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	fault := allFaults[f.random.IntN(len(allFaults))]
	if f.random.IntN(6) > 0 || op == sessiontest.Stream && fault < 0 {
		return sessiontest.None
	}
	if op == sessiontest.Send {
		f.given[fault]++
	}
	return fault
}

func TestEachOfAThousandPausesIsAnsweredOnceWhateverFails(t *testing.T) {
	t.Parallel()
	for name, queues := range map[string]bool{"processed": false, "queued": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, sessiontest.Options{Queues: queues})
			faults := &randomFaults{random: rand.New(rand.NewPCG(1, 2)), given: map[sessiontest.Fault]int{}}
			r.server.Script(faults.pick)
			options := WatchOptions{MaxReconnects: -1, IdleTimeout: 250 * time.Millisecond}
			watcher, want := r.watch(options), map[string]string{}
			pause := func(round int) (ids []string) {
				for i := range 1 + round%4 {
					command, result := "ls", "allow"
					if (round+i)%3 == 0 {
						command, result = "git reset --hard", "deny"
					}
					id := r.session.Bash(command)
					ids, want[id] = append(ids, id), result
				}
				return ids
			}
			var interrupted []string
			for round := 1; len(want) < 1000; round++ {
				if round%67 == 0 {
					r.session.StallStreams()
				}
				ids := pause(round)
				r.session.Idle()
				switch {
				case round%41 == 0:
					if err := watcher.stop(); err != nil {
						t.Fatal(err)
					}
					watcher = r.watch(options)
				case round%13 == 0:
					left := r.session.Interrupt()
					interrupted = append(interrupted, left...)
					ids = slices.DeleteFunc(ids, func(id string) bool { return slices.Contains(left, id) })
					for _, id := range left {
						delete(want, id)
					}
				case round%7 == 0:
					r.session.DropStreams()
				}
				for _, id := range ids {
					r.expect(id, want[id])
				}
			}
			if err := watcher.stop(); err != nil {
				t.Fatal(err)
			}
			for id, result := range want {
				r.expect(id, result)
			}
			r.expectNoAnswer(interrupted...)
			reported := map[string]bool{}
			for _, c := range r.heard.sent() {
				if reported[c.ToolUseID] || c.Result != want[c.ToolUseID] {
					t.Errorf("reported twice or wrongly: %+v", c)
				}
				reported[c.ToolUseID] = true
			}
			faults.mutex.Lock()
			defer faults.mutex.Unlock()
			if len(faults.given) < len(allFaults) || len(interrupted) == 0 {
				t.Errorf("the run was too easy: sends failed as %v, and %d calls were interrupted", faults.given, len(interrupted))
			}
		})
	}
}

type deaf struct{}

func (deaf) Confirmed(Confirmation) {}
func (deaf) Note(string, string)    {}

// It is not parallel, since it weighs the whole process.
func TestMemoryStaysFlat(t *testing.T) {
	var answered atomic.Int64
	r := newRig(t, sessiontest.Options{Forgets: true, OnAnswer: func(sessiontest.Answer) { answered.Add(1) }})
	r.config.Reporter = deaf{}
	r.watch(forEver)
	r.await("the stream", func() bool { return r.session.Streams() > 0 })
	var paused int64
	// Each round is over 1,000 events, of every kind that could leave something behind.
	heapAfter := func(rounds int) int64 {
		for range rounds {
			for range 200 {
				r.session.Emit(toolUse, `"name":"bash","input":{"command":"cd src"},"evaluated_permission":"allow"`)
				id := r.session.Emit(mcpToolUse, `"name":"get","mcp_server_name":"desk","input":{},"evaluated_permission":"allow"`)
				r.session.Emit(mcpToolResult, `"mcp_tool_use_id":"`+id+`"`)
			}
			for range 150 {
				r.session.Bash("ls")
			}
			paused += 150
			r.await("the answers", func() bool { return answered.Load() == paused })
		}
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // pools are emptied by the second
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	const rounds, mostGrowth = 100, 1 << 20
	before, after := heapAfter(60), heapAfter(rounds)
	if t.Logf("the heap went from %d to %d bytes", before, after); after-before > mostGrowth {
		t.Errorf("100,000 more events took %d more bytes", after-before)
	}
}
