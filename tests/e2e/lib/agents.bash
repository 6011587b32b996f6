# shellcheck shell=bash disable=SC2016,SC2034,SC2154
# Dummy logins for the coding agents. What must stay out of a sandbox has "keep-out" in it.

ACCESS=dummy-access-0123456789abcdef
COMPANY_KEY=dummy-company-0123456789

# claude_login [SECONDS-LEFT]
claude_login() {
	mkdir -p ~/.claude
	jq -n --arg token "$ACCESS" --argjson left "${1:-86400}" '{
		claudeAiOauth: {accessToken: $token, refreshToken: "keep-out", subscriptionType: "max",
			expiresAt: (((now | floor) + $left) * 1000), scopes: ["user:inference", "user:profile"]},
		mcpOAuth: {server: {accessToken: "keep-out"}}}' >~/.claude/.credentials.json
}

# web_token CLAIMS SIGNATURE
web_token() {
	echo "e30.$(printf %s "$1" | basenc --base64url -w 0 | tr -d =).$2"
}

# codex_login [SECONDS-LEFT]
codex_login() {
	local account='{"https://api.openai.com/auth":{"chatgpt_plan_type":"plus","chatgpt_account_id":"a1"}}'

	mkdir -p ~/.codex
	jq -n --arg id "$(web_token "$account" keep-out)" \
		--arg token "$(web_token "{\"exp\":$((EPOCHSECONDS + ${1:-86400}))}" "$ACCESS")" '{
		auth_mode: "chatgpt", OPENAI_API_KEY: "keep-out-0123456789", last_refresh: "2020-01-01T00:00:00Z",
		tokens: {id_token: $id, access_token: $token, refresh_token: "keep-out", account_id: "a1"}}' \
		>~/.codex/auth.json
}

# find_inside PROFILES TEXT: the files and environments inside that hold it.
find_inside() {
	snug -p "$1" . -- sh -c 'read -r text; grep -rls -- "$text" ~ /snug /tmp /proc/*/environ; true' <<<"$2"
}

# paste_cure NAME: the last run was refused, and the lines that it names become this profile.
paste_cure() {
	assert_status 125
	assert_contains 'with these lines: '
	sed -n 's/.*with these lines: //p' <<<"$output" | tr ';' '\n' | profile "$1"
}

company_provider() {
	printf '%s\n' 'model_provider = "corp"' '[model_providers.corp]' 'name = "corp"' \
		'base_url = "https://llm.corp.test/v1"' 'env_key = "COMPANY_KEY"'
}

# linked_skill DIRECTORY
linked_skill() {
	mkdir -p ~/dotfiles/tidy
	printf '%s\n' --- 'name: tidy' 'description: a-linked-skill' --- 'Tidy up.' >~/dotfiles/tidy/SKILL.md
	ln -sr ~/dotfiles/tidy "$1"
}
