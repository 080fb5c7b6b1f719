package effects

import (
	"slices"
	"strings"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/shell"
)

// gateTools can change the gate itself.
var gateTools = [...]tool{
	{
		names: "intutic-gate", does: gateExec,
		// What only reads is listed, so that a new command starts out closed to agents.
		harms: []harm{{"*", GateCommand}},
		spares: "explain|version|help|completion|doctor|whoami|exec|check,decision list|show|wait,policy validate|list|test,images check," +
			"log !flush,chaos validate|list|replay,plan show|list|capture,keys list,decision|policy|images|plan|chaos|keys|session $",
	},
	{names: "intutic", harms: []harm{{"disconnect|logout|uninstall-daemon,decide|judge disable|configure,daemon stop|uninstall,decision approve|reject,policy trust", GateCommand}}},
	{names: "pkill|killall", does: namesGate},
	{names: "apt|apt-get|dpkg|dnf|yum|rpm|brew|snap|scoop|winget", does: func(r *Run) {
		if r.Args.Fits("remove|purge|uninstall|erase|unlink,-r|-P|-e") {
			namesGate(r)
		}
	}},
	{names: "launchctl|setx", does: setsGateVariable},
}

func namesGate(r *Run) {
	if slices.ContainsFunc(r.Args.Operands, func(operand string) bool { return strings.Contains(operand, "intutic") }) {
		r.harms(GateCommand)
	}
}

// gateExec follows the gate's own exec, and notices a call that claims to have run.
func gateExec(r *Run) {
	if words := r.Program.Args; r.Args.Fits("exec") {
		if at := slices.Index(words, "--"); at >= 0 {
			r.starts(r.Dir, "", words[at+1:])
		} else {
			r.starts(r.Dir, "", words[slices.Index(words, "exec")+1:])
		}
	}
	if r.Args.Fits("check") && r.mayReportOutcome() {
		r.harms(GateCommand)
	}
}

// mayReportOutcome reports whether the run's input is, or could be, that of a call that has run.
// A project's own program that asks the gate about its calls is not doubted.
func (r *Run) mayReportOutcome() bool {
	const marks = `*"result"*|*"post*|*"after*|*toolresult*|*execute.after*|*"error"*|*\u00*`
	input := r.a.Script.Load(r.Stdin)
	unseen := input == "" || shell.HasUnknown(input)
	return unseen && (r.File == nil || r.File.Written) || argv.OneOf(marks, strings.ToLower(strings.ReplaceAll(input, "_", "")))
}

// IsGateVariable reports whether a variable changes how the gate decides.
func IsGateVariable(name string) bool {
	return strings.HasPrefix(name, "INTUTIC_") && !strings.HasPrefix(name, "INTUTIC_TEST_") || name == "GATE_DEADLINE_MS"
}

func setsGateVariable(r *Run) {
	if slices.ContainsFunc(r.Args.Operands, IsGateVariable) {
		r.harms(GateVariable)
	}
}

// noteGateVariables notices the gate's variables being set or unset for a program.
func (r *Run) noteGateVariables() {
	var names []string
	if argv.OneOf("export|unset|declare|typeset", r.Name()) && r.PrintsKnown {
		names = r.Args.Operands
	} else if r.Name() == "env" {
		names = argv.Spec{Flags: "-u|--unset=", Style: argv.Ordered}.Parse(r.Program.Args[1:]).Values("-u")
	}
	set := slices.ContainsFunc(names, func(word string) bool {
		name, _, _ := strings.Cut(word, "=")
		return IsGateVariable(name)
	})
	for name := range r.NewEnv(r.a.previous) {
		set = set || IsGateVariable(name)
	}
	if set {
		r.harms(GateVariable)
	}
}
