package secrets

import (
	"strings"
	"testing"
)

// checkAll checks a test against two lists of values separated by blanks.
func checkAll(t *testing.T, test func(string) bool, yes, no string) {
	t.Helper()
	t.Parallel()
	for want, list := range map[bool]string{true: yes, false: no} {
		for value := range strings.FieldsSeq(list) {
			if test(value) != want {
				t.Errorf("%s: got %v, want %v", value, !want, want)
			}
		}
	}
}

func described(find func(string) (string, bool)) func(string) bool {
	return func(path string) bool {
		what, ok := find(path)
		return ok && what != ""
	}
}

func TestSecretNamesAreToldByTheirLastWord(t *testing.T) {
	checkAll(t, SecretName, `
		GITHUB_TOKEN AWS_SECRET_ACCESS_KEY DB_PASSWORD PGPASSWORD STRIPE_API_KEY apiKey APIKey x-api-key MYSQL_PWD DB_PASS
		client_secret SECRET_KEY_BASE OPENAI_KEY GH_PAT _authToken NPM_TOKEN_2 PRIVATE_KEY_BASE64 --password SSHPASS`, `
		PWD OLDPWD SSH_AUTH_SOCK TOKEN_FILE MAX_TOKENS KEYBOARD AUTHOR PUBLIC_KEY PASSWORD_MIN_LENGTH PATH key CACHE_KEY
		AWS_ACCESS_KEY_ID GOOGLE_APPLICATION_CREDENTIALS NEXT_PUBLIC_API_KEY GIT_ASKPASS bypass nextPageToken SECRET_NAME --no-password`)
}

func TestSecretFilesAreToldByPath(t *testing.T) {
	checkAll(t, described(File), `
		/p/.env /p/.ENV /p/.env.production /p/.env.local.bak /p/prod.env /p/.envrc /p/.dev.vars /p/dist/.env
		/home/a/.ssh/id_rsa /root/.ssh/work /home/a/.ssh/keys/deploy /p/id_ed25519 /etc/ssh/ssh_host_rsa_key
		/Users/a/.aws/credentials /home/a/.aws/sso/cache/1.json /home/a/.config/gcloud/credentials.db /home/a/.kube/config
		/home/a/.docker/config.json /home/a/.config/gh/hosts.yml /home/a/.netrc /home/a/.pgpass /home/a/.npmrc /root/.npmrc
		/home/a/.cargo/credentials.toml /p/terraform.tfstate.backup /home/a/.gnupg/private-keys-v1.d/1.key /p/release.jks
		/p/certs/server.key /p/certs/key.pem /p/ca-key.pem /etc/letsencrypt/live/a/privkey.pem /home/a/prod.pem
		/p/service-account.json /p/config/master.key /etc/shadow /proc/self/environ /run/secrets/db
		/var/run/secrets/kubernetes.io/serviceaccount/token /home/a/.claude/.credentials.json /home/a/.intutic/credentials.json
		/home/a/.mozilla/firefox/x/logins.json`, `
		/p/.env.example /p/example.env /p/.env.local.sample /p/.env.dist /p/.env.defaults /p/.env.d.ts /p/env.go /p/.environment
		/home/a/.ssh/id_rsa.pub /home/a/.ssh/config /home/a/.ssh/known_hosts.old /home/a/.ssh/authorized_keys /home/a/.ssh
		/home/a/.aws/config /home/a/p/.npmrc /p/cert.pem /p/fullchain.pem /p/ca.pem /p/public.key /p/public_key.pem /etc/ssl/certs/a.pem
		/p/src/credentials.ts /p/secrets.py /p/docs/secrets.md /p/testdata/a.key /p/test/fixtures/.env /p/node_modules/a/key.pem
		/p/k8s/service-account.yaml /p/config/credentials.yml.enc /p/debug.keystore /etc/passwd /p/logins.json /
		/var/run/secrets/kubernetes.io/serviceaccount/namespace`)
}

func TestSecretFoldersAreToldByPath(t *testing.T) {
	checkAll(t, described(Folder),
		`/home/a/.ssh /root/.aws /home/a/.gnupg /home/a/.kube /home/a/.config/gcloud /home/a/.docker /run/secrets`,
		`/ /home/a /home/a/p/.docker /p/internal/secrets /p/testdata/.ssh /home/a/.kube/cache`)
}

func TestEnvFilesAreNotTheirTemplates(t *testing.T) {
	checkAll(t, IsEnvFile, `/p/.env /p/.env.staging /p/prod.env`, `/p/.env.template /p/sample.env /p/.env.ts /home/a/.ssh/id_rsa`)
}
