package inline

import "strings"

// A spelling is a dialect's way to write a token that the evaluator knows by
// another. One with no text means nothing to the evaluator.
type spelling struct {
	lang    Language
	written string
	kind    tokenKind
	text    string
}

var spellings = [...]spelling{
	{Lua, "...", tOperator, "..."},
	{Lua, "..", tOperator, "+"},
	{Lua, ":", tOperator, "."},
	{Lua, "#", tOperator, "-"},
	{Lua, "~=", tOperator, "!="},
	{lang: Lua, written: "local"},
	{R, "<<-", tOperator, "="},
	{R, "<-", tOperator, "="},
	{R, "$", tOperator, "."},
	{R, "`", tOperator, ";"},
	{AppleScript, "do shell script", tName, "doShellScript"},
	{AppleScript, "do script", tName, "doShellScript"},
	{AppleScript, "write text", tName, "doShellScript"},
	{AppleScript, "&", tOperator, "+"},
	{AppleScript, "to", tOperator, "="},
	{AppleScript, "'", tOperator, "."},
	{lang: AppleScript, written: "set"},
	{lang: AppleScript, written: "quoted form of"},
}

// isDialect reports whether the language is read by respelling its few differences.
func (l Language) isDialect() bool { return l == Lua || l == R || l == AppleScript }

// dialect reads a comment, string or token that only Lua, R or AppleScript has.
func (l *lexer) dialect() bool {
	rest := l.src[l.at:]
	switch {
	case l.lang == Lua && strings.HasPrefix(rest, "--[["):
		l.at = find(l.src, l.at, "]]") + len("]]")
	case l.lang == AppleScript && strings.HasPrefix(rest, "(*"):
		l.at = find(l.src, l.at, "*)") + len("*)")
	case l.lang != R && strings.HasPrefix(rest, "--"), l.at == 0 && strings.HasPrefix(rest, "#!"):
		l.at = find(l.src, l.at, "\n")
	case l.lang == Lua && strings.HasPrefix(rest, "[["):
		end := find(l.src, l.at, "]]")
		l.add(tString, l.src[l.at+len("[["):end], verbatim)
		l.at = end + len("]]")
	case rest[0] == '"' || rest[0] == '\'' && l.lang != AppleScript:
		l.quoted(tString, l.at, escapes)
	default:
		return l.respelled(rest)
	}
	return true
}

func (l *lexer) respelled(rest string) bool {
	for _, s := range spellings {
		if s.lang == l.lang && strings.HasPrefix(rest, s.written) && (!isWord(rest[0]) || !isWord(byteAt(rest, len(s.written)))) {
			if l.at += len(s.written); s.text != "" {
				l.add(s.kind, s.text, 0)
			}
			return true
		}
	}
	return false
}

var luaCalls = []row{
	{remove, "os. remove"},
	{read, "io. lines"},
	{open, "io. open"},
	{move, "os. rename"},
	{shell, "os. execute io. popen"},
	{getenv, "os. getenv"},
	{output, "print error io. write"},
	{tempName, "os. tmpname"},
	{same, "assert tostring"},
	{sprintf, "string. format . format"},
}

var rCalls = []row{
	{remove, "unlink file. remove fs. file_delete"},
	{removeTree, "dir_delete fs. dir_delete"},
	{read, "readLines readChar read. table csv delim readr. read_file read_lines"},
	{include, "source devtools. source_url"},
	{load, "readRenviron dotenv. load_dot_env"},
	{copyFile, "file. copy"},
	{move, "file. rename"},
	{shell, "system shell pipe"},
	{spawnJoined, "system2"},
	{spawn, "processx. run"},
	{query, "dbExecute dbGetQuery dbSendQuery dbSendStatement DBI. dbExecute dbGetQuery dbSendQuery dbSendStatement"},
	{getenv, "Sys. getenv"},
	{output, "print cat message stop"},
	{chdir, "setwd"},
	{glob, "Sys. glob"},
	{join, "file. path"},
	{expandUser, "path. expand"},
	{expandPath, "normalizePath"},
	{dirname, "dirname"},
	{basename, "basename"},
	{cwd, "getwd"},
	{tempName, "tempdir tempfile"},
	{same, "shQuote"},
	{opaque, "nchar nzchar length file. exists"},
	{sprintf, "sprintf"},
	{vector, "c"},
	{paste, "paste paste0"},
}

var appleScriptCalls = []row{{shell, "doShellScript"}}

// paste joins R's strings, leaving out the named options.
func (r *reader) paste(c call) value {
	separator := pick(c.root.is("paste0"), "", " ")
	if given, ok := c.option("sep"); ok {
		separator = r.str(given)
	}
	return r.concat(separator, r.flatten(c.positional()...)...)
}
