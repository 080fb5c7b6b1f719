package shell

import "iter"

// A binding is one export, on top of those before it. Programs share the chain,
// so that none needs a copy of the environment.
type binding struct {
	name, value string
	next        *binding
	depth       int
	// found remembers searches that passed here, so that a long chain is walked once.
	found map[string]*binding
}

func (b *binding) with(name, value string) *binding {
	top := &binding{name: name, value: value, next: b}
	if b != nil {
		top.depth = b.depth + 1
	}
	return top
}

func (b *binding) find(name string) *binding {
	const remembersEvery = 32
	for ; b != nil && b.name != name; b = b.next {
		if b.depth%remembersEvery == remembersEvery-1 {
			found, searched := b.found[name]
			if !searched {
				found = b.next.find(name)
				put(&b.found, name, found)
			}
			return found
		}
	}
	return b
}

// Getenv returns the value of a variable that the line exports to p.
func (p *Program) Getenv(name string) (string, bool) {
	if b := p.env.find(name); b != nil {
		return b.value, true
	}
	return "", false
}

// Env yields the variables that the line exports to p, the latest first. A name may repeat.
func (p *Program) Env() iter.Seq2[string, string] { return p.NewEnv(nil) }

// NewEnv is Env without what p shares with an earlier program.
func (p *Program) NewEnv(earlier *Program) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		var shared *binding
		if earlier != nil {
			shared = earlier.env
		}
		for b := p.env; b != nil; b = b.next {
			for shared != nil && shared.depth > b.depth {
				shared = shared.next
			}
			if b == shared || !yield(b.name, b.value) {
				return
			}
		}
	}
}
