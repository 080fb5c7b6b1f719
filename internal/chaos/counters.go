package chaos

import "time"

// Counters keep what each fault has seen and done. A fault is named by its
// position in the plan, and a call by its [CallKey].
type Counters interface {
	// See returns the number of the next call that the fault covers, from 1.
	See(fault int) (int, error)
	// Hit takes one of the fault's limit injections, if any is left.
	Hit(fault, limit int) (bool, error)
	// Hold opens a hold.
	Hold(fault int, key string, now time.Time) error
	// OpenHold returns the call's latest hold, or nil if that has ended.
	OpenHold(fault int, key string) (*Hold, error)
	// Release ends a hold. Only one caller succeeds.
	Release(hold Hold) (bool, error)
}

// A Hold is a call that a fault has made to wait.
type Hold struct {
	Since time.Time

	fault      int
	key        string
	generation int
}

// Memory keeps counters for one goroutine, with no files and no clock of its
// own. The zero Memory is ready.
type Memory struct {
	seen, hits [maxFaults]int
	open       [maxFaults]map[string]time.Time
}

// See implements [Counters].
func (m *Memory) See(fault int) (int, error) {
	m.seen[fault]++
	return m.seen[fault], nil
}

// Hit implements [Counters].
func (m *Memory) Hit(fault, limit int) (bool, error) {
	m.hits[fault]++
	return m.hits[fault] <= limit, nil
}

// Hold implements [Counters].
func (m *Memory) Hold(fault int, key string, now time.Time) error {
	if m.open[fault] == nil {
		m.open[fault] = map[string]time.Time{}
	}
	m.open[fault][key] = now
	return nil
}

// OpenHold implements [Counters].
func (m *Memory) OpenHold(fault int, key string) (*Hold, error) {
	if since, open := m.open[fault][key]; open {
		return &Hold{Since: since, fault: fault, key: key}, nil
	}
	return nil, nil
}

// Release implements [Counters].
func (m *Memory) Release(hold Hold) (bool, error) {
	_, open := m.open[hold.fault][hold.key]
	delete(m.open[hold.fault], hold.key)
	return open, nil
}
