package journal

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"strconv"
)

const (
	hashLength = 2 * sha256.Size
	// origin is what the first line has for the hash of the line before.
	origin = "0000000000000000000000000000000000000000000000000000000000000000"

	seqKey, prevKey, hashKey = `,"seq":`, `,"prev":"`, `,"hash":"`
	// lineEnd follows a line's hash, and bodyEnd the body of an entry that waits.
	lineEnd, bodyEnd = "\"}\n", "}\n"
)

// A link is a line's place in the chain.
type link struct {
	seq        int64
	prev, hash string
}

func appendLink(body []byte, seq int64, prev string) []byte {
	body = strconv.AppendInt(append(body, seqKey...), seq, 10)
	return appendText(body, "prev", prev)
}

// seal ends a body as the line after prev. A line's hash is that of all its
// bytes before the hash member.
func seal(body []byte, seq int64, prev string) (line []byte, hash string) {
	line = appendLink(body, seq, prev)
	hash = hashOf(line)
	return append(append(append(line, hashKey...), hash...), lineEnd...), hash
}

func hashOf(text []byte) string {
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:])
}

// linkOf reads the end of a line, and reports whether the line is as it was sealed.
func linkOf(line []byte) (l link, intact bool) {
	sealed, hash := cutEnd(line, hashKey, lineEnd)
	rest, prev := cutEnd(sealed, prevKey, `"`)
	at := bytes.LastIndex(rest, []byte(seqKey))
	if at < 0 {
		return link{}, false
	}
	seq, err := strconv.ParseInt(string(rest[at+len(seqKey):]), 10, 64)
	if err != nil || seq < 1 {
		return link{}, false
	}
	return link{seq, prev, hash}, hashOf(sealed) == hash
}

// cutEnd takes a hash, between key and end, off the end of text. rest is nil if there is none.
func cutEnd(text []byte, key, end string) (rest []byte, hash string) {
	at := len(text) - len(end) - hashLength
	if at < 0 || !bytes.HasSuffix(text, []byte(end)) || !bytes.HasSuffix(text[:at], []byte(key)) {
		return nil, ""
	}
	return text[:at-len(key)], string(text[at : at+hashLength])
}

// keyOf is the same for an entry while it waits and once it is in the chain.
// Its id will not do, because a control plane may have chosen that.
func keyOf(line []byte) string {
	body := bytes.TrimSuffix(line, []byte(bodyEnd))
	if sealed, _ := cutEnd(line, hashKey, lineEnd); sealed != nil {
		body = sealed[:max(0, bytes.LastIndex(sealed, []byte(seqKey)))]
	}
	return hashOf(body)
}
