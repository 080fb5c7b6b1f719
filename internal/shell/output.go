package shell

import (
	"encoding/base64"
	"encoding/hex"
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/place"
)

// print sends p's output on: the text itself where it follows from p's
// arguments, else an unknown.
func (w *walker) print(p *Program) {
	text, known := w.knownOutput(p)
	switch {
	case known && w.spend(len(text)):
		p.Prints, p.PrintsKnown = unmark(text), true
	case w.stdout != nil:
		name := p.Name()
		text = w.newUnknown(Unknown{Label: "$(" + w.script.Show(name) + " …)", From: p, NonEmpty: alwaysPrints(name)})
	}
	w.stdout.write(text)
}

func alwaysPrints(name string) bool {
	return argv.OneOf("date|id|hostname|uname|uuidgen|openssl|nproc|seq|basename", name)
}

func isSilent(name string) bool {
	return argv.OneOf("mkdir|touch|rm|rmdir|cp|mv|ln|chmod|sleep|umask|shopt|wait|break|continue", name)
}

func (w *walker) knownOutput(p *Program) (string, bool) {
	name, args := p.Name(), p.marked(p.Args[1:])
	switch name {
	case "echo":
		return echo(args), true
	case "printf":
		return w.printf(args), true
	case "cat":
		return w.cat(p, argv.Spec{}.Parse(p.Args[1:]).Operands), true
	case "tee":
		w.tee(p)
		return w.stdin.text, true
	case "cp", "mv", "install":
		w.copyFile(p)
	}
	if isSilent(name) {
		return "", true
	}
	if w.stdout == nil {
		return "", false // nothing reads it, so the work below would be wasted
	}
	if lines, ok := w.listedPaths(p); ok {
		return strings.Join(lines, "\n") + "\n", true
	}
	if text, ok := w.pathOutput(p, name, args); ok {
		return text + "\n", true
	}
	return decoded(name, args, w.stdin.text)
}

func echo(args []string) string {
	newline, escapes := "\n", false
	for len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' && strings.Trim(args[0][1:], "neE") == "" {
		if strings.Contains(args[0], "n") {
			newline = ""
		}
		escapes, args = escapes || strings.Contains(args[0], "e"), args[1:]
	}
	text := strings.Join(args, " ")
	if escapes {
		text, _, _ = expand.Format(nil, "%b", []string{text}) // %b accepts any text
	}
	return strings.ToValidUTF8(text, "\uFFFD") + newline
}

func (w *walker) printf(args []string) string {
	if len(args) > 0 && args[0] == "--" {
		args = args[1:]
	}
	if len(args) == 0 {
		return ""
	}
	var out strings.Builder
	for format, rest := args[0], args[1:]; ; {
		text, used, err := expand.Format(nil, format, rest)
		if err != nil {
			return w.derived("$(printf …)", strings.Join(args, " "))
		}
		out.WriteString(text)
		if rest = rest[used:]; !w.spend(len(text)) || used == 0 || len(rest) == 0 {
			// Lists for xargs -0 are read like any other.
			return strings.ToValidUTF8(strings.ReplaceAll(out.String(), "\x00", "\n"), "\uFFFD")
		}
	}
}

func (w *walker) cat(p *Program, files []string) string {
	if len(files) == 0 {
		return w.stdin.text
	}
	var out strings.Builder
	for _, file := range files {
		if file == "-" && w.spend(len(w.stdin.text)) {
			out.WriteString(w.stdin.text)
		} else {
			out.WriteString(w.content(p.Path(file)))
		}
	}
	return out.String()
}

func (w *walker) tee(p *Program) {
	a, text := argv.Spec{}.Parse(p.Args[1:]), w.stdin.text
	for _, name := range a.Operands {
		file, redirect := w.openForWriting(p.Path(name), a.Has("-a|--append"))
		if redirect == nil {
			p.Shown = p.Shown || file == nil
			continue
		}
		if !w.spend(len(text)) {
			return
		}
		redirect.Text, p.Redirects = text, append(p.Redirects, redirect)
		if file.write(text); file.reader != nil {
			file.reader(text)
		}
	}
}

// copyFile lets a script be followed to its new name.
func (w *walker) copyFile(p *Program) {
	files := argv.Spec{Flags: "-m|--mode= -o|--owner= -g|--group="}.Parse(p.Args[1:]).Operands
	if len(files) != 2 {
		return
	}
	text, target := w.content(p.Path(files[0])), p.Path(files[1])
	if strings.HasSuffix(files[1], "/") || w.places().Disk.IsDir(target) {
		target = path.Join(target, path.Base(files[0]))
	}
	w.create(target).write(text)
}

// pathOutput knows the programs that scripts use to find their folders.
func (w *walker) pathOutput(p *Program, name string, args []string) (string, bool) {
	a := argv.Spec{Flags: "-p= --tmpdir=? --suffix= -C="}.Parse(args)
	first := a.Operand(0)
	switch {
	case name == "pwd":
		return w.dir(), true
	case name == "whoami":
		return path.Base(w.places().Home), true
	case name == "mktemp":
		return w.mktemp(a), true
	case first == "" || w.script.Emptied(first) != first:
	case name == "dirname" && !IsUnknown(first):
		return path.Dir(strings.TrimSuffix(first, "/")), true
	case name == "basename":
		return strings.TrimSuffix(path.Base(first), a.Operand(1)), true
	case name == "realpath" || name == "readlink" && a.Has("-f|-e|-m"):
		return p.Path(first), true
	case name == "which" || name == "command" || name == "type" && a.Has("-P"):
		return place.Join("/usr/bin", first), true
	case name == "git" && first == "rev-parse" && a.Has("--show-toplevel"):
		return w.repository(p.Path(a.Value("-C"))), true
	case name == "git" && first == "rev-parse" && a.Has("--git-dir|--absolute-git-dir|--git-common-dir"):
		return w.repository(p.Path(a.Value("-C"))) + "/.git", true
	}
	return "", false
}

func (w *walker) repository(dir string) string {
	places := w.places()
	if repo := places.Disk.Repository(dir); repo != "" {
		return repo
	}
	if place.Within(dir, places.Project) {
		return places.Project
	}
	return dir
}

// mktemp returns a stand-in for a new temporary file or folder.
func (w *walker) mktemp(a argv.Args) string {
	w.shells++
	name := a.Operand(0)
	if name == "" || a.Has("-t|-p|--tmpdir") {
		dir := a.Value("-p|--tmpdir")
		if dir == "" {
			dir = w.value("TMPDIR")
		}
		name = path.Join(dir, "tmp.XXXXXX")
	}
	name += strconv.Itoa(w.shells)
	put(&w.temporaries, place.Join(w.dir(), name), true)
	return name
}

// decoded undoes the encodings that a command may be passed through.
func decoded(name string, args []string, input string) (string, bool) {
	if input == "" || HasUnknown(input) {
		return "", false
	}
	a, compact := argv.Spec{}.Parse(args), strings.Join(strings.Fields(input), "")
	var data []byte
	var err error
	switch {
	case name == "base64" && a.Fits("-d|-D|--decode $"):
		data, err = base64.StdEncoding.DecodeString(compact)
	case name == "xxd" && a.Fits("-r -p $"):
		data, err = hex.DecodeString(compact)
	case name == "rev" && len(args) == 0:
		runes := []rune(strings.TrimSuffix(input, "\n"))
		slices.Reverse(runes)
		data = []byte(string(runes))
	default:
		return "", false
	}
	return plainText(strings.ToValidUTF8(string(data), "\uFFFD")), err == nil
}
