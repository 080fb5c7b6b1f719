package shell

import (
	"path"
	"strings"

	"intutic-gate/internal/powershell"
)

// AddPowerShell is [Script.AddLine] for PowerShell. It adds nothing unless the
// line shows at least the given evidence of being that, and returns what it shows.
func (s *Script) AddPowerShell(line, dir string, least powershell.Evidence) (powershell.Evidence, error) {
	code, evidence, err := powershell.Translate(plainText(line), nil)
	if evidence < least {
		return evidence, nil
	}
	return evidence, s.add(nil, dir, func(w *walker) { w.runCode(w.translated(code, err)) })
}

// followed reports whether code in the language is interpreted here.
func (l Language) followed() bool { return l == Shell || l == PowerShell || l == Batch }

// asShell returns code in a language that is followed as shell code.
func (w *walker) asShell(code string, language Language, args []string) string {
	switch language {
	case PowerShell:
		translation, _, err := powershell.Translate(code, args)
		return w.translated(translation, err)
	case Batch:
		return w.translated(powershell.TranslateCmd(code))
	}
	return code
}

func (w *walker) translated(code string, err error) string {
	if err != nil {
		w.tooComplex("%v", err)
	}
	w.script.hasTranslation = true
	return code
}

func (w *walker) written() string {
	if !w.script.hasTranslation {
		return ""
	}
	return unmark(w.scalar(powershell.Written))
}

func windowsScript(name string) (Language, bool) {
	switch strings.ToLower(path.Ext(name)) {
	case ".ps1":
		return PowerShell, true
	case ".bat", ".cmd":
		return Batch, true
	}
	return "", false
}

func (w *walker) powerShell(p *Program, name string) bool {
	launch, started := powershell.ReadLaunch(name, p.Args[1:]), len(w.script.Programs)
	w.newShell(func() {
		if launch.Dir != "" {
			w.changeDir("cd", []string{powershell.Path(launch.Dir)})
		}
		switch {
		case launch.Script != nil:
			script := w.emit(append([]string{powershell.Path(launch.Script[0])}, launch.Script[1:]...))
			w.asChildOf(script, func() {
				if script.Wraps = w.runFile(script, PowerShell); !script.Wraps {
					w.print(script)
				}
			})
		case launch.Code != "":
			w.inlineWindows(p, launch.Code, PowerShell)
		default:
			w.windowsInput(p, PowerShell)
		}
	})
	return len(w.script.Programs) > started
}

func (w *walker) cmd(p *Program) bool {
	started := len(w.script.Programs)
	w.newShell(func() {
		if line, ok := powershell.CmdLine(p.Args[1:]); ok {
			w.inlineWindows(p, line, Batch)
		} else {
			w.windowsInput(p, Batch)
		}
	})
	return len(w.script.Programs) > started
}

func (w *walker) windowsInput(p *Program, language Language) {
	if code := unmark(w.stdin.text); code != "" {
		w.withoutInput(func() { w.inlineWindows(p, code, language) })
	}
}

// inlineWindows follows code that p was handed as text, in a shell of its own.
func (w *walker) inlineWindows(p *Program, code string, language Language) {
	p.Code = &Code{Language: language, Text: code}
	if stored := w.script.storedFile(code); stored != "" {
		w.file = &File{Path: stored}
	}
	w.runCode(w.asShell(w.script.Load(code), language, nil))
}
