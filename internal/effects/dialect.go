package effects

import (
	"errors"
	"slices"

	"intutic-gate/internal/call"
	"intutic-gate/internal/powershell"
	"intutic-gate/internal/shell"
)

// addLine reads a command line in each shell that it may be for. Most tools do
// not say which they run: a terminal on any system may have PowerShell in it.
func (a *Analysis) addLine(command call.Command, dir string) error {
	readAsPowerShell := func(least powershell.Evidence) (powershell.Evidence, error) {
		return a.Script.AddPowerShell(command.Line, dir, least)
	}
	if command.Syntax == call.PowerShell {
		_, err := readAsPowerShell(powershell.None)
		return err
	}
	// least is the evidence that a second reading takes.
	least := powershell.Sure
	if command.OnWindows {
		evidence, err := readAsPowerShell(powershell.Hint)
		if err != nil || evidence == powershell.Sure {
			return err
		}
		if evidence == powershell.Hint {
			return exceptSyntax(a.Script.AddLine(command.Line, dir))
		}
		least = powershell.None
	}
	before := len(a.Script.Programs)
	posixErr := a.Script.AddLine(command.Line, dir)
	if exceptSyntax(posixErr) != nil || posixErr == nil && !slices.ContainsFunc(a.Script.Programs[before:], isPowerShellOnly) {
		return posixErr
	}
	if evidence, err := readAsPowerShell(least); evidence >= least {
		return err
	}
	return posixErr
}

func isPowerShellOnly(p *shell.Program) bool {
	return p.Parent == nil && p.File == nil && powershell.IsCmdlet(p.Name())
}

func exceptSyntax(err error) error {
	if _, isSyntax := errors.AsType[*shell.SyntaxError](err); isSyntax {
		return nil
	}
	return err
}
