package secrets

import "strings"

// SecretName reports whether the name of a variable, key or flag says that
// its value is a secret. The last word decides: DB_PASSWORD is one, and
// PASSWORD_MIN_LENGTH and TOKEN_FILE are not.
func SecretName(name string) bool {
	rest, last := lastWord(name)
	for equalsFold(last, "value", "base64", "b64", "base", "b", "hex", "json", "pem", "prod", "production", "staging", "dev", "live", "old", "new", "v") {
		rest, last = lastWord(rest)
	}
	_, previous := lastWord(rest)
	if saysNotSecret(rest) {
		return false
	}
	switch {
	case equalsFold(last, "key"):
		return qualifiesKey(previous) || isShouted(name) && previous != "" && !namesPlainKey(previous)
	case equalsFold(last, "pwd", "pw", "pat", "auth"):
		return rest != "" && !equalsFold(previous, "old")
	case equalsFold(last, "pass"):
		return !equalsFold(previous, "first", "second", "render", "single", "multi", "proxy", "fastcgi")
	case equalsFold(last, "token"):
		return !equalsFold(previous, "page", "next", "continuation", "cancellation", "eos", "bos", "pad", "unk", "max", "per", "starting")
	case equalsFold(last, "credentials"):
		return !equalsFold(previous, "application") // GOOGLE_APPLICATION_CREDENTIALS is a path
	}
	for _, word := range [...]string{
		"password", "passwd", "passphrase", "secret", "secrets", "token", "credential", "authorization",
		"apikey", "secretkey", "accesskey", "privatekey", "sshpass",
	} {
		if len(last) >= len(word) && strings.EqualFold(last[len(last)-len(word):], word) {
			return true
		}
	}
	return false
}

// saysNotSecret reports whether a leading word makes the name a switch or a public value.
func saysNotSecret(words string) bool {
	for words != "" {
		var word string
		words, word = lastWord(words)
		if equalsFold(word, "public", "pub", "publishable", "anon", "no", "use", "has", "is", "with", "ask", "show",
			"skip", "allow", "enable", "disable", "require", "persist") {
			return true
		}
	}
	return false
}

func qualifiesKey(word string) bool {
	return equalsFold(word, "api", "secret", "access", "private", "signing", "encryption", "master", "license", "auth",
		"account", "deploy", "ssh", "app", "admin", "service", "role", "subscription", "shared", "hmac", "jwt")
}

// namesPlainKey lists the keys of maps, tables and keyboards; any other
// SOMETHING_KEY variable is taken for a vendor's.
func namesPlainKey(word string) bool {
	return equalsFold(word, "cache", "sort", "primary", "foreign", "partition", "hash", "range", "row", "object", "s", "routing",
		"idempotency", "project", "issue", "site", "hot", "meta", "leader", "prefix", "storage", "state", "lock", "map",
		"index", "group", "unique", "config", "redis", "query", "host", "gpg", "my")
}

func isShouted(name string) bool { return !strings.ContainsAny(name, "abcdefghijklmnopqrstuvwxyz") }

// lastWord cuts the last word off a snake, kebab or camel case name. Digits separate words.
func lastWord(name string) (rest, word string) {
	end := len(name)
	for end > 0 && !isLetter(name[end-1]) {
		end--
	}
	start := end
	for start > 0 && isLower(name[start-1]) {
		start--
	}
	if start == end {
		for start > 0 && isUpper(name[start-1]) {
			start--
		}
	} else if start > 0 && isUpper(name[start-1]) {
		start--
	}
	return name[:start], name[start:end]
}
