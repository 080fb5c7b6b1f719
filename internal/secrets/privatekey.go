package secrets

import "strings"

const (
	privateKeyID   = "private_key_pem"
	privateKeyName = "a private key"
)

// nextPrivateKey finds the first PEM, OpenSSH or PGP private key with a real
// body in text[from:]. The lines may be quoted, indented or joined by \n.
func nextPrivateKey(text string, from int) (Match, bool) {
	const mark, longestHeader = "PRIVATE KEY", 32
	for {
		at := strings.Index(text[from:], mark)
		if at < 0 {
			return Match{}, false
		}
		lead := max(from, from+at-longestHeader)
		begin := strings.LastIndex(text[lead:from+at], "-----BEGIN ")
		from += at + len(mark)
		rest, closed := strings.CutPrefix(strings.TrimPrefix(text[from:], " BLOCK"), "-----")
		if begin < 0 || !closed {
			continue
		}
		if n := keyBodyLength(rest); n > 0 {
			return Match{privateKeyID, privateKeyName, lead + begin, len(text) - len(rest) + n}, true
		}
	}
}

// keyBodyLength measures the key that follows a header, through its END line
// if it has one. It is 0 when no line of key material comes soon.
func keyBodyLength(s string) int {
	const shortestLine, longestGap = 32, 200 // the gap holds Proc-Type or Comment headers
	ix := loadIndex()
	end := 0
	for i := 0; i < len(s) && i-end <= longestGap; {
		if strings.HasPrefix(s[i:], "-----") {
			if label, ok := strings.CutPrefix(s[i:], "-----END "); ok && end > 0 {
				if n := strings.Index(label[:min(len(label), 40)], "-----"); n >= 0 {
					return len(s) - len(label) + n + len("-----")
				}
			}
			break
		}
		if s[i] == '\\' {
			i += 2
			continue
		}
		next := ix.span(s, i, base64|equals)
		if line := s[i:next]; len(line) >= shortestLine && (end > 0 || isKeyMaterial(line) && !strings.HasPrefix(s[next:], "...")) {
			end = next
		}
		i = max(next, i+1)
	}
	return end
}

// isKeyMaterial reports whether a key's first line is encoded bytes. The
// padding of an OpenSSH key repeats, so repetition is no sign of a placeholder.
func isKeyMaterial(line string) bool {
	return strings.ContainsAny(line, "abcdefghijklmnopqrstuvwyz") && strings.ContainsAny(line, "ABCDEFGHIJKLMNOPQRSTUVWYZ") &&
		!containsFold(line, "example", "placeholder", "redacted", "xxxxxx", "privatekey")
}
