package session

// remembered is how many ids a recent holds: far more than the history and the
// stream have in common, and few enough to keep memory flat.
const remembered = 8192

// A recent is a set that forgets its oldest ids. The zero recent is empty.
type recent struct {
	members map[string]struct{}
	ring    []string
	oldest  int
}

func (r *recent) has(id string) bool {
	_, found := r.members[id]
	return found
}

// add reports whether id is new.
func (r *recent) add(id string) bool {
	switch {
	case r.has(id):
		return false
	case r.members == nil:
		r.members = map[string]struct{}{}
	}
	if len(r.ring) < remembered {
		r.ring = append(r.ring, id)
	} else {
		delete(r.members, r.ring[r.oldest])
		r.ring[r.oldest], r.oldest = id, (r.oldest+1)%remembered
	}
	r.members[id] = struct{}{}
	return true
}
