package snapshot

import (
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"intutic-gate/internal/atomicfile"
)

// Write puts the draft in place of whatever is at path.
func (d Draft) Write(path string) error {
	text, err := d.Encode()
	if err != nil {
		return err
	}
	return atomicfile.Write(path, text, 0o444)
}

// CheckReplaceable returns nil if there is no snapshot at path, or one that this
// release of the gate could have written. The error says whose it is otherwise.
func CheckReplaceable(path string) error {
	f, err := readFile(path)
	switch {
	case isMissing(err), err == nil && f.text == "":
		return nil
	case err != nil:
		return fmt.Errorf("%s cannot be read (%w)", path, err)
	case !strings.Contains(f.text, "\n"+writerMark):
		return fmt.Errorf("%s was written by another program, such as Intutic's daemon", path)
	case f.isNewer():
		return fmt.Errorf("%s was written by a newer intutic-gate", path)
	}
	return nil
}

// ForgetMember rewrites a snapshot of ours so that it clears its member for no
// SSO group, and reports whether that changed it. Its other rules and its age stay.
func ForgetMember(path string) (bool, error) {
	f, err := readFile(path)
	if err != nil || CheckReplaceable(path) != nil || f.verify("") != nil {
		return false, nil // nothing of ours clears anybody
	}
	var sso SSO
	payload, _ := base64.StdEncoding.DecodeString(f.sso.value)
	if json.Unmarshal(payload, &sso) != nil || sso.Member == nil {
		return false, nil
	}
	sso.Member = nil
	var records, lines [][]string
	for line := range strings.SplitSeq(f.text, "\n") {
		switch row := strings.Split(line, "\t"); {
		case line == "" || line[0] == '#' || strings.HasPrefix(line, ssoRulePrefix):
		case row[0] == "@sso_groups":
			records = append(records, sso.record())
		case line[0] == '@':
			records = append(records, row)
		default:
			lines = append(lines, row)
		}
	}
	text, err := assemble(f.workspace, f.generated, slices.Concat(records, sso.lines(), lines))
	if err != nil {
		return false, err
	}
	return true, atomicfile.Write(path, text, 0o444)
}

// CheckPortable says why a pattern is outside what POSIX and JavaScript
// expressions share. Some readers of a snapshot are shell scripts.
func CheckPortable(source string) error {
	if strings.ContainsAny(source, "'\t\r\n") {
		return errors.New("it holds a quote, a tab or a line end")
	}
	inClass := false
	for i := 0; i < len(source); i++ {
		switch rest := source[i:]; {
		case rest[0] == '\\':
			if i++; i == len(source) || !strings.Contains(`\.+*?()|[]{}^$/- `, rest[1:2]) {
				return fmt.Errorf("it holds the escape %.2s", rest)
			}
		case inClass && strings.HasPrefix(rest, "[:"):
			return errors.New("it holds a POSIX class")
		case inClass || rest[0] == '[':
			inClass = rest[0] != ']'
		case strings.HasPrefix(rest, "(?"):
			return errors.New("it holds a (? group")
		case rest[0] == '{', rest[0] == '^', rest[0] == '$':
			return fmt.Errorf("it holds %c", rest[0])
		}
	}
	return nil
}
