package secrets

import (
	"strings"
	"testing"
)

// In want, # stands for [redacted].
var redactCases = []struct{ text, want string }{
	{"a ghp_" + mixed(36) + " b npm_" + mixed(36), "a # b #"},
	{"a\n" + pem("EC PRIVATE KEY", "\n") + "\nb", "a\n#\nb"},
	{"ghp_" + mixed(20) + ".", "#."},
	{"jwt eyJ" + mixed(20) + ".eyJ" + mixed(20) + "." + mixed(20), "jwt #"},
	{"psql postgres://app:p@ss@localhost/shop", "psql postgres://app:#@localhost/shop"},
	{"git clone https://" + mixed(40) + "@git.example.com/a", "git clone https://#@git.example.com/a"},
	{"https://" + mixed(20) + ":x@a https://" + mixed(20) + ":@b ssh://deploy2@c", "https://#:#@a https://#:@b ssh://deploy2@c"},
	{"PGPASSWORD=abc psql", "PGPASSWORD=# psql"},
	{`export API_KEY="two words" && ls`, `export API_KEY="#" && ls`},
	{`{"password": "a\"b", "user": "ada"}`, `{"password": "#", "user": "ada"}`},
	{`"{\"apiKey\":\"abc\"}"`, `"{\"apiKey\":\"#\"}"`},
	{"password: swordfish\nuser: ada", "password: #\nuser: ada"},
	{"/x?access_token=abc&page=2", "/x?access_token=#&page=2"},
	{"key=a1b2c3d4e5", "key=#"},
	{"-H 'Authorization: Bearer abc' x", "-H 'Authorization: Bearer #' x"},
	{"-H 'Authorization: Basic YTpi'", "-H 'Authorization: Basic #'"},
	{`-H "Cookie: a=1; b=2" x`, `-H "Cookie: #" x`},
	{"send Bearer a1b2c3d4e5 now", "send Bearer # now"},
	{"tool --password abc --token=def go", "tool --password # --token=# go"},
	{"mysql -u root -pS3cret! shop", "mysql -u root -p# shop"},
	{"mysql -pa;b; mysql -pc| sh", "mysql -p#; mysql -p#| sh"},
	{"mysql -p'a b' shop", "mysql -p'#' shop"},
	{"curl -su ada:abc x", "curl -su ada:# x"},
	{"curl --user 'ada:a b' x", "curl --user 'ada:#' x"},
	{"sshpass -p abc ssh -p 22 host", "sshpass -p # ssh -p 22 host"},
	{`mysql -e 'create user a identified by '\''abc'\''; drop database x'`, `mysql -e 'create user a identified by '\''#'\''; drop database x'`},
	{`sh -c 'PGPASSWORD='"'"'a b'"'"' dropdb x'`, `sh -c 'PGPASSWORD='"'"'#'"'"' dropdb x'`},
	{"twine upload -u ada -p abc dist/*", "twine upload -u ada -p # dist/*"},
	{"zip -P abc a.zip b; ssh-keygen -N abc && ldapsearch -w abc", "zip -P # a.zip b; ssh-keygen -N # && ldapsearch -w #"},
	{"openssl enc -k abc && keytool -storepass abc -list", "openssl enc -k # && keytool -storepass # -list"},
	{"sqlplus scott/abc@db; smbclient -U ada%abc //host/share", "sqlplus scott/#@db; smbclient -U ada%# //host/share"},
	{"redis-cli -a abc ping", "redis-cli -a # ping"},
	{"docker login -u ada -p abc", "docker login -u ada -p #"},
	{"ALTER USER a PASSWORD 'abc'; CREATE USER b IDENTIFIED BY 'def'", "ALTER USER a PASSWORD '#'; CREATE USER b IDENTIFIED BY '#'"},
}

func TestRedactHidesSecrets(t *testing.T) {
	t.Parallel()
	for _, c := range redactCases {
		want := strings.ReplaceAll(c.want, "#", redacted)
		if got := Redact(c.text); got != want || Redact(got) != want {
			t.Errorf("%q gives %q, then %q; want %q", c.text, got, Redact(got), want)
		}
	}
}

// Not parallel: allocations are counted for the whole process.
func TestRedactLeavesOrdinaryTextWithoutAllocating(t *testing.T) {
	for _, text := range []string{
		"",
		"cat would show an SSH private key: reference it by path instead [secrets.file.read]",
		"gh auth token prints a token: capture it with $(gh auth token) [secrets.print]",
		"secrets.value: block",
		"rule secrets.file.read: /home/dev/.env",
		`TOKEN=$GITHUB_TOKEN PASSWORD="${DB_PASSWORD}" API_KEY=$(cat key) SECRET= run ${TOKEN:-none}`,
		`curl -H "Authorization: Bearer $TOKEN" -u "$USER:$PASS" https://example.com:8443/a@b`,
		"git log --author=Jonathan1985 --sort-key=created_at",
		"TOKEN_FILE=/run/token1 MAX_TOKENS=100000000 --key=./tls/server1.key",
		"docker login --password-stdin registry; mysql -p shop && mkdir -p build",
		"use Bearer authentication here",
		`grep "password=" config.ini`,
		"docker run -v secrets:/run/secrets app",
	} {
		if got := Redact(text); got != text {
			t.Errorf("%q became %q", text, got)
		} else if n := testing.AllocsPerRun(3, func() { Redact(text) }); n > 0 {
			t.Errorf("%q took %v allocations", text, n)
		}
	}
}
