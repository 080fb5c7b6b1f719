package powershell

import (
	"encoding/base64"
	"encoding/binary"
	"slices"
	"strings"
	"unicode/utf16"

	"intutic-gate/internal/argv"
)

// A Launch is what pwsh or powershell is asked to run. With neither Code nor
// Script, it runs its input.
type Launch struct {
	Code string
	// Script is a file, followed by its arguments.
	Script []string
	Dir    string
}

// ReadLaunch reads the arguments of the program, named "pwsh" or "powershell".
func ReadLaunch(program string, args []string) Launch {
	var launch Launch
	for i := 0; i < len(args); i++ {
		name, rest := strings.ToLower(strings.TrimLeft(args[i], "-/")), args[i+1:]
		// A flag may be cut down to its shortest form.
		is := func(shortest, full string) bool {
			return strings.HasPrefix(name, shortest) && strings.HasPrefix(full, name)
		}
		switch {
		case !strings.HasPrefix(args[i], "-") && (!strings.HasPrefix(args[i], "/") || strings.ContainsAny(name, "/.")):
			// Windows PowerShell takes an operand for a command, and pwsh for a file.
			if program == "powershell" {
				return launch.running(args[i:])
			}
			launch.Script = args[i:]
			return launch
		case len(rest) == 0:
		case is("c", "command"):
			return launch.running(rest)
		case name == "cwa", name == "commandwithargs":
			return launch.running(rest[:1])
		case is("f", "file"):
			if rest[0] != "-" {
				launch.Script = rest
			}
			return launch
		case name == "ec", is("e", "encodedcommand"):
			launch.Code = decodeCommand(rest[0])
			i++
		case name == "wd", is("wo", "workingdirectory"):
			launch.Dir = rest[0]
			i++
		case argv.OneOf("ep|if|of", name), is("ex", "executionpolicy"), is("inp", "inputformat"), is("o", "outputformat"), is("w", "windowstyle"),
			is("v", "version"), is("config", "configurationname"), is("config", "configurationfile"), is("settings", "settingsfile"):
			i++
		}
	}
	return launch
}

func (l Launch) running(words []string) Launch {
	if words[0] != "-" {
		l.Code = strings.Join(words, " ")
	}
	return l
}

// decodeCommand returns text that does not decode as it is: it may stand for a value that is not known.
func decodeCommand(encoded string) string {
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return encoded
	}
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = binary.LittleEndian.Uint16(data[2*i:])
	}
	return string(utf16.Decode(units))
}

// CmdLine returns the line that cmd.exe runs for its arguments, if they hold one.
func CmdLine(args []string) (string, bool) {
	for i, arg := range args {
		// Git Bash needs the slash doubled.
		if !argv.OneOf("/r|/*/c|/c|/*/k|/k", strings.ToLower(arg)) {
			continue
		}
		words := slices.Clone(args[i+1:])
		for j, w := range words {
			if strings.HasPrefix(w, "//") && isCmdSwitch(w[1:]) {
				words[j] = w[1:]
			} else if len(words) > 1 && strings.Contains(w, " ") && !strings.Contains(w, `"`) {
				words[j] = `"` + w + `"`
			}
		}
		return strings.Join(words, " "), true
	}
	return "", false
}

// Path returns a path that was written for Windows with forward slashes.
func Path(text string) string { return word{{literalPiece, text}}.slashed()[0].text }
