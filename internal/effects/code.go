package effects

import (
	"path"
	"slices"
	"strings"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/inline"
	"intutic-gate/internal/place"
	"intutic-gate/internal/shell"
)

// runCode interprets the script or inline code that the run is given. The shell
// package has already followed shell code.
func (r *Run) runCode() {
	code := r.Code
	if !r.a.verified && r.runsDownload() {
		r.harms(RemoteCode)
	}
	if code.File != nil && code.Language == shell.Shell && r.read(code.File.Path, false).secret != nil {
		r.a.loadedSecrets = true
	}
	language, known := inlineLanguage(code.Language)
	if !known || !r.a.affords(code.Text) {
		return
	}
	context := inline.Context{
		Home: r.a.PlacesOf(Target{Remote: r.Remote}).Home, Dir: r.Dir, Args: code.Args, Unknown: r.a.Script.Opaque(),
		Getenv: func(name string) string { return r.a.Script.Variable(r.Program, name) },
	}
	source := r.a.Script.Load(code.Text)
	if code.File != nil {
		context.Script = code.File.Path
	} else if code.Text != r.Stdin {
		r.out.add(flow{secret: r.input().secret}) // a one-liner in a pipe is a filter
	}
	if slices.ContainsFunc(r.Program.Args, func(arg string) bool { return argv.OneOf("dotenv/config|--env-file*", arg) }) {
		r.a.loadedSecrets = true
	}
	r.inCode = true
	var read map[string]bool
	for _, op := range inline.Read(language, source, context) {
		if op.Kind == inline.ReadFile {
			put(&read, op.Path, true)
		}
		r.applyOp(op, read[op.Path], len(source))
	}
}

func inlineLanguage(language shell.Language) (inline.Language, bool) {
	switch language {
	case shell.Python:
		return inline.Python, true
	case shell.JavaScript:
		return inline.JavaScript, true
	case shell.Ruby:
		return inline.Ruby, true
	case shell.Perl:
		return inline.Perl, true
	case shell.PHP:
		return inline.PHP, true
	case shell.Lua:
		return inline.Lua, true
	case shell.R:
		return inline.R, true
	case shell.AppleScript:
		return inline.AppleScript, true
	case shell.Shell, shell.PowerShell, shell.Batch, shell.Native:
	}
	return "", false
}

// runsDownload reports whether a download stands where a statement would. One
// that stands inside a statement is only a value.
func (r *Run) runsDownload() bool {
	text := r.Code.Text
	if file := r.Code.File; file != nil && r.a.files[file.Path].download {
		return true
	}
	// Deno and uv fetch a script that is named by its address.
	if r.Code.File != nil && r.Parent != nil && argv.OneOf("deno|uv", r.Parent.Name()) && argv.OneOf("http://*|https://*", r.Program.Args[0]) {
		return true
	}
	for at, unknown := range r.a.Script.Unknowns(text) {
		before := strings.TrimRight(text[:at], " \t")
		starts := before == "" || strings.ContainsAny(before[len(before)-1:], "\n;&|(") && (r.Code.Language == shell.Shell || !strings.HasSuffix(before, "("))
		starts = starts || r.Code.Language == shell.PowerShell && strings.HasSuffix(before, "{")
		if starts && r.a.flowOfUnknown(unknown).download {
			return true
		}
	}
	return false
}

func (r *Run) applyOp(op inline.Op, wasRead bool, sourceSize int) {
	// A file of this size is an application, and holding a statement is not running it.
	const application = 4 << 10
	inFolder := func(p string) string {
		if shell.StartsUnknown(p) {
			return p
		}
		return place.Join(op.Dir, p)
	}
	switch op.Kind {
	case inline.Delete:
		r.affects(Effect{Kind: Delete, Target: Target{Tree: op.Tree, Pattern: strings.Contains(op.Path, "*")}}, inFolder(op.Path))
	case inline.ReadFile:
		if f := r.read(inFolder(op.Path), false); op.Exposed {
			r.out.add(f)
		} else if f.secret != nil && argv.OneOf(".env*", path.Base(op.Path)) {
			r.a.loadedSecrets = true
		}
	case inline.Write:
		change := Replace
		if op.Append {
			change = Append
		} else if wasRead {
			change = Edit
		}
		r.writes(inFolder(op.Path), change)
	case inline.Move:
		r.moves(inFolder(op.Path), inFolder(op.To), Replace)
	case inline.Shell, inline.Exec:
		r.starts(op.Dir, op.Text, op.Argv)
	case inline.Query, inline.Wipe:
		stored, database := r.Code.File != nil && !r.Code.File.Written, ""
		if op.Path != "" {
			database = inFolder(op.Path)
		}
		switch {
		case op.Path == inline.InMemory, stored && (sourceSize >= application || op.Uncalled):
		case op.Kind == inline.Query:
			r.sql(op.Text, anyDialect, database)
		default:
			r.harmsAt(DBEmpty, database, op.Text)
		}
	case inline.RunDownload:
		r.harms(RemoteCode)
	case inline.PrintDownload:
		r.out.download = true
	case inline.PrintEnv:
		r.printsVariable(op.Text)
	}
}
