package effects

import (
	"strings"

	"intutic-gate/internal/argv"
)

// A tool is what is known of one program. Every pattern in it is a
// comma-separated list for [argv.Args.MatchAny].
type tool struct {
	// names is "|"-separated, and may use *.
	names string
	// flags and style make its [argv.Spec].
	flags string
	style argv.Style
	// dry matches the uses that change nothing, besides --help and --dry-run.
	dry string
	// eager is set for a program that has no dry run, and whose BSD version takes
	// a trailing --help for one more file.
	eager bool

	// harms are tried in order, and the first that fits counts, unless spares fits too.
	harms  []harm
	spares string
	acts   []act
	// rewrites matches the uses that edit the files named after it.
	rewrites string
	// output is the flag that names a file to write in place of printing.
	output string
	// token matches the uses that print a credential.
	token string
	// reads is set for a program that prints what it reads.
	reads *reader
	// client is set for a program that runs SQL.
	client *client
	// does covers what a pattern cannot say.
	does func(r *Run)
}

type harm struct {
	when string
	is   Harm
}

type act struct {
	when string
	is   Actions
}

// always is the pattern that any arguments fit.
const always = "..."

// families returns every table. It is a function because the tables' own
// functions lead back here.
func families() [][]tool {
	return [][]tool{
		versionControl[:], textTools[:], rewriteTools[:], fileTools[:], archiveTools[:], networkTools[:], buildTools[:], outputTools[:], secretTools[:],
		containerTools[:], kubernetesTools[:], databaseClients[:], migrationTools[:], infraTools[:], cloudTools[:],
		platformTools[:], diskTools[:], gateTools[:],
	}
}

func findTool(name string) *tool {
	if name == "" {
		return nil
	}
	for _, family := range families() {
		for i := range family {
			if t := &family[i]; argv.OneOf(t.names, name) {
				return t
			}
		}
	}
	return nil
}

// KnownPrograms lists the names of the programs whose effects are known.
func KnownPrograms() []string {
	var names []string
	for _, family := range families() {
		for _, t := range family {
			names = append(names, strings.Split(t.names, "|")...)
		}
	}
	return names
}

// Known reports whether the program is one of [KnownPrograms].
func (r *Run) Known() bool { return r.tool != nil }

func (t *tool) spec() argv.Spec {
	if t == nil {
		return argv.Spec{}
	}
	return argv.Spec{Flags: t.flags, Style: t.style}
}

// idle reports whether the run only prints help or says what it would do.
func (r *Run) idle() bool {
	if r.tool != nil && r.tool.eager {
		return false
	}
	words, flags := r.Program.Args, r.tool.spec().Flags
	// Where a program lists -h, that means something else.
	shortHelp := words[len(words)-1] == "-h" && r.Args.Has("-h") && !strings.Contains(" "+flags, " -h")
	dryRun := r.Args.Has("--dry-run|-dry-run|--dryrun") && r.Args.Value("--dry-run") != "none"
	return shortHelp || dryRun || r.Args.Has("--help|-help") || r.tool != nil && r.Args.Fits(r.tool.dry)
}

func (r *Run) applyTool() {
	t := r.tool
	for _, a := range t.acts {
		if r.Args.Fits(a.when) {
			r.Actions |= a.is
		}
	}
	for _, h := range t.harms {
		if r.Args.Fits(h.when) {
			if !r.Args.Fits(t.spares) && !r.Args.Fits("help") {
				r.harms(h.is)
			}
			break
		}
	}
	if rest, ok := r.Args.MatchAny(t.rewrites); ok {
		r.writesAll(rest.Operands, Edit)
	}
	if r.Args.Fits(t.token) && !r.asksOnlyForLabels() {
		r.out.add(flow{secret: &secret{name: "a credential", token: true}})
	}
	if t.reads != nil {
		t.reads.apply(r)
	}
	if t.client != nil {
		t.client.apply(r)
	}
	if t.does != nil {
		t.does(r)
	}
	if t.output != "" {
		r.writesOutput(r.Args.Value(t.output))
	}
}
