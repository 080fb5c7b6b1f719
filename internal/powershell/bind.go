package powershell

import (
	"slices"
	"strings"
)

// A signature lists parameters in lower case, with blanks between them.
type signature struct {
	// positional are those that need not be named, in order. The last takes what is left over.
	positional string
	// named has "|" between a parameter's names, and "=" after one that takes a value.
	named string
}

const commonParameters = "verbose|vb debug|db whatif|wi confirm|cf erroraction|ea= errorvariable|ev= warningaction|wa= " +
	"warningvariable|wv= informationaction|infa= informationvariable|iv= outvariable|ov= outbuffer|ob= pipelinevariable|pv= progressaction|proga="

// resolve returns the parameter that a name, or its start, stands for.
func (s signature) resolve(name string) (parameter string, takesValue, ok bool) {
	name = strings.ToLower(name)
	// A cmdlet's own parameters come before the common ones.
	for _, list := range [...]string{s.named, commonParameters} {
		matches := 0
		for entry := range strings.FieldsSeq(list) {
			names, valued := strings.CutSuffix(entry, "=")
			spellings := strings.Split(names, "|")
			if slices.Contains(spellings, name) {
				return spellings[0], valued, true
			}
			if slices.ContainsFunc(spellings, func(full string) bool { return strings.HasPrefix(full, name) }) {
				parameter, takesValue = spellings[0], valued
				matches++
			}
		}
		if matches > 0 {
			return parameter, takesValue, matches == 1
		}
	}
	return "", false, false
}

// A binding is a command's arguments, by the first name of their parameters.
type binding struct {
	values map[string]value
	// unbound is set if a parameter is unknown or ambiguous.
	unbound bool
}

func bind(s signature, args []argument) binding {
	b := binding{values: map[string]value{}}
	var loose []value
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if arg.parameter == "" {
			b.unbound = b.unbound || strings.HasPrefix(arg.source, "-") && arg.source != "--"
			if arg.source != "--" {
				loose = append(loose, arg.value)
			}
			continue
		}
		name, takesValue, ok := s.resolve(arg.parameter)
		switch {
		case !ok:
			b.unbound = true
			b.add("-", arg.value)
		case arg.hasValue:
			b.add(name, arg.value)
		case takesValue && i+1 < len(args) && args[i+1].parameter == "":
			i++
			b.add(name, args[i].value)
		default:
			b.add(name, literal("true"))
		}
	}
	open := slices.DeleteFunc(strings.Fields(s.positional), b.has)
	for i, v := range loose {
		if len(open) == 0 {
			b.add("-", v)
		} else {
			b.add(open[min(i, len(open)-1)], v)
		}
	}
	return b
}

func (b binding) add(name string, v value) {
	if earlier, given := b.values[name]; given {
		v = value{words: append(earlier.words, v.words...), block: earlier.block && v.block}
	}
	b.values[name] = v
}

func (b binding) has(name string) bool {
	_, given := b.values[name]
	return given
}

// on reports whether a switch may be set.
func (b binding) on(name string) bool { return b.has(name) && b.values[name].text() != "false" }
