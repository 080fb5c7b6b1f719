package effects

import (
	"strings"

	"intutic-gate/internal/place"
	"intutic-gate/internal/shell"
)

// A flow is what a piece of text carries, however it has been passed along.
type flow struct {
	secret   *secret
	download bool
	// environment is set for a list of all variables, secret or not.
	environment bool
}

// A secret is a file's content, or else what name says.
type secret struct {
	file Target
	name string
	// token is set for a single value, which a program may use without anyone seeing it.
	token bool
}

func (f *flow) add(other flow) {
	if f.secret == nil || f.secret.token && other.secret != nil && !other.secret.token {
		f.secret = other.secret
	}
	f.download = f.download || other.download
	f.environment = f.environment || other.environment
}

// stored is what the line has put in a file. The flow of text is worked out on
// use, as a wrapper opens the file before its command has been interpreted.
type stored struct {
	flow
	text string
}

func (a *Analysis) flowOf(text string) flow {
	var all flow
	for _, unknown := range a.Script.Unknowns(text) {
		all.add(a.flowOfUnknown(unknown))
	}
	return all
}

func (a *Analysis) flowOfUnknown(u *shell.Unknown) flow {
	switch {
	case u.From != nil && a.runs[u.From] != nil:
		return a.runs[u.From].out
	case u.File != "":
		return a.flowOfFile(Target{Path: u.File, Remote: u.Remote, Pattern: place.HasGlob(u.File)})
	case u.Variable != "" && a.opts.Secrets.Variable(u.Variable):
		return flow{secret: &secret{name: u.Label, token: true}}
	case u.Of == "":
		return flow{}
	}
	f, known := a.flows[u]
	if !known {
		f = a.flowOf(u.Of)
		put(&a.flows, u, f)
	}
	return f
}

func (a *Analysis) flowOfFile(file Target) flow {
	file.Path = a.throughLinks(file.Path, true)
	content := a.files[file.Path]
	if content.text != "" {
		a.files[file.Path] = stored{flow: content.flow} // a file may hold its own earlier content
		content.add(a.flowOf(content.text))
		a.files[file.Path] = stored{flow: content.flow}
	}
	if content.secret == nil && a.opts.Secrets.File(file) {
		content.secret = &secret{file: file}
	}
	return content.flow
}

// read returns what flows out of the file that arg names.
func (r *Run) read(arg string, tree bool) flow {
	if arg == "-" || arg == "/dev/stdin" {
		return r.input()
	}
	target, _ := r.throughMounts(r.target(arg, tree))
	f := r.a.flowOfFile(target)
	if strings.HasPrefix(arg, "/dev/fd/") {
		f.add(r.a.flowOf(r.a.Script.Content(r.Program, arg)))
	}
	if f.secret != nil {
		r.Actions |= SecretRead
	}
	r.notePersonal(arg)
	return f
}

func (r *Run) input() flow { return r.a.flowOf(r.Stdin) }

// stores notes what the run puts in the file that arg names.
func (r *Run) stores(arg string, f flow) {
	if arg == "-" || arg == "/dev/stdout" {
		r.out.add(f)
	} else if f != (flow{}) {
		put(&r.a.files, r.Path(arg), stored{flow: f})
	}
}

func (r *Run) leaks(kind Kind, f flow) {
	if f.secret != nil {
		r.Actions |= SecretRead
		r.add(Effect{Kind: kind, Target: f.secret.file, Detail: f.secret.name})
	}
}

func (r *Run) sends(f flow) {
	if f.environment && f.secret == nil {
		f.secret = &secret{name: "the whole environment"}
	}
	r.leaks(Send, f)
}

func (r *Run) followRedirects() {
	for _, redirect := range r.Redirects {
		switch {
		case redirect.Mode == shell.ReadFrom:
			r.read(redirect.Path, false)
		case strings.HasPrefix(redirect.Path, "/dev/tcp/") || strings.HasPrefix(redirect.Path, "/dev/udp/"):
			r.sends(r.a.flowOf(redirect.Text))
		default:
			e := Effect{Kind: Write, Change: Replace}
			if redirect.Mode == shell.AppendTo {
				e.Change = Append
			}
			if !shell.HasUnknown(redirect.Text) {
				e.Content = &redirect.Text
			}
			r.affectsTarget(e, Target{Path: redirect.Path, Remote: r.Remote, Pattern: strings.Contains(redirect.Path, "*")}, true)
			if e.Content == nil {
				put(&r.a.files, redirect.Path, stored{flow: r.a.files[redirect.Path].flow, text: redirect.Text})
			}
		}
	}
}

func (r *Run) followOutput() {
	if r.PrintsKnown {
		r.out = r.a.flowOf(r.Prints)
	} else if !r.Wraps && r.Stdin != "" {
		// Any program may pass a download on. Only those known to print what they read pass on a secret.
		r.out.download = r.out.download || r.input().download
	}
	if r.Shown {
		r.leaks(Show, r.out)
	}
}
