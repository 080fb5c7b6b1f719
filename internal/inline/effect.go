package inline

import (
	"path"
	"strings"
)

// perform carries out a library call.
func (r *reader) perform(act action, c call) value {
	if len(c.args) == 0 && r.lang == Perl && (act == remove || act == output) {
		c.args = []value{r.vars["$_"]}
	}
	first := c.arg(0, "path file src source filename name dotenv_path"+pick(r.lang == R, " x con", ""))
	switch act {
	case remove, removeTree:
		for _, target := range r.flatten(pick(r.lang.bareCalls(), c.args, []value{first})...) {
			if r.lang == R { // its file functions expand a tilde themselves
				target = r.expandHome(target)
			}
			r.emit(Op{Kind: Delete, Path: r.pathOf(target), Tree: act == removeTree || c.flag("recursive")})
		}
	case read, readAloud:
		v := r.read(first)
		r.exposed |= pick(act == readAloud, v.taint, 0)
		return v
	case readArgs:
		files, assigned := r.vars["$ARGV"]
		return r.read(pick(assigned, files, texts(r.Args)))
	case load:
		return value{taint: pick(r.lang == Python, 0, ^taint(0)) & r.read(pick(first.isText(), first, derived(text, ".env"))).taint}
	case open:
		return r.open(first, c)
	case write, appendTo:
		mode, _ := c.option("flag flags mode")
		appends := act == appendTo || strings.HasPrefix(mode.text, "a") || c.flag("append") || c.arg(2, "").text == "FILE_APPEND"
		return r.perform(put, call{args: []value{r.write(first, appends), c.arg(1, "data")}})
	case copyFile:
		return r.perform(put, call{args: []value{r.write(c.arg(1, "dst"), false), r.read(first)}})
	case move:
		for _, from := range r.flatten(first) {
			r.emit(Op{Kind: Move, Path: r.pathOf(from), To: r.pathOf(c.arg(1, "dst target"))})
		}
	case shell, spawn, spawnTitled, spawnJoined:
		r.run(act, c)
	case query:
		r.query(c.args...)
	case eval:
		return r.eval(first)
	case include:
		return r.eval(r.read(first))
	case output:
		if to, _ := c.option("file"); to.kind != handle && c.self.kind != handle {
			r.exposed |= derived(unknown, "", c.args...).taint
		}
	case put:
		if first.kind == stream || first.kind == request {
			r.exposed |= derived(unknown, "", c.args...).taint
		}
	case fetch:
		r.send(opaqueCall(c).taint)
		return value{kind: request, taint: downloaded}
	case chdir:
		r.Dir = r.str(r.absolute(pick(len(c.args) == 0, derived(text, r.Home), first)))
	default:
		return r.compute(act, c)
	}
	return value{}
}

func (r *reader) read(files value) (content value) {
	for _, file := range r.flatten(files) {
		if r.lang == R {
			file = r.expandHome(file)
		}
		if s := r.pathOf(file); strings.HasPrefix(s, "http://") || strings.HasPrefix(s, "https://") {
			r.send(file.taint)
			content.taint |= downloaded
		} else if file.kind == handle {
			content.taint |= file.taint
		} else if s != "0" { // standard input
			content.taint |= r.track(Op{Kind: ReadFile, Path: s})
		}
	}
	return content
}

// write returns a handle on the file, or the output if the file is that.
func (r *reader) write(file value, appends bool) value {
	s := r.pathOf(file)
	if file.kind == stream || hasWord("1 2 /dev/stdout /dev/stderr /dev/tty php://stdout php://output", s) {
		return value{kind: stream}
	}
	r.emit(Op{Kind: Write, Path: s, Append: appends})
	return value{kind: handle, text: s}
}

func (r *reader) open(file value, c call) (v value) {
	mode := c.arg(1, "mode").text
	if r.lang == Perl {
		defer func() { r.set(c.target, v) }()
		if mode = file.text; len(c.args) > 1 {
			file = c.args[1]
		} else {
			file.text = strings.Trim(mode, "+<>| ")
			mode = strings.Replace(mode, file.text, "", 1)
		}
		if strings.Contains(mode, "|") {
			r.run(spawn, call{args: append([]value{file}, c.args[min(2, len(c.args)):]...)})
			return value{kind: stream}
		}
		mode = pick(strings.Contains(mode, ">>"), "a", pick(strings.Contains(mode, ">"), "w", "r"))
	}
	switch {
	case strings.HasPrefix(mode, "a"), strings.HasPrefix(mode, "x"):
		return r.write(file, true)
	case strings.HasPrefix(mode, "w"):
		return r.write(file, false)
	case strings.HasPrefix(mode, "r") && strings.Contains(mode, "+"):
		r.write(file, false)
	}
	return value{kind: handle, text: r.pathOf(file), taint: r.read(file).taint}
}

// run reports the process that a call starts.
func (r *reader) run(act action, c call) {
	var op Op
	if dir, ok := c.option("cwd chdir"); ok {
		op.Dir = r.str(r.absolute(dir))
	}
	given := len(c.args) // what follows the words is options
	if r.lang == JavaScript && c.arg(1, "").kind != list || r.lang == Python && c.arg(0, "").kind == list {
		given = min(given, 1)
	} else if r.lang == JavaScript || r.lang == R {
		given = min(len(c.positional()), 2)
	}
	words := r.flatten(c.args[:given]...)
	if more, ok := c.option("args cmd command"); ok {
		words = append(words, r.flatten(more)...)
	}
	if len(words) == 0 {
		return
	}
	if act == spawnTitled && len(words) > 1 {
		words = append(words[:1], words[2:]...)
	}
	argv := make([]string, len(words))
	for i, word := range words {
		argv[i] = r.pathOf(word)
		r.spend(len(argv[i]) / 64)
	}
	switch {
	case act == shell || len(argv) == 1 && c.arg(0, "args").kind != list:
		op.Kind, op.Text = Shell, argv[0]
	case c.flag("shell") || act == spawnJoined:
		op.Kind, op.Text = Shell, strings.Join(argv, " ")
	default:
		op.Kind, op.Argv = Exec, argv
	}
	r.emit(op)

	input, _ := c.option("input stdin stdin_data")
	r.query(input)
	program, _, _ := strings.Cut(argv[0], " ")
	code := pick(op.Text == r.Unknown, words[0].taint, 0)
	switch passed := derived(unknown, "", append(words, input)...).taint; path.Base(program) {
	case "echo", "printf", "cat", "tee":
		r.exposed |= passed
	case "curl", "wget", "nc":
		r.send(passed)
	case "sh", "bash", "zsh", "python", "python3", "node", "ruby", "perl":
		code = input.taint | pick(len(argv) > 2 && hasWord("-c -e", argv[min(1, len(argv)-1)]), passed, 0)
	}
	if code&downloaded != 0 {
		r.emit(Op{Kind: RunDownload})
	}
}

// query reports the first argument that is SQL: many other things are executed and run.
func (r *reader) query(args ...value) {
	for _, arg := range args {
		s := strings.TrimLeft(pick(arg.kind == text, arg.text, ""), " \t\r\n(")
		verb := strings.ToLower(s[:wordEnd(s[:min(len(s), 16)], 0)])
		if hasWord("select insert update delete drop truncate alter create with begin set pragma use replace merge do", verb) ||
			strings.HasPrefix(s, "-- ") || strings.HasPrefix(s, "/*") {
			r.inDatabases(Op{Kind: Query, Text: arg.text})
			return
		}
	}
}

func (r *reader) eval(code value) value {
	switch {
	case code.taint&downloaded != 0:
		r.emit(Op{Kind: RunDownload})
	case code.kind == text && r.spend(len(code.text)):
		return r.program(code.text)
	}
	return value{taint: code.taint}
}
