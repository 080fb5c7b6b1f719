package shell

import (
	"errors"
	"path"
	"slices"
	"strings"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/place"
)

// runFile records the script that p names, and follows it if it is shell.
func (w *walker) runFile(p *Program, language Language) bool {
	code := w.openScript(p, p.Args[0], language)
	p.Code.Args = p.Args[1:]
	if !language.followed() || IsUnknown(code) {
		return false
	}
	code = w.asShell(code, language, p.Args[1:])
	w.newShell(func() {
		w.setArgs(p.marked(p.Args))
		w.runScript(p.Code.File, code)
	})
	return true
}

// source follows a file that runs in the current shell.
func (w *walker) source(p *Program, args []string) {
	if len(args) == 0 {
		return
	}
	code := w.openScript(p, unmark(args[0]), Shell)
	w.ranUnseen = w.ranUnseen || HasUnknown(code) || w.thrifty()
	zero, positional := w.vars[zeroVar], w.vars[argsVar]
	if w.set(zeroVar, args[0]); len(args) > 1 {
		w.set(argsVar, args[1:]...)
	}
	w.runScript(p.Code.File, code)
	w.endOfBody()
	w.store(zeroVar, zero)
	w.store(argsVar, positional)
}

// openScript sets p's code, and returns its text if it is shell.
func (w *walker) openScript(p *Program, name string, language Language) string {
	file := &File{Path: p.Path(name)}
	text := w.content(file.Path)
	file.Written = w.script.storedFile(text) == ""
	p.Code = &Code{Language: language, Text: text, File: file}
	if !language.followed() {
		return text
	}
	return w.script.Load(text)
}

func (w *walker) runScript(file *File, code string) {
	if IsUnknown(code) {
		return
	}
	outer, lenient := w.file, w.lenient
	w.file, w.lenient = file, true
	w.once(file.Path+" "+file.Task, func() { w.runCode(code) })
	w.file, w.lenient = outer, lenient
}

// storedFile returns the file on disk that text is the whole content of, or "".
func (s *Script) storedFile(text string) string {
	if text = strings.TrimSpace(text); IsUnknown(text) {
		for _, unknown := range s.Unknowns(text) {
			return unknown.File
		}
	}
	return ""
}

// Load returns code with the files in it read from disk, as far as they can be.
// Installed programs are not read, nor are dotenv files, which hold secrets and
// no code.
func (s *Script) Load(code string) string { return s.load(code, maxScriptSize) }

func (s *Script) load(code string, limit int64) string {
	w := &s.walker
	return s.Replace(code, func(u *Unknown) (string, bool) {
		if u.File == "" || u.Remote != nil || HasUnknown(u.File) || w.isInstalled(u.File) || argv.OneOf(".env|.env.*|*.env|.envrc", path.Base(u.File)) {
			return "", false
		}
		text, err := w.opts.Places.Disk.ReadFile(u.File, limit)
		if err != nil && !errors.Is(err, place.ErrTooLarge) || !w.spend(len(text)) {
			return "", false
		}
		return plainText(strings.ToValidUTF8(text, "\uFFFD")), true
	})
}

var installFolders = [...]string{
	"node_modules", "site-packages", "vendor", ".venv", "venv", ".tox", ".nvm", ".sdkman", ".rvm", ".rbenv", ".pyenv", ".asdf",
	".cargo", ".rustup", ".oh-my-zsh", ".gvm", "miniconda3", "anaconda3", "miniforge3", "homebrew", "google-cloud-sdk",
}

func (w *walker) isInstalled(file string) bool {
	places := w.opts.Places
	inProject := place.Within(file, places.Project)
	if inProject {
		file = file[len(places.Project):]
	}
	for folder := range strings.SplitSeq(file, "/") {
		if slices.Contains(installFolders[:], folder) {
			return true
		}
	}
	return !inProject && !place.Within(file, places.Home) && place.IsSystem(file)
}
