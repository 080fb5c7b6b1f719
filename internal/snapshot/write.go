package snapshot

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"intutic-gate/internal/atomicfile"
	"intutic-gate/internal/place"
)

// Write puts the draft in place of whatever is at path.
func (d Draft) Write(path string) error {
	text, err := d.Encode()
	if err != nil {
		return err
	}
	return atomicfile.Write(path, text, 0o444)
}

// A Written is the file that a new snapshot would replace.
type Written struct{ file *file }

// Replaceable returns what is at path if that is nothing, or a snapshot that this
// release of the gate could have written. The error says whose it is otherwise.
func Replaceable(path string) (Written, error) {
	none := Written{parse(path, nil)}
	f, err := readFile(path)
	switch {
	case place.IsMissing(err), err == nil && f.text == "":
		return none, nil
	case err != nil:
		return none, fmt.Errorf("%s cannot be read (%w)", path, err)
	case !strings.Contains(f.text, "\n"+writerMark):
		return none, fmt.Errorf("%s was written by another program, such as Intutic's daemon", path)
	case f.isNewer():
		return none, fmt.Errorf("%s was written by a newer intutic-gate", path)
	}
	return Written{f}, nil
}

// Origin is the draft's that the file was written from.
func (w Written) Origin() string { return w.file.origin }

// OthersIDs lists the ids of the lines that are there for other readers.
func (w Written) OthersIDs() []string {
	var ids []string
	for lines := (lineReader{rest: w.file.text[w.file.othersFrom:]}); lines.next(); {
		ids = append(ids, lines.id)
	}
	return ids
}

// Matches reports whether the file differs from the draft only in being up to a day older.
func (w Written) Matches(d Draft) bool {
	generated, err := time.Parse(time.RFC3339, w.file.generated)
	if err != nil || d.Generated.Sub(generated).Abs() > 24*time.Hour {
		return false
	}
	d.Generated = generated
	text, err := d.Encode()
	return err == nil && bytes.Equal(text, w.file.data)
}

// ForgetMember rewrites the file so that it clears its member for no SSO group,
// and reports whether that changed it. Its other rules and its age stay.
func (w Written) ForgetMember() (bool, error) {
	f := w.file
	var sso SSO
	payload, _ := base64.StdEncoding.DecodeString(f.sso.value)
	if f.verify("") != nil || json.Unmarshal(payload, &sso) != nil || sso.Member == nil {
		return false, nil // it clears nobody
	}
	sso.Member = nil
	var rows [][]string
	for line := range strings.SplitSeq(f.text, "\n") {
		switch row := strings.Split(line, "\t"); {
		case line == "" || line[0] == '#' || strings.HasPrefix(line, ssoRulePrefix):
		case row[0] == "@sso_groups":
			rows = append(append(rows, sso.record()), sso.lines()...)
		default:
			rows = append(rows, row)
		}
	}
	text, err := assemble(f.origin, f.workspace, f.generated, rows)
	if err != nil {
		return false, err
	}
	return true, atomicfile.Write(f.path, text, 0o444)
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
			if i++; i == len(source) || strings.IndexByte(`\.+*?()|[]{}^$/- `, rest[1]) < 0 {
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
