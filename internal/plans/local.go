package plans

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"intutic-gate/internal/atomicfile"
	"intutic-gate/internal/call"
	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/holds"
	"intutic-gate/internal/place"
)

const (
	idPrefix      = "plan_"
	formatVersion = 1
)

// A sessionFile holds one session's plans, oldest first.
type sessionFile struct {
	V     int     `json:"v"`
	Plans []*Plan `json:"plans"`
}

func (d *Desk) file(key string) string { return filepath.Join(d.Dir, key+".json") }

// read returns a file's plans as they stand now.
func (d *Desk) read(file string) ([]*Plan, error) {
	const longest = 64 << 20
	if d.Dir == "" {
		return nil, nil
	}
	text, err := place.LocalDisk().ReadFile(file, longest)
	if place.IsMissing(err) {
		return nil, nil
	}
	var stored sessionFile
	switch {
	case err != nil:
		return nil, err
	case json.Unmarshal([]byte(text), &stored) != nil && stored.V <= formatVersion || slices.Contains(stored.Plans, nil):
		return nil, fmt.Errorf("%s is damaged; remove it, and capture the plan again", file)
	case stored.V > formatVersion:
		return nil, fmt.Errorf("%s was written by a newer intutic-gate; upgrade this one", file)
	}
	for _, p := range stored.Plans {
		if p.State != controlplane.PlanRejected && d.Now().Sub(p.UpdatedAt.Std()) >= lifetime {
			p.State = controlplane.PlanCompleted
		}
	}
	return stored.Plans, nil
}

func write(file string, plans []*Plan, put func(file string, data []byte) error) error {
	text, err := json.Marshal(sessionFile{formatVersion, plans}, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	return put(file, text)
}

// change stores what work makes of a session's plans.
func (d *Desk) change(ctx context.Context, key string, work func([]*Plan) ([]*Plan, error)) error {
	if err := os.MkdirAll(d.Dir, 0o700); err != nil {
		return err
	}
	lock := atomicfile.NewLock(filepath.Join(d.Dir, "lock"))
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	plans, err := d.read(d.file(key))
	if err == nil {
		plans, err = work(plans)
	}
	if err != nil {
		return err
	}
	return write(d.file(key), plans, func(file string, data []byte) error { return atomicfile.Write(file, data, atomicfile.Private) })
}

// captureLocal ends the plan that waits, if any, so that nobody approves a draft by mistake.
func (d *Desk) captureLocal(ctx context.Context, key string, p *Plan) error {
	p.ID = idPrefix + call.RandomHex(6)
	d.removeOld(d.Dir)
	return d.change(ctx, key, func(plans []*Plan) ([]*Plan, error) {
		const kept = 4 // besides the one in force: every call reads them all
		for i, old := range slices.Backward(plans) {
			if old.State == controlplane.PlanPending {
				old.State = controlplane.PlanCompleted
			}
			if i < len(plans)-kept && !old.IsApproved() {
				plans[i] = nil
			}
		}
		return append(slices.DeleteFunc(plans, func(old *Plan) bool { return old == nil }), p), nil
	})
}

func (d *Desk) reviewLocal(ctx context.Context, p *Plan, review holds.Review) error {
	return d.change(ctx, Session{ID: p.SessionID, Project: p.Dir}.key(), func(plans []*Plan) ([]*Plan, error) {
		i := slices.IndexFunc(plans, func(other *Plan) bool { return other.ID == p.ID })
		// An earlier plan can be taken back, but not put in force again.
		if i < 0 || plans[i].State == controlplane.PlanCompleted || i < len(plans)-1 && (review.Approve || !plans[i].IsApproved()) {
			return nil, fmt.Errorf("%s has run out, or a newer plan has replaced it; `intutic-gate plan show` lists those that wait", p.ID)
		}
		for _, other := range plans {
			if review.Approve && other.IsApproved() {
				other.State = controlplane.PlanCompleted
			}
		}
		plans[i] = p
		p.apply(review, d.Now())
		return plans, nil
	})
}

func sessionFiles(dir string) []string {
	var files []string
	for _, name := range place.LocalDisk().Names(dir) {
		if strings.HasSuffix(name, ".json") {
			files = append(files, filepath.Join(dir, name))
		}
	}
	return files
}

func (d *Desk) listLocal() ([]*Plan, error) {
	var all []*Plan
	for _, file := range sessionFiles(d.Dir) {
		plans, err := d.read(file)
		if err != nil {
			return nil, err
		}
		slices.Reverse(plans)
		all = append(all, plans...)
	}
	return all, nil
}

func (d *Desk) removeOld(dir string) {
	const keptFor = 30 * 24 * time.Hour
	for _, file := range sessionFiles(dir) {
		if info, err := os.Stat(file); err == nil && d.Now().Sub(info.ModTime()) > keptFor {
			_ = os.Remove(file) // what is left is removed next time
		}
	}
}
