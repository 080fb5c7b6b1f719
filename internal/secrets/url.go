package secrets

import "strings"

const (
	urlPasswordID   = "url_password"
	urlPasswordName = "a password in a URL"
)

// A userInfo is the password of a URL, at text[start:end], and what surrounds it.
type userInfo struct {
	user, host string
	start, end int
}

// userInfoAt reads ://user:password@host at i. It stops at the next slash, so
// no byte is read for two URLs.
func userInfoAt(text string, i int) (userInfo, bool) {
	if !strings.HasPrefix(text[i:], "://") {
		return userInfo{}, false
	}
	i += len("://")
	end := i
	for end < len(text) && text[end] > ' ' && strings.IndexByte("/\"'`", text[end]) < 0 {
		end++
	}
	authority := text[i:end]
	sep, at := strings.IndexByte(authority, ':'), strings.LastIndexByte(authority, '@')
	if sep < 0 || at <= sep+1 || strings.ContainsAny(authority[:sep], "?#,") {
		return userInfo{}, false
	}
	host := authority[at+1:]
	host = host[:loadIndex().span(host, 0, urlSafe|dot)]
	return userInfo{user: authority[:sep], host: strings.TrimRight(host, "."), start: i + sep + 1, end: i + at}, true
}

func (u userInfo) isLive(text string) bool {
	password := text[u.start:u.end]
	return password != u.user && isStrong(password) && isRealHost(u.host)
}

// isStrong reports whether a password looks chosen to protect something.
func isStrong(password string) bool {
	if len(password) < 8 || len(password) > 256 || isReference(password) ||
		strings.ContainsAny(password, "<>{}[]()\\|") || isPlaceholder(password) {
		return false
	}
	kinds := 0
	for _, kind := range [...]string{"0123456789", "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "!#$%&*+=?@^~"} {
		if strings.ContainsAny(password, kind) {
			kinds++
		}
	}
	// A stock word with a little decoration, such as Password123, is a stand-in.
	stock := len(password) < 16 && containsFold(password, "passw", "p@ssw", "p%40ssw", "secret", "test", "admin", "postgres")
	return !stock && (kinds >= 3 || kinds == 2 && len(password) >= 12 && notIdentifier(password))
}

// isRealHost rules out this machine, container service names and the names reserved for examples.
func isRealHost(host string) bool {
	last := strings.LastIndexByte(host, '.')
	if last < 0 || hasAnyPrefix(host, "127.", "0.0.0.0", "192.0.2.", "198.51.100.", "203.0.113.") {
		return false
	}
	return !equalsFold(host[last+1:], "localhost", "local", "test", "invalid", "tld") &&
		!containsFold(host, "example", "docker.internal", "your", "xxx", "myhost", "mydomain", "hostname")
}
