package cmd

import (
	"runtime/debug"
	"runtime/metrics"
	"time"

	"intutic-gate/internal/call"
)

const (
	// tidyHeap is where the collector stops letting the heap double between rounds.
	tidyHeap = 128 << 20
	// mostMemory, with the program's own pages, keeps a check under 200 MB.
	mostMemory = 168 << 20
)

func boundGarbage() { debug.SetMemoryLimit(tidyHeap) }

// awaitExcess returns once the process has taken too much memory. Limits on size cannot
// see to that alone: a parser may make a hundred bytes of each byte in a file.
func awaitExcess() error {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	for {
		time.Sleep(5 * time.Millisecond)
		if metrics.Read(samples); samples[0].Value.Uint64()-samples[1].Value.Uint64() > mostMemory {
			return call.Fail(call.CodeTooLarge, "judging the call takes over %d MiB of memory; split the command, or the large file that it reads", mostMemory>>20)
		}
	}
}
