package main

import "slices"

// A plan is the rows to report and the jobs that measure them.
type plan struct {
	rows     []row
	peers    []peer
	jobs     []*job
	ours     map[*workload]*job
	peerJobs map[*workload][]*job // in the order of peers
}

// newPlan makes one job of each workload, however many rows share it.
func newPlan(dir string, built programs, rows []row, peers []peer) (*plan, error) {
	p := &plan{rows: rows, peers: peers, ours: map[*workload]*job{}, peerJobs: map[*workload][]*job{}}
	for _, r := range rows {
		for _, w := range []*workload{r.work, r.base} {
			if w == nil || p.ours[w] != nil {
				continue
			}
			program := built.gate
			if w.emptyProgram {
				program = built.empty
			}
			j, err := newJob(dir, slices.Concat([]string{program}, w.args), w, w.verify)
			if err != nil {
				return nil, err
			}
			p.ours[w], p.jobs = j, append(p.jobs, j)
		}
		if !r.work.peers || p.peerJobs[r.work] != nil {
			continue
		}
		for _, other := range peers {
			j, err := newJob(dir, other.argv, r.work, answered)
			if err != nil {
				return nil, err
			}
			p.peerJobs[r.work], p.jobs = append(p.peerJobs[r.work], j), append(p.jobs, j)
		}
	}
	return p, nil
}

// jobsOf returns every job that a row shows.
func (p *plan) jobsOf(r row) []*job {
	jobs := append([]*job{p.ours[r.work]}, p.peerJobs[r.work]...)
	if r.base != nil {
		jobs = append(jobs, p.ours[r.base])
	}
	return jobs
}

func (p *plan) measure(rounds int, peak string) error {
	timeInTurn(p.jobs, rounds)
	for _, r := range p.rows {
		if r.measure != peakMemory {
			continue
		}
		for _, j := range p.jobsOf(r) {
			if err := j.weigh(peak); err != nil {
				return err
			}
		}
	}
	return nil
}
