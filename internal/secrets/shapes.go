package secrets

import "slices"

// A Shape is one kind of credential that Find knows.
type Shape struct {
	ID   string
	Name string
}

// Shapes lists every kind of credential that Find reports.
func Shapes() []Shape {
	shapes := []Shape{{privateKeyID, privateKeyName}, {urlPasswordID, urlPasswordName}}
	for _, f := range slices.Concat(prefixedForms, labelledForms) {
		shapes = append(shapes, Shape{f.id, f.name})
	}
	return slices.Compact(shapes)
}

// A form is one spelling of a shape: a prefix, then min to max bytes of body.
type form struct {
	id, name string
	prefix   string
	body     charset
	min, max int
	check    func(body string) bool // a further test, for prefixes that code uses too
}

func (f *form) fits(body string) bool {
	return f.min <= len(body) && len(body) <= f.max && !isPlaceholder(body) && (f.check == nil || f.check(body))
}

// prefixedForms are tried in order. The forms of one shape stand together, and
// none is shorter than shortestToken.
var prefixedForms = []form{
	{"aws_access_key", "an AWS access key", "AKIA", upper | digit, 16, 16, nil},
	{"aws_access_key", "an AWS access key", "ASIA", upper | digit, 16, 16, nil},
	{"aws_bedrock_key", "an Amazon Bedrock API key", "ABSKQmVkcm9ja0FQSUtleS", base64 | equals, 40, 300, nil},
	{"github_token", "a GitHub token", "ghp_", alnum, 30, 255, nil},
	{"github_token", "a GitHub token", "gho_", alnum, 30, 255, nil},
	{"github_token", "a GitHub token", "ghu_", alnum, 30, 255, nil},
	{"github_token", "a GitHub token", "ghs_", alnum, 30, 255, nil},
	{"github_token", "a GitHub token", "ghr_", alnum, 30, 255, nil},
	{"github_fine_grained_token", "a GitHub fine-grained token", "github_pat_", urlSafe, 36, 255, nil},
	{"gitlab_token", "a GitLab token", "glpat-", urlSafe | dot, 20, 300, nil},
	{"gitlab_token", "a GitLab token", "gldt-", urlSafe | dot, 20, 300, nil},
	{"gitlab_token", "a GitLab token", "glrt-", urlSafe | dot, 20, 300, nil},
	{"gitlab_token", "a GitLab token", "glptt-", urlSafe | dot, 20, 300, nil},
	{"gitlab_token", "a GitLab token", "glcbt-", urlSafe | dot, 20, 300, nil},
	{"gitlab_token", "a GitLab token", "gloas-", urlSafe | dot, 20, 300, nil},
	{"gitlab_token", "a GitLab token", "glagent-", urlSafe | dot, 20, 300, nil},
	{"anthropic_api_key", "an Anthropic API key", "sk-ant-", urlSafe, 24, 300, nil},
	{"openrouter_api_key", "an OpenRouter API key", "sk-or-v1-", alnum, 32, 128, nil},
	{"openai_api_key", "an OpenAI API key", "sk-proj-", urlSafe, 32, 300, nil},
	{"openai_api_key", "an OpenAI API key", "sk-svcacct-", urlSafe, 32, 300, nil},
	{"openai_api_key", "an OpenAI API key", "sk-admin-", urlSafe, 32, 300, nil},
	{"openai_api_key", "an OpenAI API key", "sk-", alnum, 32, 64, nil},
	{"groq_api_key", "a Groq API key", "gsk_", alnum, 48, 56, nil},
	{"xai_api_key", "an xAI API key", "xai-", alnum, 70, 90, nil},
	{"perplexity_api_key", "a Perplexity API key", "pplx-", alnum, 40, 56, nil},
	{"replicate_token", "a Replicate token", "r8_", alnum, 37, 40, nil},
	{"huggingface_token", "a Hugging Face token", "hf_", alnum, 30, 40, notIdentifier},
	{"langsmith_api_key", "a LangSmith API key", "lsv2_pt_", urlSafe, 32, 64, nil},
	{"langsmith_api_key", "a LangSmith API key", "lsv2_sk_", urlSafe, 32, 64, nil},
	{"pinecone_api_key", "a Pinecone API key", "pcsk_", urlSafe, 50, 100, nil},
	{"google_api_key", "a Google API key", "AIza", urlSafe, 33, 37, nil},
	{"google_oauth_secret", "a Google OAuth client secret", "GOCSPX-", urlSafe, 24, 32, nil},
	{"google_access_token", "a Google access token", "ya29.", urlSafe | dot, 40, 2048, nil},
	{"slack_token", "a Slack token", "xoxb-", urlSafe, 20, 300, nil},
	{"slack_token", "a Slack token", "xoxp-", urlSafe, 20, 300, nil},
	{"slack_token", "a Slack token", "xoxa-", urlSafe, 20, 300, nil},
	{"slack_token", "a Slack token", "xoxr-", urlSafe, 20, 300, nil},
	{"slack_token", "a Slack token", "xoxs-", urlSafe, 20, 300, nil},
	{"slack_token", "a Slack token", "xoxe-", urlSafe, 20, 300, nil},
	{"slack_token", "a Slack token", "xoxc-", urlSafe, 20, 300, nil},
	{"slack_token", "a Slack token", "xapp-", urlSafe, 20, 300, nil},
	{"slack_webhook", "a Slack webhook", "hooks.slack.com/services/", base64, 36, 120, nil},
	{"slack_webhook", "a Slack webhook", "hooks.slack.com/workflows/", base64, 36, 120, nil},
	{"slack_webhook", "a Slack webhook", "hooks.slack.com/triggers/", base64, 36, 120, nil},
	{"discord_webhook", "a Discord webhook", "discord.com/api/webhooks/", urlSafe | plusSlash, 70, 120, nil},
	{"discord_webhook", "a Discord webhook", "discordapp.com/api/webhooks/", urlSafe | plusSlash, 70, 120, nil},
	{"stripe_secret_key", "a Stripe live key", "sk_live_", alnum, 20, 255, nil},
	{"stripe_secret_key", "a Stripe live key", "rk_live_", alnum, 20, 255, nil},
	{"stripe_webhook_secret", "a Stripe webhook secret", "whsec_", base64, 32, 64, nil},
	{"square_token", "a Square token", "sq0atp-", urlSafe, 22, 50, nil},
	{"square_token", "a Square token", "sq0csp-", urlSafe, 22, 50, nil},
	{"shopify_token", "a Shopify token", "shpat_", alnum, 32, 38, nil},
	{"shopify_token", "a Shopify token", "shpca_", alnum, 32, 38, nil},
	{"shopify_token", "a Shopify token", "shppa_", alnum, 32, 38, nil},
	{"shopify_token", "a Shopify token", "shpss_", alnum, 32, 38, nil},
	{"npm_token", "an npm token", "npm_", alnum, 36, 36, notIdentifier},
	{"pypi_token", "a PyPI token", "pypi-AgE", urlSafe, 50, 1024, nil},
	{"rubygems_api_key", "a RubyGems API key", "rubygems_", hex, 48, 48, nil},
	{"nuget_api_key", "a NuGet API key", "oy2", lower | digit, 43, 43, nil},
	{"clojars_token", "a Clojars token", "CLOJARS_", alnum, 60, 60, nil},
	{"jfrog_api_key", "a JFrog API key", "AKCp", alnum, 69, 69, nil},
	{"docker_hub_token", "a Docker Hub token", "dckr_pat_", urlSafe, 24, 64, nil},
	{"docker_hub_token", "a Docker Hub token", "dckr_oat_", urlSafe, 24, 64, nil},
	{"sendgrid_api_key", "a SendGrid API key", "SG.", urlSafe | dot, 60, 72, twoParts},
	{"brevo_api_key", "a Brevo API key", "xkeysib-", urlSafe, 64, 90, nil},
	{"twilio_api_key", "a Twilio API key", "SK", hex, 32, 32, nil},
	{"vault_token", "a Vault token", "hvs.", urlSafe, 24, 512, notIdentifier},
	{"vault_token", "a Vault token", "hvb.", urlSafe, 24, 512, notIdentifier},
	{"vault_token", "a Vault token", "hvr.", urlSafe, 24, 512, notIdentifier},
	{"terraform_token", "an HCP Terraform token", "atlasv1.", urlSafe | equals, 60, 100, nil},
	{"pulumi_token", "a Pulumi token", "pul-", hex, 40, 40, nil},
	{"doppler_token", "a Doppler token", "dp.pt.", urlSafe | dot, 40, 90, nil},
	{"doppler_token", "a Doppler token", "dp.st.", urlSafe | dot, 40, 90, nil},
	{"doppler_token", "a Doppler token", "dp.sa.", urlSafe | dot, 40, 90, nil},
	{"doppler_token", "a Doppler token", "dp.ct.", urlSafe | dot, 40, 90, nil},
	{"onepassword_token", "a 1Password service account token", "ops_eyJ", urlSafe | plusSlash | equals, 200, 2048, nil},
	{"age_secret_key", "an age secret key", "AGE-SECRET-KEY-1", upper | digit, 58, 58, nil},
	{"digitalocean_token", "a DigitalOcean token", "dop_v1_", alnum, 64, 64, nil},
	{"digitalocean_token", "a DigitalOcean token", "doo_v1_", alnum, 64, 64, nil},
	{"digitalocean_token", "a DigitalOcean token", "dor_v1_", alnum, 64, 64, nil},
	{"alibaba_access_key", "an Alibaba Cloud access key", "LTAI", alnum, 20, 20, nil},
	{"heroku_api_key", "a Heroku API key", "HRKU-", urlSafe, 36, 70, nil},
	{"netlify_token", "a Netlify token", "nfp_", alnum, 36, 40, notIdentifier},
	{"fly_token", "a Fly.io token", "fm2_", base64 | equals, 100, 2048, nil},
	{"tailscale_key", "a Tailscale key", "tskey-", urlSafe, 30, 100, nil},
	{"databricks_token", "a Databricks token", "dapi", hex, 32, 32, nil},
	{"planetscale_token", "a PlanetScale credential", "pscale_tkn_", urlSafe, 32, 64, nil},
	{"planetscale_token", "a PlanetScale credential", "pscale_pw_", urlSafe, 32, 64, nil},
	{"planetscale_token", "a PlanetScale credential", "pscale_oauth_", urlSafe, 32, 64, nil},
	{"supabase_key", "a Supabase secret key", "sbp_", urlSafe, 30, 64, notIdentifier},
	{"supabase_key", "a Supabase secret key", "sb_secret_", urlSafe, 30, 64, notIdentifier},
	{"grafana_token", "a Grafana token", "glsa_", urlSafe | plusSlash | equals, 32, 400, notIdentifier},
	{"grafana_token", "a Grafana token", "glc_eyJ", urlSafe | plusSlash | equals, 32, 400, notIdentifier},
	{"sentry_token", "a Sentry token", "sntrys_", urlSafe | plusSlash | equals, 60, 400, nil},
	{"sentry_token", "a Sentry token", "sntryu_", urlSafe | plusSlash | equals, 60, 400, nil},
	{"new_relic_api_key", "a New Relic API key", "NRAK-", upper | digit, 27, 27, nil},
	{"sonar_token", "a SonarQube token", "squ_", hex, 40, 40, nil},
	{"sonar_token", "a SonarQube token", "sqp_", hex, 40, 40, nil},
	{"sonar_token", "a SonarQube token", "sqa_", hex, 40, 40, nil},
	{"circleci_token", "a CircleCI token", "CCIPAT_", urlSafe, 50, 80, nil},
	{"buildkite_token", "a Buildkite token", "bkua_", hex, 40, 40, nil},
	{"atlassian_token", "an Atlassian token", "ATATT3", urlSafe | equals, 100, 300, nil},
	{"atlassian_token", "an Atlassian token", "ATCTT3", urlSafe | equals, 100, 300, nil},
	{"linear_api_key", "a Linear API key", "lin_api_", alnum, 40, 40, nil},
	{"notion_token", "a Notion token", "ntn_", alnum, 40, 50, nil},
	{"figma_token", "a Figma token", "figd_", urlSafe, 38, 60, nil},
	{"postman_api_key", "a Postman API key", "PMAK-", urlSafe, 59, 59, nil},
	{"mapbox_secret_token", "a Mapbox secret token", "sk.eyJ", urlSafe | dot, 60, 300, nil},
	{"intutic_virtual_key", "an Intutic API key", "vk_", urlSafe, 20, 200, notIdentifier},
	{"intutic_gateway_token", "an Intutic gateway token", "gwk_", urlSafe, 20, 200, notIdentifier},
}

const shortestLabelled = 32

// labelledForms have no mark of their own. Their prefix is the end of the name
// they are assigned to, in lower case and without separators.
var labelledForms = []form{
	{"aws_secret_key", "an AWS secret key", "secretaccesskey", base64, 40, 40, nil},
	{"aws_secret_key", "an AWS secret key", "awssecretkey", base64, 40, 40, nil},
	{"aws_secret_key", "an AWS secret key", "awssecret", base64, 40, 40, nil},
	{"aws_session_token", "an AWS session token", "awssessiontoken", base64, 100, 4096, nil},
	{"azure_storage_key", "an Azure storage key", "accountkey", base64, 86, 86, nil},
	{"azure_storage_key", "an Azure storage key", "azurestoragekey", base64, 86, 86, nil},
	{"azure_storage_key", "an Azure storage key", "storageaccesskey", base64, 86, 86, nil},
	{"azure_shared_access_key", "an Azure shared access key", "sharedaccesskey", base64, 43, 43, nil},
	{"twilio_auth_token", "a Twilio auth token", "twilioauthtoken", hex, 32, 32, nil},
	{"datadog_api_key", "a Datadog key", "ddapikey", hex, 32, 40, nil},
	{"datadog_api_key", "a Datadog key", "datadogapikey", hex, 32, 40, nil},
	{"datadog_api_key", "a Datadog key", "ddappkey", hex, 32, 40, nil},
	{"cloudflare_api_token", "a Cloudflare API token", "cloudflareapitoken", urlSafe, 40, 60, nil},
	{"cloudflare_api_token", "a Cloudflare API token", "cfapitoken", urlSafe, 40, 60, nil},
}
