package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"intutic-gate/internal/place"
)

// An input is the text that is left to read from a pipe, file or here-document.
type input struct {
	text string
	// read is set once a line has been taken from it.
	read bool
}

// An output collects what is written to a pipe, a substitution or a file.
type output struct {
	text []byte
	// reader is the command behind >(…).
	reader func(text string)
}

func (o *output) write(text string) {
	if o != nil {
		o.text = append(o.text, text...)
	}
}

// take removes and returns what was written from an offset on.
func (o *output) take(from int) string {
	if o == nil || from >= len(o.text) {
		return ""
	}
	text := string(o.text[from:])
	o.text = o.text[:from]
	return text
}

type fileKey struct {
	remote *Remote
	path   string
}

// A version is a file's content from one program on, until the file is started afresh.
type version struct {
	file  *output
	since int
}

// create starts a file afresh.
func (w *walker) create(path string) *output {
	key := fileKey{w.remote, path}
	if file := w.files[key]; file != nil && file.reader != nil {
		return file
	}
	put(&w.files, key, new(output))
	put(&w.versions, key, append(w.versions[key], version{w.files[key], len(w.script.Programs)}))
	return w.files[key]
}

// open returns a file for appending.
func (w *walker) open(path string) *output {
	if w.files[fileKey{w.remote, path}] == nil {
		before := w.content(path)
		w.create(path).write(before)
	}
	return w.files[fileKey{w.remote, path}]
}

// content returns what a file holds at this point of the line.
func (w *walker) content(path string) string {
	switch file := w.files[fileKey{w.remote, path}]; {
	case path == "/dev/null":
		return ""
	case path == "/dev/stdin" || path == "/dev/fd/0" || path == "/proc/self/fd/0":
		return w.stdin.text
	case file != nil && w.spend(len(file.text)):
		return string(file.text)
	}
	return w.storedContent(fileKey{w.remote, path})
}

func (w *walker) storedContent(key fileKey) string {
	return w.intern(Unknown{Label: "$(cat " + w.script.Show(key.path) + ")", File: key.path, Remote: key.remote})
}

// Content returns what the file that arg names would hold when p starts: text
// that the line has put there, or else the unknown that stands for the file.
func (s *Script) Content(p *Program, arg string) string {
	if arg == "-" || arg == "/dev/stdin" {
		return p.Stdin
	}
	key := fileKey{p.Remote, p.Path(arg)}
	for _, v := range slices.Backward(s.walker.versions[key]) {
		if v.since <= p.index {
			return unmark(string(v.file.text))
		}
	}
	return s.walker.storedContent(key)
}

// redirected runs a statement's command with its redirections in place.
func (w *walker) redirected(s *syntax.Stmt) status {
	if len(s.Redirs) == 0 {
		return w.command(s.Cmd)
	}
	// A command's words are expanded before its redirections take effect.
	var args []string
	call, isCall := s.Cmd.(*syntax.CallExpr)
	if isCall {
		args = w.words(call.Args)
	}
	outer := w.frame
	var pending []*Redirect
	var target *Redirect
	for _, r := range s.Redirs {
		before := w.stdout
		redirect := w.redirect(r)
		if redirect != nil {
			pending = append(pending, redirect)
		}
		if w.stdout != before {
			target = redirect
		}
	}
	var result status
	file, start := w.stdout, w.checkpoint()
	if file != outer.stdout {
		w.capturing = w.capturing && file != nil
	}
	if isCall {
		w.redirects = &pending
		result = w.callWith(call, args)
	} else {
		result = w.command(s.Cmd)
	}
	if w.redirects = &pending; len(pending) > 0 {
		w.emit(nil)
	}
	w.stdin, w.stdout, w.redirects, w.capturing = outer.stdin, outer.stdout, outer.redirects, outer.capturing
	if target != nil && file != nil && start.output <= len(file.text) {
		if target.Text = string(file.text[start.output:]); file.reader != nil {
			file.reader(target.Text)
		}
	}
	return result
}

// redirect applies one redirection, and returns it if it opens a file.
func (w *walker) redirect(r *syntax.Redirect) *Redirect {
	fd := ""
	if r.N != nil {
		fd = r.N.Value
	}
	setInput := func(text string) {
		if fd == "" || fd == "0" {
			w.stdin = &input{text: text}
		}
	}
	switch r.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		setInput(w.hereDocument(r))
		return nil
	case syntax.WordHdoc:
		setInput(w.text(r.Word) + "\n")
		return nil
	}
	word := unmark(strings.Join(w.words([]*syntax.Word{r.Word}), " "))
	path := place.Join(w.dir(), word)
	isStdout := fd == "" || fd == "1"
	switch {
	case word == "":
		return nil
	case (r.Op == syntax.DplIn || r.Op == syntax.DplOut) && strings.Trim(word, "0123456789-") == "":
		if r.Op == syntax.DplOut && isStdout && word == "2" {
			w.stdout = nil
		}
		return nil
	case r.Op == syntax.RdrIn || r.Op == syntax.DplIn:
		setInput(w.content(path))
		return &Redirect{Mode: ReadFrom, Path: path}
	}
	appends := r.Op == syntax.AppOut || r.Op == syntax.AppAll || r.Op == syntax.AppClob || r.Op == syntax.AppAllClob || r.Op == syntax.RdrInOut
	file, redirect := w.openForWriting(path, appends)
	if isStdout && r.Op != syntax.RdrInOut {
		w.stdout = file
	}
	return redirect
}

// openForWriting returns where output to path goes, and the redirect if that is a file.
func (w *walker) openForWriting(path string, appends bool) (*output, *Redirect) {
	switch path {
	case "/dev/null":
		return new(output), nil
	case "/dev/stdout", "/dev/fd/1":
		return w.stdout, nil
	case "/dev/stderr", "/dev/fd/2", "/dev/tty":
		return nil, nil
	}
	if appends {
		return w.open(path), &Redirect{Mode: AppendTo, Path: path}
	}
	return w.create(path), &Redirect{Mode: Overwrite, Path: path}
}

func (w *walker) hereDocument(r *syntax.Redirect) string {
	var body string
	if delimiter := r.Word.Lit(); delimiter != "" && !strings.Contains(delimiter, `\`) {
		body = w.joined(r.Hdoc, hereDocument)
	} else if r.Hdoc != nil {
		body = r.Hdoc.Lit()
	}
	if r.Op != syntax.DashHdoc || !w.spend(len(body)) {
		return body
	}
	var stripped strings.Builder
	for line := range strings.Lines(body) {
		stripped.WriteString(strings.TrimLeft(line, "\t"))
	}
	return stripped.String()
}
