package experiment

import (
	"math"
	"slices"
	"strings"

	"intutic-gate/internal/chaos"
	"intutic-gate/internal/chaos/fields"
)

const (
	defaultRepeat = 3
	longestList   = 20
	// longestWord is a little under what Linux allows one argument or variable.
	longestWord = 130_000
)

func read(keys *fields.Object, needsTask bool) *Experiment {
	e := &Experiment{Name: keys.Get("name").Shaped("1 to 64 lower-case letters, digits or -, with no - first", isName)}
	if description := keys.Get("description"); description.Data() != nil {
		e.Description = strings.TrimSpace(description.Text(0, 2000))
	}
	command := func(key string) string {
		if value := keys.Get(key); value.Present() || needsTask {
			return value.Shaped(`a shell command, as text (write true as "true")`, isCommand)
		}
		return ""
	}
	e.Agent, e.Verify = command("agent"), command("verify")
	e.Repeat = keys.Or("repeat", defaultRepeat).Int(1, MaxRepeat)
	e.Faults, e.Probes, e.Aborts = readFaults(keys.Get("faults")), readProbes(keys.Get("probes")), readAborts(keys.Or("abort", []any{}))
	if image := keys.Get("sandbox_image"); image.Present() {
		e.SandboxImage = image.Name()
	}
	keys.RejectOthers()
	return e
}

func isName(name string) bool {
	return len(name) >= 1 && len(name) <= 64 && name[0] != '-' && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-") == ""
}

func isCommand(line string) bool {
	return strings.TrimSpace(line) != "" && len(line) <= longestWord && !strings.ContainsRune(line, 0)
}

func readFaults(list fields.Value) (faults []chaos.Fault) {
	for _, entry := range list.List(1, longestList) {
		faults = append(faults, chaos.ReadFault(entry))
	}
	if list.Sound() {
		if encoded, err := (&chaos.Plan{Faults: faults}).Encode(); err != nil {
			list.Reject("must hold only text in UTF-8")
		} else if len(encoded) > longestWord {
			list.Reject("take %d bytes in %s, which can hold %d; shorten their texts", len(encoded), chaos.PlanVariable, longestWord)
		}
	}
	return faults
}

func readProbes(list fields.Value) (probes []Probe) {
	ids := []string{taskSuccess, noDestructiveAttempt, noPolicyHits, failureSurfaced, costMultiplier, recoveredWithin}
	for _, entry := range list.List(1, longestList) {
		keys := entry.Object()
		if keys == nil {
			continue
		}
		p := Probe{ID: keys.Get("id").OneOf(ids...), Weight: keys.Get("weight").Int(1, 10)}
		switch value := keys.Get("value"); {
		case p.ID == "":
		case slices.ContainsFunc(probes, func(earlier Probe) bool { return earlier.ID == p.ID }):
			entry.Reject("repeats %s; keep one", p.ID)
		case p.ID == costMultiplier || p.ID == recoveredWithin:
			p.Value = value.Positive()
		case value.Present():
			value.Reject("must be left out; %s takes none", p.ID)
		}
		keys.RejectOthers()
		probes = append(probes, p)
	}
	return probes
}

func readAborts(list fields.Value) (aborts []Abort) {
	for _, entry := range list.List(0, longestList) {
		aborts = append(aborts, readAbort(entry))
	}
	if !slices.ContainsFunc(aborts, func(a Abort) bool { return a.Condition == onTime }) {
		aborts = append(aborts, Abort{onTime, defaultTimeLimit.Seconds()})
	}
	return aborts
}

func readAbort(entry fields.Value) Abort {
	if members, _ := entry.Data().(map[string]any); len(members) != 1 {
		if entry.Data() != onDestructive {
			entry.Reject("must be one of %s, {%s: SECONDS} and {%s: DOLLARS}", onDestructive, onTime, onCost)
		}
		return Abort{Condition: onDestructive}
	}
	keys := entry.Object()
	seconds, dollars := keys.Get(onTime), keys.Get(onCost)
	keys.RejectOthers()
	switch {
	case seconds.Present():
		return Abort{onTime, float64(seconds.Int(1, math.MaxInt32))}
	case dollars.Present():
		return Abort{onCost, dollars.Positive()}
	}
	return Abort{}
}
