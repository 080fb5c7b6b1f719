package effects

import (
	"fmt"
	"strings"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/call"
	"intutic-gate/internal/shell"
)

// A Run is one program with its arguments read.
type Run struct {
	*shell.Program
	// Args is Program.Args after the name, as the program itself would read them.
	Args    argv.Args
	Actions Actions
	// Idle is set for help and dry runs.
	Idle bool

	a    *Analysis
	tool *tool
	// inCode is set once its inline code has been reached.
	inCode bool
	// queried is the SQL that it ran, whose results another client may run in turn.
	queried string
	// out is what flows into its output.
	out flow
}

func (r *Run) interpret() {
	if len(r.Program.Args) > 0 {
		r.tool = findTool(r.Name())
		r.Args = r.tool.spec().Parse(r.Program.Args[1:])
		// The flags of a wrapper's command are not the wrapper's.
		r.Idle = !r.Wraps && r.idle()
	}
	if !r.Shown {
		put(&r.a.runs, r.Program, r)
	}
	if r.tool != nil && !r.Idle {
		r.applyTool()
	}
	if !r.Idle && r.runsOwnTests() {
		r.Actions |= RunTests
	}
	if r.ForkBomb {
		r.harms(ForkBomb)
	}
	if r.Code != nil {
		r.runCode()
	}
	if len(r.Program.Args) > 0 && !r.Idle {
		r.noteProduction()
		r.noteGateVariables()
	}
	r.followRedirects()
	r.followOutput()
}

// Fillers returns the runs whose words may end up in a file that is accepts: those
// that write one, and, if such a run reads its input, those that print.
func (a *Analysis) Fillers(is func(file string) (string, bool)) map[*Run]bool {
	fillers, fed := map[*Run]bool{}, false
	for i := range a.Effects {
		if e := &a.Effects[i]; e.Kind == Write && e.From == "" && e.Run != nil {
			if _, accepted := is(e.Path); accepted {
				fillers[e.Run], fed = true, fed || e.Run.Stdin != ""
			}
		}
	}
	for _, r := range a.Runs {
		if fed && r.PrintsKnown {
			fillers[r] = true
		}
	}
	return fillers
}

// Line returns the command as a person would write it.
func (r *Run) Line() string {
	const longest = 800
	var words []string
	length := 0
	for _, arg := range r.Program.Args {
		if length += len(arg); length > longest && len(words) > 0 {
			words = append(words, "…")
			break
		}
		if !r.IsPattern(arg) {
			arg = shell.Quote(arg)
		}
		words = append(words, arg)
	}
	for _, redirect := range r.Redirects {
		if len(r.Program.Args) == 0 || redirect.Mode != shell.ReadFrom && r.Name() != "tee" {
			words = append(words, string(redirect.Mode), redirect.Path)
		}
	}
	return r.a.Script.Show(strings.Join(words, " "))
}

// Resembles reports whether the run is the command that example spells out, with
// its flags in any order and spelling. See [argv.Args.Covers] for exact.
func (r *Run) Resembles(example []string, exact bool) bool {
	name := shell.ProgramName(example[0])
	if r.Program == nil || len(r.Program.Args) == 0 || !argv.Wildcard(name, r.Name()) {
		return false
	}
	want := r.tool.spec().Parse(example[1:])
	if r.Name() == "git" {
		want = readGit(want)
	}
	// Help and dry runs do not do what the example does, unless it is one of them too.
	if r.Idle && !(&Run{Program: &shell.Program{Args: example}, Args: want, tool: r.tool}).idle() {
		return false
	}
	return want.Covers(r.Args, exact)
}

func (r *Run) add(e Effect) {
	if len(r.a.Effects) == maxEffects {
		if r.a.err == nil {
			r.a.fail(fmt.Errorf("%w: it does over %d things to files and services", shell.ErrTooComplex, maxEffects))
		}
		return
	}
	if r.Program != nil && (len(r.Program.Args) > 0 || len(r.Redirects) > 0) {
		e.Run = r
	}
	e.InCode = r.inCode
	r.a.Effects = append(r.a.Effects, e)
}

func (r *Run) harms(h Harm) { r.harmsAt(h, "", "") }

// harmsAt records a harm to the repository or database at path.
func (r *Run) harmsAt(h Harm, path, detail string) {
	r.Actions |= h.actions()
	target := Target{Path: path, Remote: r.Remote}
	if path != "" {
		var lasting bool
		if target, lasting = r.throughMounts(target); !lasting {
			return
		}
	}
	r.add(Effect{Kind: Destroy, Harm: h, Target: target, Detail: detail})
}

// starts adds what the run's own code would start.
func (r *Run) starts(dir, line string, args []string) {
	r.a.fail(r.a.Script.AddChild(r.Program, dir, line, args))
}

// useFile records what a file tool, or a patch, does to one file.
func (r *Run) useFile(use call.FileUse) {
	resolve := r.a.resolve
	target := Target{Path: resolve(use.Path)}
	if r.Program != nil {
		resolve, target = r.Path, Target{Path: r.Path(use.Path), Remote: r.Remote}
	}
	switch use.Op {
	case call.NameFile:
	case call.ReadFile:
		if target.Tree = true; r.a.opts.Secrets.File(target) {
			r.add(Effect{Kind: Show, Target: target})
		}
	case call.WriteFile:
		e := Effect{Kind: Write, Target: target, Change: Replace}
		if use.Content.IsString() {
			e.Content = new(use.Content.Text())
		}
		r.add(e)
	case call.EditFile:
		r.add(Effect{Kind: Write, Target: target, Change: Edit, Edits: use.Edits})
	case call.DeleteFile:
		target.Tree = true
		r.add(Effect{Kind: Delete, Target: target})
	case call.MoveFile:
		target.Tree = true
		r.add(Effect{Kind: Move, Target: target})
		if use.To != "" {
			target.Path = resolve(use.To)
			r.add(Effect{Kind: Write, Target: target, Change: Replace})
		}
	}
}
