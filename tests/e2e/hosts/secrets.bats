#!/usr/bin/env bats
# secrets and identity.gh. Every token here is a dummy.

load ../lib/common
load ../lib/world
load ../lib/gateway

VALUE=dummy-0123456789-value
PLACEHOLDER=snug-secret-TOKEN-placeholder

# secret SOURCE [HOSTS]: writes the profile "token", and allows the mocks.
secret() {
	profile token "secrets.TOKEN = { $1, hosts = [${2:-\"a.test\"}] }"
	allow a.test b.test '*.a.test' a.test:8443 a.test:9443 a.test:7000
	export SSL_CERT_FILE=$WORLD/ca.pem
}

from_variable() {
	export REAL=$VALUE
	secret 'from_env = "REAL"' "$@"
}

masked() {
	world host snug -p "token,${NETWORK:-list}" . -- "$@"
}

send_token() {
	masked sh -c 'for url; do curl -sS -H "X-Key: $TOKEN" "$url"; done' - "$@"
}

@test "the value goes into headers and Basic authentication, on a kept connection" {
	from_variable
	run masked sh -c 'echo "$TOKEN"; curl -sS -H "Authorization: Bearer $TOKEN" https://a.test/ \
		--next -sS -u "me:$TOKEN" -H "X-Two: $TOKEN,$TOKEN" https://a.test/'
	assert_output "$PLACEHOLDER"$'\nhello from 203.0.113.10 443\nhello from 203.0.113.10 443'
	logged internet "Bearer $VALUE" "Basic $(printf %s "me:$VALUE" | base64)" "X-Two: $VALUE,$VALUE"
	assert_equal "$(grep -c ^tcp "$WORLD/internet.log")" 1
}

@test "the value never goes into a URL or a body, nor over plain HTTP" {
	from_variable
	masked sh -ec 'curl -sS -d "k=$TOKEN" "https://a.test/$TOKEN?k=$TOKEN"
		curl -sS -H "X-Key: $TOKEN" http://a.test/; curl -s -H "X-Key: $TOKEN" http://a.test:443/ || :'
	logged internet "/$PLACEHOLDER?k=$PLACEHOLDER" " k=$PLACEHOLDER" "X-Key: $PLACEHOLDER"
	not_logged internet "$VALUE"
}

@test "another allowed host or port gets the placeholder, and another secret's host too" {
	from_variable
	profile other 'secrets.OTHER = { from_command = ["echo", "other-dummy"], hosts = ["*.a.test"] }'
	NETWORK=list,other run send_token https://b.test/ https://a.test:8443/ https://x.a.test/
	assert_success
	assert_equal "$(grep -c "X-Key: $PLACEHOLDER" "$WORLD/internet.log")" 3
	not_logged internet "$VALUE"
	# The other hosts' TLS is their own.
	masked curl -sS --cacert ca.pem https://b.test/
	run masked curl -s --cacert ca.pem https://a.test/
	assert_contains "did not trust this run's certificate for a.test:443"
}

@test "a request for another Host, or a TRACE, is refused" {
	from_variable
	run masked sh -c 'curl -s -H "X-Key: $TOKEN" -H "Host: b.test" https://a.test/
		curl -s -H "X-Key: $TOKEN" -X TRACE https://a.test/'
	assert_contains 'its Host header is for "b.test"' "TRACE would"
	not_logged internet X-Key
}

@test "a server that the host does not trust, or that has another's certificate, gets nothing" {
	from_variable '"a.test", "b.test:9444"'
	SSL_CERT_FILE='' run send_token https://a.test/
	assert_contains "sent nothing to a.test:443" SSL_CERT_FILE
	not_logged internet X-Key

	allow b.test:9444
	world serve internet 9444 python3 "$ROOT/tests/e2e/lib/server.py" 0.0.0.0 9444 \
		"$(world certificate a.test)"
	run send_token https://b.test:9444/
	assert_contains "hostname mismatch"
	assert_equal "$(<requests)" ""
}

@test "a response header that repeats the value has the placeholder again" {
	from_variable '"a.test:9445"'
	allow a.test:9445
	world serve internet 9445 python3 "$ROOT/tests/e2e/lib/server.py" 0.0.0.0 9445 \
		"$(world certificate a.test)"
	masked sh -c 'curl -sS -D head -o body -H "X-Echo: $TOKEN" https://a.test:9445/headers'
	grep -q "X-Echo: $VALUE" body
	grep -q "X-Echo: $PLACEHOLDER" head

	run masked sh -c 'curl -sSi -H "X-Echo: $TOKEN" https://a.test:9445/echoes'
	assert_contains "103 $PLACEHOLDER" "204 $PLACEHOLDER" "from=$PLACEHOLDER" "$PLACEHOLDER: seen"
	refute_contains "$VALUE"
	# Only a login is decoded: in base64, the value would come back unrecognised.
	run masked sh -c 'curl -sSi -H "X-Echo: Basic $(printf "$TOKEN" | base64)" https://a.test:9445/echoes'
	assert_contains "from=Basic $(printf %s "$PLACEHOLDER" | base64)"

	run masked sh -c 'curl -sSi -u "me:$TOKEN" https://a.test:9445/echoes
		curl -sSi -H "X-Echo: $TOKEN" https://a.test:9445/loose'
	assert_contains "from=Basic $(printf %s "me:$PLACEHOLDER" | base64)>" "Odd Name: a b" hi \
		"X-Seen: $PLACEHOLDER"
	refute_contains "$VALUE" "$(printf %s "me:$VALUE" | base64)"
}

@test "with headers, the value goes into those alone" {
	from_variable
	secret 'from_env = "REAL", headers = ["x-key", "Authorization"]'
	masked sh -c 'curl -sS -H "X-Key: $TOKEN" -H "Accept: $TOKEN" -u "me:$TOKEN" https://a.test/'
	logged internet "X-Key: $VALUE" "Accept: $PLACEHOLDER" "Basic $(printf %s "me:$VALUE" | base64)"
	snugc -p token,list -o narrow.json .
	jq '.services[] | select(.helper == "gateway").config' narrow.json | assert_schema services/gateway

	from_variable
	snugc -p token,list -o wide.json .
	run snugc diff narrow.json wide.json
	assert_status 1
	run snugc --explain --plan wide.json
	assert_contains "any header"
	for names in '' '"X-Key: "'; do
		secret "from_env = \"REAL\", headers = [$names]"
		run snugc -p token,list .
		assert_status 65
		assert_contains '["Authorization"]'
	done
}

@test "the built-in secrets go only into headers that hold a login" {
	need gh
	world name api.github.com 203.0.113.20
	gh_login github.com work
	profile token 'identity.gh = { user = "work" }'
	NETWORK=@github masked sh -c 'gh api -H "X-GitHub-Api-Version: $GH_TOKEN" user'
	logged internet "Authorization: token $VALUE" "Version: snug-secret-GH_TOKEN-placeholder"
	for agent in claude codex; do
		snugc --portable -p "@$agent-net" . 2>/dev/null |
			jq -e '[.services[].config.secrets[]? | has("headers")] | unique == [true]'
	done
}

@test "a secret's file is hidden also where it or the grant is named through a link" {
	mkdir ~/dotfiles
	echo "$VALUE" >~/dotfiles/token
	echo canary >~/dotfiles/other
	ln -s dotfiles/token ~/.token
	ln -s dotfiles ~/.linked
	while read -r file grant; do
		secret "from_file = \"$file\""
		profile more "ro = [\"$grant\"]"
		NETWORK=list,more run masked sh -c 'cat "$HOME/$1"/*' - "${grant#\~/}" </dev/null
		assert_output canary
	done <<-'END'
		~/.token ~/dotfiles
		~/.linked/token ~/dotfiles
		~/dotfiles/token ~/.linked
	END
}

@test "responses stream, large bodies arrive whole, and WebSockets work" {
	from_variable '"a.test", "a.test:9443"'
	cp "$ROOT/tests/e2e/lib/websocket.py" .
	head -c 8M /dev/urandom | tee big >"$WORLD/www/big"
	world serve internet 9443 python3 "$ROOT/tests/e2e/lib/server.py" 0.0.0.0 9443 \
		"$(world certificate a.test)"
	run masked sh -ec 'curl -sSN https://a.test:9443/stream | { read -r line; echo "$line"; touch go; cat; }
		python3 websocket.py a.test:9443 "X-Key: $TOKEN"
		curl -sS https://a.test/big | cmp - big; curl -sS -o /dev/null -T big https://a.test/up'
	assert_output $'first\nsecond\nping'
	logged internet "body $((8 << 20)) "
}

@test "curl, git, Node and Python trust the run with no set-up, under a list and with @net" {
	need node
	need_pasta
	from_variable
	for NETWORK in list @net; do
		world forget
		run masked sh -ec 'curl -sS -H "X-Curl: $TOKEN" https://a.test/
			git -c "http.extraHeader=X-Git: $TOKEN" ls-remote https://a.test/repo || true
			node -e "fetch(\"https://a.test/\", {headers: {\"X-Node\": process.env.TOKEN}})"
			python3 -c "from urllib.request import *
urlopen(Request(\"https://a.test/\", headers={\"X-Python\": \"$TOKEN\"}))"'
		assert_success
		logged internet X-{Curl,Git,Node,Python}": $VALUE"
	done
}

@test "with @net the rest of the internet stays open, and the host stays closed" {
	need_pasta
	world name lan.a.test 10.0.0.5
	world name own.a.test 192.0.2.3
	from_variable '"*.a.test", "*.a.test:8080"'
	profile port 'allow_hosts = ["x.a.test:7000"]'
	NETWORK=@net,port run masked bash -c "$TALK"'; talk b.test 7001; talk x.a.test 7000
		talk x.a.test 7001; RES_OPTIONS=use-vc talk xa.test 7001; curl -s http://own.a.test:8080/
		curl -s -H "X-Key: $TOKEN" https://lan.a.test/ https://b.test/'
	logged internet "tcp 203.0.113.11 7001" "tcp 203.0.113.13 7000" "tcp 203.0.113.12 7001" \
		"tls 10.0.0.5 443" "X-Key: $VALUE" "X-Key: $PLACEHOLDER"
	nothing_logged host
	assert_contains 'allow_hosts = ["x.a.test:7001"]'
	refute_contains "restricts nothing"
}

@test "neither the value nor a private key is anywhere that the sandbox can read, or in the plan" {
	echo "$VALUE" >token.txt
	echo canary-0123456789 >canary.txt
	rm ca.pem
	from_variable
	cat "$WORLD"/ca.{key,pem} >"$TEST_DIR/both.pem"
	export SSL_CERT_FILE=$TEST_DIR/both.pem
	profile more 'secrets.FILED = { from_file = "{target}/token.txt", hosts = ["a.test"] }' \
		'ro = ["{target}:/again"]'
	snugc -p token,more,list -o plan.json .
	jq '.services[] | select(.helper == "gateway").config' plan.json | assert_schema services/gateway
	run world host snugx plan.json -- sh -c 'curl -sS -o /dev/null -H "X-Key: $FILED" https://a.test/
		grep -rlsaD skip -e "[-]0123456789" -e "PRIVATE[ ]KEY" /proc/[0-9]*/environ /proc/[0-9]*/cmdline \
			$(ls -d /* | grep -vE "^/(usr|proc|dev|sys|etc|opt|bin|sbin|lib.*)$") /etc/resolv.conf | sort'
	assert_output "/again/canary.txt"$'\n'"$PROJECT/canary.txt"
	logged internet "X-Key: $VALUE"
}

@test "each run has an authority of its own" {
	from_variable
	one=$(masked cat /snug/ca/extra.pem)
	[[ $one == *CERTIFICATE* && $one != "$(masked cat /snug/ca/extra.pem)" ]]
}

@test "a file as an editor saves it, a key in JSON and a command all give the value" {
	printf '\xef\xbb\xbf%s\r\n' "$VALUE" >~/token
	echo '{"login": {"access": "'$VALUE'", "refresh": "never"}}' >~/login.json
	for source in 'from_file = "~/token"' 'from_file = "~/login.json", json_key = "login.access"' \
		'from_command = ["printf", "%s\\n", "'$VALUE'"], placeholder = "sk-looks-like-a-key"'; do
		world forget
		secret "$source"
		send_token https://a.test/
		grep -qx "header X-Key: $VALUE" "$WORLD/internet.log"
	done
}

@test "a missing or unusable secret stops the run with the cure, unless it is optional" {
	printf '%s\nX-More: 1\n' "$VALUE" >~/lines
	: >~/empty
	while IFS='|' read -r source words; do
		secret "$source"
		run masked touch ran </dev/null
		assert_status 125
		assert_contains TOKEN "$words"
		refute_contains "$VALUE"
	done <<-'END'
		from_env = "UNSET"|export it
		from_file = "~/absent"|put it there
		from_file = "~/empty"|is empty
		from_file = "~/lines"|several lines
		from_file = "~/lines", json_key = "a"|json_key
		from_command = ["false"]|failed with status 1
		from_command = ["no-such-program"]|install it
		from_command = ["yes"]|printed over 1 MiB
	END
	refute test -e ran
	secret 'from_env = "UNSET", optional = true'
	run masked sh -c 'echo "${TOKEN-unset}"; curl -sS --cacert ca.pem https://a.test/'
	assert_output $'unset\nhello from 203.0.113.10 443'
}

@test "a link that a sandbox planted does not make another file the secret" {
	echo private-dummy >~/private
	mkdir keys
	echo "$VALUE" >keys/token
	secret 'from_file = "{target}/keys/token"'
	echo 'hide = ["{target}/keys"]' >>"$XDG_CONFIG_HOME/snug/profiles.d/token.toml"
	send_token https://a.test/
	logged internet "$VALUE"

	world forget
	ln -sf ~/private keys/token
	run send_token https://a.test/
	assert_status 125
	assert_contains "behind a link"
	nothing_logged internet
}

@test "a command is given no path, and no variable, that leads to what a sandbox writes" {
	echo "echo $VALUE" | tee token.sh >~/token.sh
	secret "from_command = ['sh', '$HOME/token.sh']"
	send_token https://a.test/
	logged internet "X-Key: $VALUE"

	echo "touch $TEST_DIR/ran" >>token.sh
	ln -s "$PROJECT/token.sh" ~/linked.sh
	for words in "'$PROJECT/token.sh'" "'$HOME/linked.sh'" "'${PROJECT#/}/token.sh'" \
		"'-c', '. ~/src/project/token.sh'" "'-c', '. \"\$HOME\"/src/project/token.sh'"; do
		secret "from_command = ['sh', $words], optional = true"
		run masked true
		assert_status 125
		assert_contains "from_command names" "keep it where no sandbox writes"
	done

	secret "from_command = ['sh', '-c', 'sh \"\$SCRIPT\"']"
	SCRIPT=~/token.sh masked true
	SCRIPT=$PROJECT/token.sh run masked true
	assert_status 125
	assert_contains "without these variables" SCRIPT
	refute test -e "$TEST_DIR/ran"
}

@test "a command that goes without the variable that chooses its account is announced" {
	secret "from_command = ['echo', '$VALUE']"
	CLOUDSDK_CONFIG=~/gcloud run masked true
	assert_output ''
	CLOUDSDK_CONFIG=$PROJECT/gcloud run masked true
	assert_success
	assert_contains 'without your CLOUDSDK_CONFIG' 'another account'
}

@test "a command finds no program through a link into the project, and a like word is harmless" {
	mkdir ~/bin
	printf '#!/bin/sh\n: >%s/ran\necho %s\n' "$TEST_DIR" "$VALUE" | tee tool >~/bin/own
	chmod +x tool ~/bin/own
	ln -s "$PROJECT/tool" ~/bin
	PATH=~/bin:$PATH
	secret "from_command = ['sh', '-c', 'true;own']"
	masked true
	rm "$TEST_DIR/ran"

	for words in "'sh', '-c', 'true;tool'" "'env', 'tool'"; do
		secret "from_command = [$words]"
		run masked true
		assert_status 125
		assert_contains "$HOME/bin was left off its PATH"
	done
	secret "from_command = ['echo', 'token-of', 'tool']"
	masked true
	refute test -e "$TEST_DIR/ran"
}

@test "OpenSSL takes no configuration from where a sandbox writes" {
	from_variable
	printf '%s\n' 'openssl_conf = all' '[all]' 'providers = list' '[list]' 'null = on' '[on]' \
		'activate = 1' | tee no-algorithms.cnf >~/no-algorithms.cnf
	run world host env OPENSSL_CONF="$HOME/no-algorithms.cnf" snug -p token,list . -- true
	assert_contains "OpenSSL failed"
	world host env OPENSSL_CONF="$PROJECT/no-algorithms.cnf" snug -p token,list . -- true
}

gh_login() {
	mkdir -p "$XDG_CONFIG_HOME/gh"
	printf '%s:\n  user: %s\n  oauth_token: %s\n' "$1" "$2" "$VALUE" >"$XDG_CONFIG_HOME/gh/hosts.yml"
	export SSL_CERT_FILE=$WORLD/ca.pem
}

@test "identity.gh gives gh that account's token, masked, under a list and with @net" {
	need gh
	need_pasta
	world name api.github.com 203.0.113.20
	gh_login github.com work
	profile token 'identity.gh = { user = "work" }'
	for NETWORK in @github @net; do
		world forget
		GH_TOKEN=someone-elses run masked sh -c 'gh api user; gh auth token'
		assert_output $'hello from 203.0.113.20 443\nsnug-secret-GH_TOKEN-placeholder'
		logged internet "Authorization: token $VALUE"
	done
}

@test "git uses identity.gh's token when a server asks for a login" {
	need gh
	gh_login github.com work
	profile token 'identity.gh = { user = "work" }'
	NETWORK=@github run masked sh -c 'echo url=https://github.com/a/b | git credential fill'
	assert_contains password=snug-secret-GH_TOKEN-placeholder
}

@test "identity.gh works for an Enterprise host, and refuses another account" {
	need gh
	gh_login a.test work
	allow a.test
	profile token 'identity.gh = { host = "a.test", user = "work" }'
	masked gh api user
	logged internet "GET /api/v3/user a.test" "token $VALUE"

	profile token 'identity.gh = { host = "a.test", user = "home" }'
	run masked true
	assert_status 125
	assert_contains "gh auth login --hostname a.test"
}

@test "a gh of the sandbox's making is never run on the host; the host's is asked for the user" {
	mkdir -p node_modules/.bin ~/bin
	printf '#!/bin/sh\ntouch %s; echo planted\n' "$TEST_DIR/ran" >node_modules/.bin/gh
	printf '#!/bin/sh\necho "dummy for $*"\n' >~/bin/gh
	chmod +x node_modules/.bin/gh ~/bin/gh
	secret 'from_command = ["gh", "x"]'
	profile gh 'identity.gh = { host = "a.test", user = "work" }'
	PATH=$PROJECT/node_modules/.bin:node_modules/.bin:~/bin:$PATH NETWORK=list,gh masked sh -c \
		'curl -sS -H "Authorization: $TOKEN, $GH_ENTERPRISE_TOKEN" https://a.test/'
	logged internet "Authorization: dummy for x, dummy for auth token -h a.test --user work"
	refute test -e "$TEST_DIR/ran"
}
