package journal

import (
	"bytes"
	"fmt"
	"path/filepath"
)

// A Verification is what [Verify] found.
type Verification struct {
	Intact bool `json:"intact"`
	// Entries counts the lines in the chain, and Waiting the entries yet to join it.
	Entries int64 `json:"entries"`
	Waiting int   `json:"waiting"`
	// First and Last are the numbers of the lines at its ends, and Hash is the last one's.
	First int64  `json:"first"`
	Last  int64  `json:"last"`
	Hash  string `json:"hash"`
	// Problems holds the first hundred, and MoreProblems counts the rest.
	Problems     []Problem `json:"problems"`
	MoreProblems int       `json:"moreProblems,omitzero"`
}

// A Problem is one place where the journal is not as it was written.
type Problem struct {
	File string `json:"file"`
	// Line counts from 1, and is 0 for the file as a whole.
	Line int    `json:"line,omitzero"`
	What string `json:"what"`
}

func (p Problem) String() string {
	if p.Line == 0 {
		return p.File + ": " + p.What
	}
	return fmt.Sprintf("%s:%d: %s", p.File, p.Line, p.What)
}

// Verify checks every line against its hash, its neighbours and the head.
// anchor, unless empty, is the hash of a line that must still be there.
func Verify(dir, anchor string) (*Verification, error) {
	v, err := Open(dir)
	if err != nil {
		return nil, err
	}
	defer v.Close()
	check := verifier{Verification: &Verification{Waiting: len(v.waiting)}, head: v.head, anchor: anchor}
	var buffer []byte
	for i, p := range v.parts {
		if p.segment < v.head.first {
			continue // a writer was stopped before it could drop it
		}
		buffer = v.read(p, buffer)
		check.segment(p, buffer, i == len(v.parts)-1)
	}
	check.at = Problem{File: filepath.Join(dir, headName)}
	switch {
	case v.headErr != nil && len(v.parts) > 0:
		check.report("the file is missing or damaged, so entries taken from either end cannot be noticed")
	case v.headErr == nil && check.Last < v.head.seq:
		check.missing(max(check.Last+1, v.head.first), v.head.seq, "at the end")
	}
	if check.anchor != "" {
		check.at = Problem{File: dir}
		check.report("no entry has the hash %.64s: the journal was rewritten, or has dropped that entry with age", anchor)
	}
	check.Intact = len(check.Problems) == 0
	return check.Verification, v.Err()
}

type verifier struct {
	*Verification
	head head
	// anchor is cleared once it is found.
	anchor string
	at     Problem
	// damaged counts the lines since the last sound one whose place in the chain cannot be trusted.
	damaged int64
}

func (c *verifier) report(format string, args ...any) {
	const mostProblems = 100
	if len(c.Problems) == mostProblems {
		c.MoreProblems++
		return
	}
	c.at.What = fmt.Sprintf(format, args...)
	c.Problems = append(c.Problems, c.at)
}

// missing reports a gap, unless it is no wider than the damaged lines that stand in it.
func (c *verifier) missing(from, to int64, where string) {
	switch from += c.damaged; {
	case from == to:
		c.report("entry %d is missing %s", from, where)
	case from < to:
		c.report("entries %d to %d are missing %s", from, to, where)
	}
}

func (c *verifier) segment(p part, text []byte, newest bool) {
	c.at = Problem{File: p.file.Name()}
	for line := range bytes.Lines(text) {
		c.at.Line++
		// A part of a line after the head's last is one that was never answered.
		if unfinished := line[len(line)-1] != '\n'; !unfinished || !newest || c.Last < c.head.seq {
			c.line(line)
		}
	}
}

func (c *verifier) line(line []byte) {
	l, intact := linkOf(line)
	expected := max(c.Last+1, c.head.first)
	switch {
	case !intact && bytes.HasSuffix(line, []byte("\r\n")):
		c.report("the line was changed: it ends in CRLF, as after saving in an editor")
	case !intact && l.seq > 0:
		c.report("entry %d was edited", l.seq)
	case !intact:
		c.report("the line is not a whole entry")
	case l.seq <= c.Last:
		c.report("entry %d is repeated or out of order", l.seq)
		return
	case l.seq > expected && (c.Entries > 0 || c.head.first > 0):
		c.missing(expected, l.seq-1, "before this line")
	case c.Entries > 0 && l.prev != c.Hash:
		c.report("entry %d does not follow the line before it: one of them was replaced", l.seq)
	case l.seq == c.head.seq && l.hash != c.head.hash:
		c.report("entry %d is not the one that was written", l.seq)
	}
	if !intact {
		c.damaged++
		return
	}
	if c.Entries == 0 {
		c.First = l.seq
	}
	if l.hash == c.anchor {
		c.anchor = ""
	}
	c.Entries, c.Last, c.Hash, c.damaged = c.Entries+1, l.seq, l.hash, 0
}
