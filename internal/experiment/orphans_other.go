//go:build unix && !linux

package experiment

// adoptOrphans needs Linux. Elsewhere a process that leaves the agent's group outlives it.
func adoptOrphans() (killStrays func()) { return func() {} }
