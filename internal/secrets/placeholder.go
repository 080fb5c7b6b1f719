package secrets

import "strings"

// isPlaceholder reports whether a credential's body stands in for a real one.
// Low entropy alone is no sign: a made-up key of mixed characters is live.
func isPlaceholder(body string) bool {
	return containsFold(body, "example", "placeholder", "redacted", "changeme", "replace", "dummy", "sample", "notreal", "notareal") ||
		// Short words occur by chance in real keys unless their case is fixed.
		containsAny(body, "xxxx", "XXXX", "your", "YOUR", "Your", "...") ||
		hasAnyPrefix(body, publishedBodies...) ||
		isRepetition(body) || isPhrase(body)
}

// publishedBodies start the keys that vendors print in their documentation or
// build into their emulators.
var publishedBodies = []string{
	"16C7e42F292c6912E771", // GitHub
	"Eby8vdM02xNOcqFlqUwJ", // Azurite
	"C2y6yDjf5/R+ob0N8A7C", // Cosmos DB emulator
}

// isRepetition reports whether s is mostly one character over and over, or uses only two.
func isRepetition(s string) bool {
	var seen [256]bool
	distinct, repeats := 0, 0
	for i := range len(s) {
		if !seen[s[i]] {
			seen[s[i]] = true
			distinct++
		}
		if i >= 2 && s[i] == s[i-1] && s[i] == s[i-2] {
			repeats++
		}
	}
	return distinct <= 2 || repeats*2 > len(s)
}

// isPhrase reports whether s is short words joined by punctuation, such as
// put-the-key-here or physical_device_features2.
func isPhrase(s string) bool {
	const longestWord = 15
	words, length, changes := 1, 0, 0
	for i := range len(s) {
		c := s[i]
		if !isLetter(c) && !isDigit(c) {
			words, length, changes = words+1, 0, 0
			continue
		}
		if length > 0 && (isDigit(c) != isDigit(s[i-1]) || isUpper(c) && isLower(s[i-1])) {
			changes++
		}
		if length++; length > longestWord || changes > 1 {
			return false
		}
	}
	return words > 1
}

// notIdentifier rules out names in code, such as GetPhysicalDeviceFeatures2:
// several long runs of small letters, with a language's share of vowels.
func notIdentifier(s string) bool {
	letters, runs, vowels, digits := 0, 0, 0, 0
	for i := range len(s) {
		switch c := s[i]; {
		case isDigit(c):
			digits++
		case isLower(c):
			letters++
			if i == 0 || !isLower(s[i-1]) {
				runs++
			}
			if strings.IndexByte("aeiouy", c) >= 0 {
				vowels++
			}
		}
	}
	return digits > 4 || runs < 3 || letters < 3*runs || vowels*10 < letters*3
}

func twoParts(s string) bool {
	id, secret, _ := strings.Cut(s, ".")
	return len(id) >= 16 && len(secret) >= 32 && !strings.Contains(secret, ".") && notIdentifier(s)
}

// isReference reports whether a value only says where the secret comes from:
// $VAR, ${VAR}, $(cmd), %VAR%, <token>, {{ token }}.
func isReference(value string) bool {
	if hasAnyPrefix(value, "${", "$(", "$env:", "#{", "%(", "{", "<", "`", redacted, "***") {
		return true
	}
	if len(value) > 2 && value[0] == '%' && value[len(value)-1] == '%' || value == "%s" || value == "%v" {
		return true
	}
	name, ok := strings.CutPrefix(value, "$")
	if !ok {
		return false
	}
	ix := loadIndex()
	return ix.span(name, 0, urlSafe|plusSlash|dot) == len(name)
}
