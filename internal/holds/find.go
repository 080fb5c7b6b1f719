package holds

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// ErrNotFound is the error for an id that no hold has.
var ErrNotFound = errors.New("there is no hold")

func notFound(id string) error {
	return fmt.Errorf("%w %.80q; `intutic-gate decision list --all` shows the ids", ErrNotFound, id)
}

// List returns the holds that wait for a review, or all of them, newest first.
func (d *Desk) List(ctx context.Context, all bool) ([]*Hold, error) {
	t, err := d.read(ctx)
	if err != nil {
		return nil, err
	}
	if d.Client != nil {
		return d.listRemote(ctx, t, all)
	}
	if all {
		return t.where(ctx, `server = ''`)
	}
	return t.where(ctx, `server = '' AND status = $1 AND expires_at > $2`, string(Pending), toMillis(t.now))
}

// Find returns the hold with this id, or the only one that it is short for.
func (d *Desk) Find(ctx context.Context, id string) (*Hold, error) {
	const shortest = 4
	h, err := d.get(ctx, id)
	if !errors.Is(err, ErrNotFound) {
		return h, err
	}
	if len(strings.TrimPrefix(id, idPrefix)) < shortest {
		return nil, fmt.Errorf("%q is too short for an id; give at least %d characters of it, besides %q", id, shortest, idPrefix)
	}
	all, err := d.List(ctx, true)
	if err != nil {
		return nil, err
	}
	all = slices.DeleteFunc(all, func(h *Hold) bool { return !IsShortFor(id, h.ID) })
	switch len(all) {
	case 0:
		return nil, notFound(id)
	case 1:
		return d.get(ctx, all[0].ID)
	}
	return nil, fmt.Errorf("%q is short for %d holds, such as %s and %s; give more of the id", id, len(all), all[0].ID, all[1].ID)
}

// IsShortFor reports whether short is the start of id, or of a part of it that follows an underscore.
func IsShortFor(short, id string) bool { return strings.Contains("_"+id, "_"+short) }

// get takes a whole id.
func (d *Desk) get(ctx context.Context, id string) (*Hold, error) {
	t, err := d.read(ctx)
	if err != nil {
		return nil, err
	}
	h, err := t.get(ctx, id)
	switch {
	case err != nil:
		return nil, err
	case h != nil && (h.IsPass() || h.Server == "" && d.Client == nil):
		return h, nil
	case h != nil && h.Server == "":
		return nil, fmt.Errorf("%s was held before this machine joined a control plane; retry the call, and review its new hold", id)
	case h != nil && h.Server != d.server():
		return nil, fmt.Errorf("%s is held on the control plane at %s; run `intutic-gate login` for that one", id, h.Server)
	case d.Client != nil && strings.Trim(id, ".") != "":
		return d.getRemote(ctx, t, id)
	}
	return nil, notFound(id)
}
