package effects

import (
	"path"
	"slices"
	"strings"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/call"
	"intutic-gate/internal/place"
)

const copyFlags = "-t|--target-directory= -T|--no-target-directory -S|--suffix= -n|--no-clobber -i|--interactive -f|--force " +
	"-r|-R|--recursive -a|--archive -s|--symbolic -m|--mode= -o|--owner= -g|--group= -d|--directory -h"

var fileTools = [...]tool{
	{names: "rm|grm|srm", flags: "-r|-R|--recursive -f|--force -d|--dir", style: argv.Abbreviated, eager: true, does: remove},
	{names: "unlink", does: remove},
	{names: "shred|wipe", flags: "-n|--iterations= -s|--size= --random-source= -r|-R", does: remove},
	{names: "rimraf|del-cli|del|premove|rmdir-cli", flags: "--cwd= --impl=", dry: "-d", does: removeMatches},
	{names: "trash|trash-put|trash-cli|gzip|bzip2|xz|zstd", dry: "-k|--keep,-l,-t", flags: "-c|--stdout -S= -o=", does: putAway},
	{names: "find|gfind|bfs", style: argv.SingleDash, eager: true, does: findDelete},
	{names: "mv|gmv", flags: copyFlags, style: argv.Abbreviated, does: move},
	{names: "cp|gcp|install|ditto", flags: copyFlags, style: argv.Abbreviated, does: copyFiles},
	{names: "ln", flags: copyFlags, does: link},
	{names: "mkdir", flags: "-p|--parents -m|--mode=", does: makeFolders},
	{names: "venv|virtualenv", flags: "-p|--python= --prompt=", does: makeFolders},
	{names: "mktemp", does: makeTemporary},
	{names: "touch", flags: "-d|--date= -r|--reference= -t= -h", does: touch},
	{names: "truncate", flags: "-s|--size= -r|--reference=", does: truncate},
	{names: "sponge", does: replaceOperands},
	{names: "vi|vim|nvim|ex|ed|nano|emacs|dos2unix|unix2dos|sd", flags: "-c= -i|--input= -p= -d= -u=", does: editOperands},
	{names: "perl|ruby", flags: "-e|-E= -M= -I= -r= -i=? -F=?", style: argv.Ordered, does: lineEditor},
	{names: "dd|dcfldd", does: dd},
	{names: "chmod|chown|chgrp|chflags|chattr|setfacl", flags: "-R|--recursive --reference= -h", eager: true, does: permit},
	{names: "apply_patch|applypatch", does: applyPatch},
	{names: "crontab", flags: "-u=", harms: []harm{{"-r", Crontab}}},
	{names: "userdel|deluser", does: deleteUser},
}

func remove(r *Run) {
	for _, operand := range r.Args.Operands {
		r.deletes(operand, r.Args.Has("-r"))
		r.removesUntracked(operand)
	}
}

func removeMatches(r *Run) {
	for _, operand := range r.Args.Operands {
		r.deletesMatches(operand)
	}
}

// putAway covers programs that take a file away in a form that can be brought back.
func putAway(r *Run) {
	if r.Args.Has("-c") || len(r.Args.Operands) == 0 {
		r.printsFiles(r.Args.Operands, false)
		return
	}
	for _, operand := range r.Args.Operands {
		r.affects(Effect{Kind: Move, Target: Target{Tree: true}}, operand)
	}
}

func findDelete(r *Run) {
	if !slices.Contains(r.Program.Args, "-delete") || slices.Contains(r.Program.Args, "-empty") {
		return
	}
	for _, pattern := range r.Selects {
		r.affects(Effect{Kind: Delete, Target: Target{Pattern: true}}, pattern)
	}
}

func touch(r *Run)           { r.writesAll(r.Args.Operands, Create) }
func replaceOperands(r *Run) { r.writesAll(r.Args.Operands, Replace) }
func editOperands(r *Run)    { r.writesAll(r.Args.Operands, Edit) }

func truncate(r *Run) {
	if argv.OneOf("+*|>*", r.Args.Value("-s")) {
		r.writesAll(r.Args.Operands, Append)
	} else {
		replaceOperands(r)
	}
}

// lineEditor covers perl and ruby where they loop over the lines of files.
func lineEditor(r *Run) {
	switch {
	case r.Args.Has("-i"):
		editOperands(r)
	case r.Args.Has("-p|-n"):
		r.printsFiles(r.Args.Operands, false)
	}
}

// eachTransfer calls do with each source of a copy or a move, and the name it would get.
func (r *Run) eachTransfer(do func(source, dest string, change Change)) {
	sources, dest := r.Args.Operands, r.Args.Value("-t")
	intoFolder := dest != ""
	if !intoFolder {
		if len(sources) < 2 {
			return
		}
		sources, dest = sources[:len(sources)-1], sources[len(sources)-1]
		// A pattern with one match can replace a file.
		several := r.IsPattern(sources[0]) && (r.Remote != nil || !r.a.opts.Places.Disk.Exists(r.Path(dest)))
		intoFolder = len(sources) > 1 || several || !r.Args.Has("-T") && r.isFolder(dest)
	}
	change := Replace
	if r.Args.Has("-n|-i") || r.Args.Value("--update") == "none" {
		change = Create
	}
	for _, source := range sources {
		if intoFolder && dest != "/dev/null" {
			do(source, strings.TrimSuffix(dest, "/")+"/"+path.Base(source), change)
		} else {
			do(source, dest, change)
		}
	}
}

func (r *Run) isFolder(arg string) bool {
	places := r.a.PlacesOf(Target{Remote: r.Remote})
	p := r.Path(arg)
	_, root := places.Of(p)
	return argv.OneOf("*/|.|..|*/.|*/..", arg) || p == root || places.Disk.IsDir(p)
}

func move(r *Run) { r.eachTransfer(r.moves) }

func (r *Run) moves(source, dest string, change Change) {
	if dest == "/dev/null" {
		r.deletes(source, true)
		return
	}
	r.affects(Effect{Kind: Move, Target: Target{Tree: true}, To: r.Path(dest)}, source)
	r.copies(source, dest, change)
	put(&r.a.links, r.Path(dest)+"/", r.a.throughLinks(r.Path(source), false))
}

func copyFiles(r *Run) {
	if r.Name() != "install" || !r.Args.Has("-d") {
		r.eachTransfer(r.copies)
	}
	if r.Args.Fits("-r|-a * * $ !-t") {
		r.makes(r.Args.Operand(1), true)
	}
}

func (r *Run) copies(source, dest string, change Change) {
	r.stores(dest, r.read(source, true))
	e := Effect{Kind: Write, Change: change, Target: Target{Tree: true}, From: r.Path(source)}
	r.affects(e, dest)
}

func link(r *Run) {
	r.eachTransfer(func(source, dest string, _ Change) {
		if r.Args.Has("-f") {
			r.writes(dest, Replace)
		} else {
			r.writes(dest, Create)
		}
		if !r.Args.Has("-s") {
			source = r.Path(source)
		}
		put(&r.a.links, r.Path(dest), place.Join(path.Dir(r.Path(dest)), source))
	})
}

func dd(r *Run) {
	in, out := "-", "-"
	for _, operand := range r.Args.Operands {
		if file, ok := strings.CutPrefix(operand, "if="); ok {
			in = file
		} else if file, ok := strings.CutPrefix(operand, "of="); ok {
			out = file
		}
	}
	r.stores(out, r.read(in, false))
	r.writes(out, Replace)
}

func permit(r *Run) {
	files := r.Args.Operands
	// The first operand is the mode or the owner, unless that was written like a flag.
	if !slices.ContainsFunc(r.Args.Flags, func(f argv.Flag) bool { return f.Is("-r|-w|-x|-i|-b|--reference") }) {
		files = r.Args.After(1).Operands
	}
	for _, file := range files {
		r.affects(Effect{Kind: Permit, Target: Target{Tree: r.Args.Has("-R")}}, file)
	}
}

func applyPatch(r *Run) {
	if !r.a.affords(r.Stdin) {
		return
	}
	for _, use := range call.ReadPatch(r.Args.Operand(0) + r.Stdin) {
		r.useFile(use)
	}
}

func deleteUser(r *Run) {
	if r.Args.Fits("* -r|--remove|--remove-home|--remove-all-files") {
		r.deletes("/home/"+r.Args.Operand(0), true)
	}
}
