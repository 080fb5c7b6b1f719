package secrets

import "strings"

const redacted = "[redacted]"

// Redact replaces every credential that Find knows with [redacted], and also
// whatever its place marks as one: a JWT, a URL's password, the value of a
// secret's name or flag. Text with nothing to hide is returned as it is.
func Redact(text string) string {
	known := editor{text: text}
	each(text, func(m Match) bool {
		known.hide(m.Start, m.End)
		return true
	})
	r := redactor{editor: editor{text: known.result()}, ix: loadIndex()}
	r.run()
	return r.result()
}

// An editor copies text only once part of it is hidden.
type editor struct {
	text string
	out  []byte
	done int // text[:done] is in out
}

func (e *editor) hide(start, end int) {
	e.out = append(append(e.out, e.text[e.done:start]...), redacted...)
	e.done = end
}

func (e *editor) result() string {
	if e.out == nil {
		return e.text
	}
	return string(append(e.out, e.text[e.done:]...))
}

// A redactor hides values by the word before them.
type redactor struct {
	editor
	ix           *index
	passwordFlag string // the short flag that takes a password in the current command
	previous     string // the word before the current one
}

func (r *redactor) run() {
	for i := 0; i < len(r.text); {
		end := r.ix.span(r.text, i, urlSafe|dot)
		if end > i {
			r.word(i, end)
			r.previous = r.text[i:end]
		} else {
			r.mark(i)
			end++
		}
		i = max(end, r.done)
	}
}

func (r *redactor) mark(i int) {
	switch r.text[i] {
	case ':':
		u, hasPassword := userInfoAt(r.text, i)
		r.hideUserToken(i, hasPassword)
		if hasPassword && !isReference(r.text[u.start:u.end]) {
			r.hide(u.start, u.end)
		}
	case '\n':
		if !hasAnySuffix(r.text[:i], "\\", "\\\r") {
			r.passwordFlag = ""
		}
	case ';', '|', '&':
		if strings.HasPrefix(r.text[i+1:], " ") {
			r.passwordFlag = ""
		}
	}
}

// hideUserToken hides the user of a URL whose :// is at i, if it is a token, as in https://TOKEN@host.
func (r *redactor) hideUserToken(i int, hasPassword bool) {
	const shortestToken = 16
	if !strings.HasPrefix(r.text[i:], "://") {
		return
	}
	start := i + len("://")
	end := r.ix.span(r.text, start, urlSafe)
	user, rest := r.text[start:end], r.text[end:]
	isUser := hasAnyPrefix(rest, "@", ":@") || hasPassword && strings.HasPrefix(rest, ":")
	if isUser && len(user) >= shortestToken && strings.ContainsAny(user, "0123456789") && notIdentifier(user) {
		r.hide(start, end)
	}
}

func (r *redactor) word(start, end int) {
	word := r.text[start:end]
	if token := strings.TrimRight(word, "."); isLooseToken(token) {
		r.hide(start, start+len(token))
		return
	}
	if flag := passwordFlagOf(word); flag != "" && r.passwordFlag == "" {
		r.passwordFlag = flag
	}
	if word[0] == '-' && r.shortFlag(start, end) {
		return
	}
	if at, colon, ok := assignment(r.text, end); ok {
		if !hasAnySuffix(r.text[:start], "$", "${", "//") {
			r.assigned(word, at, colon)
		}
		return
	}
	at := skipBlanks(r.text, end)
	if at == end || at == len(r.text) {
		return
	}
	switch {
	case strings.HasPrefix(word, "--"), word == "-storepass", word == "-keypass":
		if r.text[at] != '-' && (word[1] != '-' || SecretName(word)) {
			r.hideValue(valueAt(r.text, at))
		}
	case word == "sqlplus", word == "expdp", word == "impdp":
		r.hideAfter(at, "/", "@")
	case word == "-U" && r.passwordFlag == sambaUser:
		r.hideAfter(at, "%", "")
	case equalsFold(word, "bearer"):
		if v := valueAt(r.text, at); len(v.head) >= 8 && !v.isProse(r.text) {
			r.hideValue(v)
		}
	case equalsFold(word, "password"), equalsFold(word, "by") && equalsFold(r.previous, "identified"):
		if r.text[at] == '\'' { // SQL
			r.hideValue(valueAt(r.text, at))
		}
	}
}

// passwordFlagOf names a program's short flag for a password.
func passwordFlagOf(program string) string {
	switch program {
	case "mysql", "mysqldump", "mysqladmin", "mysqlimport", "mysqlsh", "mariadb", "mariadb-dump", "mariadb-admin", "7z":
		return attachedP
	case "sshpass", "login", "mongo", "mongosh", "mongodump", "mongorestore", "cqlsh", "cypher-shell", "twine":
		return "-p"
	case "redis-cli", "valkey-cli":
		return "-a"
	case "sqlcmd", "bcp", "zip", "unzip":
		return "-P"
	case "ssh-keygen":
		return "-N"
	case "ldapsearch", "ldapadd", "ldapmodify", "ldapdelete", "ldappasswd":
		return "-w"
	case "enc", "nuget":
		return "-k"
	case "smbclient", "rpcclient":
		return sambaUser
	case "curl":
		return "-u"
	}
	return ""
}

// attachedP is a -p that prompts when it stands alone, so the next word is no password.
const attachedP = "-p<attached>"

// sambaUser is a -U that takes USER%PASSWORD.
const sambaUser = "-U<user>"

// hideAfter hides the password in a login such as scott/tiger@db, which starts at i.
func (r *redactor) hideAfter(i int, separator, stops string) {
	v := valueAt(r.text, i)
	user, password, _ := strings.Cut(v.head, separator)
	if end := strings.LastIndexAny(password, stops); end >= 0 {
		password = password[:end]
	}
	if start := v.start + len(user) + len(separator); user != "" && user[0] != '@' && password != "" && !isReference(password) {
		r.hide(start, start+len(password))
	}
}

// shortFlag hides the value of the current command's password flag, if that is what text[start:end] is.
func (r *redactor) shortFlag(start, end int) bool {
	word, at := r.text[start:end], start+2
	switch {
	case r.passwordFlag == "", r.passwordFlag == sambaUser:
		return false
	case r.passwordFlag == "-u" && (word == "--user" || word == "--proxy-user" || len(word) <= 6 && word[1:] != "" && word[1] != '-' && strings.HasSuffix(word, "u")):
		at = min(end+1, len(r.text))
	case !strings.HasPrefix(word, r.passwordFlag[:2]):
		return false
	}
	if r.passwordFlag != attachedP {
		at = skipBlanks(r.text, at)
	}
	v := valueAt(r.text, at)
	v.shellWord = true
	if r.passwordFlag != "-u" {
		r.passwordFlag = ""
	} else if user, password, ok := strings.Cut(v.head, ":"); ok {
		v.start, v.head = v.start+len(user)+1, password
	} else {
		return true
	}
	r.hideValue(v)
	return true
}

// assigned hides the value at i if name marks it as a secret.
func (r *redactor) assigned(name string, i int, colon bool) {
	if !containsFold(name, "pass", "secret", "token", "key", "credential", "auth", "cookie", "pw", "pat") {
		return
	}
	if colon && strings.HasPrefix(name, "secrets.") {
		return // a rule's id
	}
	v := valueAt(r.text, i)
	_, last := lastWord(name)
	switch {
	case equalsFold(v.head[:r.ix.span(v.head, 0, alnum)], "bearer", "basic", "token"):
		scheme := r.ix.span(r.text, v.start, alnum)
		if at := skipBlanks(r.text, scheme); at > scheme {
			r.hideValue(valueAt(r.text, at))
			return
		}
	case colon && v.isProse(r.text), equalsFold(v.head, "true", "false", "null", "none"):
		return
	case equalsFold(last, "cookie") && strings.Contains(v.head, "="):
		v.restOfLine = true
		r.hideValue(v)
		return
	}
	if SecretName(name) && (!colon || v.quote != "" || r.text[i-1] != ':' || len(v.head) >= 8 && !isPhrase(v.head)) || mayBeSecret(name, last, v.head) {
		r.hideValue(v)
	}
}

// mayBeSecret decides for a name that only hints at a secret, by its value.
func mayBeSecret(name, last, value string) bool {
	if len(value) < 8 || hasAnyPrefix(value, "/", "./", "../", "~/", "http") || isPhrase(value) || strings.Contains(value, " ") {
		return false
	}
	return equalsFold(last, "key", "keys", "auth") ||
		containsFold(name, "pass", "secret", "token", "key", "credential", "auth") && !containsFold(name, "author") &&
			strings.ContainsAny(value, "0123456789") && strings.Trim(value, "0123456789") != ""
}

func (r *redactor) hideValue(v value) {
	if v.head != "" && !isReference(v.head) {
		r.hide(v.start, v.end(r.text, len(r.text)))
	}
}

// isLooseToken matches JWTs, and well-known tokens that are too short or too
// odd for Find to refuse a call over.
func isLooseToken(word string) bool {
	if len(word) < 15 {
		return false
	}
	if strings.HasPrefix(word, "eyJ") {
		return len(word) >= 24 && strings.Contains(word, ".")
	}
	for _, t := range looseTokens {
		if body, ok := strings.CutPrefix(word, t.prefix); ok && len(body) >= t.min {
			return t.prefix != "sk-" || !isPhrase(body)
		}
	}
	return false
}

var looseTokens = []struct {
	prefix string
	min    int
}{
	{"AKIA", 16}, {"sk-ant-", 16}, {"sk-", 32}, {"sk_test_", 16}, {"AIza", 30},
	{"ghp_", 20}, {"gho_", 20}, {"ghu_", 20}, {"ghs_", 20}, {"ghr_", 20}, {"github_pat_", 20},
	{"xoxa-", 10}, {"xoxb-", 10}, {"xoxp-", 10}, {"xoxr-", 10}, {"xoxs-", 10},
}
