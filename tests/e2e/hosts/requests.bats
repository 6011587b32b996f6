#!/usr/bin/env bats
# `requests` and `ca_file` of a secret, and `repos` and `push` of identity.gh. Every token is a dummy.

load ../lib/common
load ../lib/world
load ../lib/gateway

VALUE=dummy-0123456789-value

# narrowed MORE: writes the profile "list", whose secret has those further fields.
narrowed() {
	profile list 'allow_hosts = ["a.test", "b.test"]' \
		"secrets.TOKEN = { from_env = 'REAL', hosts = ['a.test', 'b.test'], $1 }"
	export REAL=$VALUE SSL_CERT_FILE=$WORLD/ca.pem
}

# Stdin has lines "STATUS METHOD HOST/PATH [CURL-ARGUMENT]...". Only those with 200 reach a server.
expect_statuses() {
	cat >expected
	run --separate-stderr listed bash -fc 'while read -r status method url rest; do
		echo $(curl -sg --path-as-is -o body -w "%{http_code}" -X "$method" $rest \
			-H "Authorization: token ${TOKEN-$GH_TOKEN}" "https://$url") "$method" "$url" $rest
	done <expected'
	assert_output "$(<expected)"
	assert_equal "$(grep -ac "token $VALUE" "$WORLD/internet.log")" "$(grep -c ^200 expected)"
	assert_equal "$(grep -ac ^http "$WORLD/internet.log")" "$(grep -c ^200 expected)"
}

@test "only the listed methods and paths carry the secret" {
	narrowed 'requests = ["GET /repos/a/b/**", "POST /items/*/note", "* b.test/any", "GET /q?only=1"]'
	expect_statuses <<-'END'
		200 GET a.test/repos/a/b
		200 GET a.test/repos/a/b/c/d%20e/?page=2
		403 GET a.test/repos/a/bc
		403 GET a.test/Repos/a/b
		403 DELETE a.test/repos/a/b
		200 POST a.test/items/7/note
		403 POST a.test/items/7/8/note
		403 POST a.test/items/7/note/
		200 DELETE b.test/any
		403 DELETE a.test/any
		200 GET a.test/q?only=1
		403 GET a.test/q?only=1&more
	END
}

@test "a refusal names the rule, is recorded, and spares a request without the secret" {
	narrowed 'requests = ["GET /open"]'
	run listed sh -c 'curl -s -u "me:$TOKEN" https://a.test/open --next -s -X DELETE -u "me:$TOKEN" \
		"https://a.test/shut?q=1" --next -s -X DELETE https://a.test/bare'
	assert_contains 'snug: this request may not carry TOKEN' 'secrets.TOKEN has requests = ["GET /open"]' \
		"refused TOKEN for DELETE a.test/shut:"
	logged internet "DELETE /bare"
	not_logged internet /shut
	assert_equal "$(recorded request 'map([.method, .path, .allowed, .rule[:19]])')" \
		'[["GET","/open",true,"GET /open"],["DELETE","/shut",false,"it is not permitted"]]'
}

@test "what a server could read otherwise is refused" {
	narrowed 'requests = ["GET /a/**", "POST /a/**", "* /all"]'
	printf 'text=the+_method+word' >harmless
	head -c 2M /dev/zero >large
	expect_statuses <<-'END'
		200 GET a.test/a/b.c/.d/caf%C3%A9
		403 GET a.test/a/../b
		403 GET a.test/a/%2e%2E/b
		403 GET a.test/a/..;/b
		403 GET a.test/a/x%2F..%2F..%2Fb
		403 GET a.test/a/x\..\..\b
		403 GET a.test/a/%252e%252e/b
		403 GET a.test/a//b
		200 GET a.test/a/b?method=fast
		403 GET a.test/a/b?x=1&%5Fmethod=DELETE
		403 GET a.test/a/b -HX-HTTP-Method-Override:DELETE
		403 GET a.test/a/b -Hx_http_method:DELETE
		403 GET a.test/a/b -HX-Original-URL:/b
		403 GET a.test/a/b -HUpgrade:websocket -HConnection:Upgrade
		200 GET a.test/all -HUpgrade:websocket -HConnection:Upgrade
		200 POST a.test/a/b -d@harmless
		200 POST a.test/a/b -Ftext=1
		403 POST a.test/a/b -dx=1&_method=DELETE
		403 POST a.test/a/b -d_method=DELETE -HContent-Type: -HTransfer-Encoding:chunked
		403 POST a.test/a/b -F_method=DELETE
		403 POST a.test/a/b --data-binary @large
		200 POST a.test/a/b --data-binary @large -HContent-Type:application/zip
		200 POST a.test/all -d_method=DELETE
	END
	logged internet "body 21 text=the+_method+word"
}

# with_gh FIELDS
with_gh() {
	need gh
	world name '*.github.com' 203.0.113.20
	world name github.com 203.0.113.20
	mkdir -p "$XDG_CONFIG_HOME/gh"
	printf 'github.com:\n  user: work\n  oauth_token: %s\n' "$VALUE" >"$XDG_CONFIG_HOME/gh/hosts.yml"
	profile list 'include = ["@github"]' "identity.gh = { $1 }"
	export SSL_CERT_FILE=$WORLD/ca.pem
}

@test "repos keeps gh's token to those repositories, and GraphQL must be listed" {
	with_gh 'repos = ["Corp/App.git", "mine/*"]'
	expect_statuses <<-'END'
		200 GET api.github.com/repos/corp/app
		200 POST api.github.com/repos/CORP/app/issues
		200 PUT api.github.com/repos/mine/any/contents/a
		200 POST uploads.github.com/repos/corp/app/releases/1/assets?name=a
		403 DELETE api.github.com/repos/corp/app
		403 DELETE api.github.com/repos/corp/app/
		403 DELETE api.github.com/repos/corp/payments
		403 GET api.github.com/repos/corp/app2
		403 GET api.github.com/repositories/1
		403 POST api.github.com/user/keys
		403 POST api.github.com/graphql
	END
	run listed gh api graphql -f query=x
	assert_failure
	assert_contains 'identity.gh has repos = ["corp/app", "mine/*"]'
	with_gh 'repos = ["corp/app"], requests = ["POST /graphql"]'
	run listed gh api graphql -f query=x
	logged internet "POST /graphql"
}

@test "with push = false, gh's token only reads" {
	with_gh 'push = false'
	expect_statuses <<-'END'
		200 GET api.github.com/user
		200 GET api.github.com/repos/corp/payments/issues
		403 PUT api.github.com/repos/corp/app/contents/a
		403 POST api.github.com/repos/corp/app/git/refs
		403 GET api.github.com/graphql?query=x
		403 POST api.github.com/graphql
		403 POST github.com/corp/app.git/git-receive-pack
		403 POST github.com/corp/app.git/info/lfs/objects/batch
	END
}

@test "git clones and pushes over https as repos and push say" {
	with_gh ''
	world name git.test 203.0.113.10
	sed -i s/github.com/git.test:9446/ "$XDG_CONFIG_HOME/gh/hosts.yml"
	for name in app payments; do git init -q --bare -b main "$TEST_DIR/served/corp/$name.git"; done
	world serve internet 9446 python3 "$ROOT/tests/e2e/lib/git-server.py" 9446 "$(world certificate git.test)" \
		"$TEST_DIR/served" "$VALUE"
	# try FIELDS REPOSITORY
	try() {
		profile list 'allow_hosts = ["git.test:9446"]' 'identity.git = { name = "A", email = "a@a.test" }' \
			"identity.gh = { host = 'git.test:9446', $1 }"
		run listed sh -ec 'cd /tmp; git clone -q "https://git.test:9446/corp/$1" clone; cd clone; echo cloned
			git commit -q --allow-empty -m more; git push -q origin HEAD:main; echo pushed' - "$2"
	}
	try 'repos = ["corp/app"]' app.git
	assert_contains cloned pushed
	try 'repos = ["corp/app"]' payments.git
	refute_contains cloned
	assert_contains 'remote: snug: this request may not carry' 'repos = ["corp/app"]'
	for fields in 'repos = ["corp/app"], push = false' 'push = false'; do
		try "$fields" app
		assert_contains cloned 'identity.gh has push = false'
		refute_contains pushed
	done
	assert_equal "$(git -C "$TEST_DIR/served/corp/app.git" rev-list --count main)" 1
}

send_token() {
	listed sh -c 'for host; do curl -sS -H "X-Key: $TOKEN$OTHER" "https://$host/"; done' - "$@"
}

@test "a ca_file verifies that secret's hosts, and nothing else does" {
	cp "$WORLD/ca.pem" ~/corp.pem
	openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=other \
		-keyout /dev/null -out ~/other.pem 2>/dev/null
	export REAL=$VALUE
	with_file() {
		profile list 'allow_hosts = ["*.test"]' 'secrets.OTHER = { from_env = "REAL", hosts = ["b.test"] }' \
			"secrets.TOKEN = { from_env = 'REAL', hosts = ['a.test'], ca_file = '$1' }"
	}
	with_file "$HOME/corp.pem"
	run send_token a.test b.test
	assert_contains "hello from 203.0.113.10" "sent nothing to b.test"
	with_file "$HOME/other.pem"
	SSL_CERT_FILE=$WORLD/ca.pem run send_token a.test b.test
	assert_contains "sent nothing to a.test" "hello from 203.0.113.11"

	for file in '{target}/ca.pem' "$HOME/absent.pem" /etc/hosts; do
		with_file "$file"
		run send_token a.test
		assert_status 125
		assert_contains "the ca_file of TOKEN"
	done
}

@test "a mistake in these keys is refused with the cure" {
	while IFS='|' read -r line words; do
		line=${line//SECRET/from_env = \"A\", hosts = [\"a.test\"]}
		profile list "${line//; /$'\n'}"
		run snugc -p list .
		assert_status 65
		assert_contains "$words"
	done <<-'END'
		secrets.A = { SECRET, requests = ["/a"] }|a method in capitals
		secrets.A = { SECRET, requests = ["get /a"] }|a method in capitals
		secrets.A = { SECRET, requests = ["GET https://a.test/a"] }|a host may stand
		secrets.A = { SECRET, requests = ["GET /a**"] }|whole segments
		secrets.A = { SECRET, requests = ["GET /a/../b"] }|dot segment
		secrets.A = { SECRET, requests = ["GET /a?b=*"] }|matched exactly
		secrets.A = { SECRET, requests = [] }|leave that out
		secrets.A = { SECRET, refresh = "1m" }|is for from_command
		secrets.A = { from_command = ["a"], hosts = ["a.test"], refresh = "8d" }|at most
		secrets.A = { SECRET, ca_file = "~/a" }; secrets.B = { from_env = "B", hosts = ["*.test:443"] }|differ in ca_file
		identity.gh.repos = ["https://github.com/a/b"]|OWNER/NAME
		identity.gh.repos = ["a/.."]|OWNER/NAME
	END
}

# compile_line LINE FILE: SECRET in the line stands for a secret's usual fields.
compile_line() {
	profile list 'allow_hosts = ["a.test", "*.github.com"]' \
		"${1//SECRET/secrets.A = \{ from_command = [\"a\"], hosts = [\"a.test\"]}"
	snugc -p list -o "$2"
}

@test "each of these keys has its row and its sentence" {
	while IFS='|' read -r line row sentence; do
		compile_line "$line" ../plan.json
		jq '.services[] | select(.helper == "gateway").config' ../plan.json >"$(mktemp ../config.XXXX.json)"
		snugc --dry-run --plan ../plan.json | tr -s ' \n' ' ' | grep -qF "$row" || fail "no row: $row"
		run snugc --explain --json --plan ../plan.json
		assert_contains "$sentence"
	done <<-'END'
		SECRET, requests = ["GET  /a/**"] }|request A for GET /a/**|A is only for GET /a/**.
		SECRET, refresh = "10m" }|refresh A after 10 minutes|run again after 10 minutes
		SECRET, ca_file = "~/ca.pem" }|verify A its hosts by ~/ca.pem|verified by ~/ca.pem
		identity.gh.repos = ["a/b"]|repo GH_TOKEN for a/b read and write|only for work on a/b
		identity.gh.push = false|repo GH_TOKEN for any repository read only|only for reading any repository
	END
	assert_schema services/gateway ../config.*.json
}

@test "diff tells a narrower secret from a wider one" {
	# The last field is diff's status one way and the other: 1 for wider.
	while IFS='|' read -r before after wider; do
		compile_line "$before" ../before.json
		compile_line "$after" ../after.json
		found=$(snugc diff ../before.json ../after.json >/dev/null; echo -n $?; snugc diff ../after.json ../before.json >/dev/null; echo $?)
		[[ $found == "$wider" ]] || fail "$before to $after: $found"
	done <<-'END'
		|SECRET, requests = ["GET /a"], refresh = "1m", ca_file = "~/a" }|10
		SECRET }|SECRET, requests = ["GET /a"] }|01
		SECRET, requests = ["GET /a/**"] }|SECRET, requests = ["GET /a", "GET a.test/a/*/c?d"] }|01
		SECRET, requests = ["GET /a/*"] }|SECRET, requests = ["GET /a/**"] }|10
		SECRET, requests = ["GET /a"] }|SECRET, requests = ["* /a"] }|10
		SECRET, requests = ["GET /a"] }|SECRET, requests = ["PUT /a"] }|11
		SECRET, requests = ["GET /a/**"] }|SECRET, requests = ["GET /a/**", "GET /a/b"] }|00
		SECRET }|SECRET, refresh = "1h" }|10
		SECRET, refresh = "1h" }|SECRET, refresh = "1m" }|10
		SECRET }|SECRET, ca_file = "~/a" }|11
		SECRET, ca_file = "~/a" }|SECRET, ca_file = "~/b" }|11
		identity.gh = {}|identity.gh.push = true|00
		identity.gh = {}|identity.gh.push = false|01
		identity.gh = {}|identity.gh.repos = ["a/b"]|01
		identity.gh.repos = ["a/*"]|identity.gh.repos = ["a/b"]|01
		identity.gh.repos = ["a/b"]|identity.gh.repos = ["a/b", "a/c"]|10
		identity.gh.repos = ["a/b"]|identity.gh = { repos = ["a/b"], push = false }|01
		identity.gh.push = false|identity.gh = { repos = ["a/b"], push = false }|01
		identity.gh.push = false|identity.gh.repos = ["a/b"]|11
		identity.gh.repos = ["a/b"]|identity.gh = { repos = ["a/b"], requests = ["POST /graphql"] }|10
	END
}
