#!/usr/bin/env bats
# A company's authority, which signs for every mock, in each kind of network.

load ../lib/common
load ../lib/world
load ../lib/gateway
load ../lib/trust

one_a_line() {
	awk '/BEGIN CERT/ { text = "" } { text = text $0 } /END CERT/ { print text }'
}

@test "an authority that a variable names is trusted in every mode, and its key stays out" {
	need_pasta
	company
	{ printf '\xef\xbb\xbf' && cat "$WORLD"/ca.{pem,key}; } | sed 's/$/\r/' >~/both.pem
	for mode in list list,token @net @net,token @net-host; do
		run within "$mode" curl -s https://b.test/
		assert_status 60
		SSL_CERT_FILE=~/both.pem run within "$mode" sh -c \
			'curl -sS https://a.test/ https://b.test/; grep -rl "PRIVATE KEY" /snug/ca'
		assert_output "$BOTH_GREETINGS"
	done
}

@test "each variable serves its own programs, and the server of a secret" {
	company
	for mode in list list,token; do
		CURL_CA_BUNDLE=~/corp.pem run within "$mode" curl -sS https://a.test/ https://b.test/
		assert_output "$BOTH_GREETINGS"
		SSL_CERT_DIR=~/hashed/:/etc/ssl/certs run within "$mode" python3 -c "$PYTHON_FETCHES"
		assert_output "$BOTH_GREETINGS"
		for setting in GIT_SSL_CAINFO=~/corp.pem GIT_SSL_CAPATH=~/hashed; do
			world forget
			run world host env "$setting" snug -p "$mode" . -- git ls-remote https://b.test/r
			logged internet "GET /r/info/refs"
		done
		NODE_EXTRA_CA_CERTS=~/corp.pem run within "$mode" sh -c \
			'curl -sS --cacert "$NODE_EXTRA_CA_CERTS" https://a.test/ https://b.test/'
		assert_output "$BOTH_GREETINGS"
	done
	GIT_SSL_CAINFO=~/corp.pem run within list curl -s https://b.test/
	assert_status 60
}

@test "a variable that leads to the same file inside is left as it is, as is a profile's own" {
	company
	SSL_CERT_FILE=$PROJECT/ca.pem SSL_CERT_DIR=/etc/ssl/certs run within list \
		printenv SSL_CERT_FILE SSL_CERT_DIR
	assert_output "$PROJECT/ca.pem"$'\n/etc/ssl/certs'
	profile own 'environ.set.SSL_CERT_FILE = "{target}/ca.pem"'
	SSL_CERT_FILE=~/absent run within list,own printenv SSL_CERT_FILE
	assert_output "$PROJECT/ca.pem"
}

@test "with no such settings nothing is added or said, and with no network no helper runs" {
	need_pasta
	company
	for mode in list @net @net-host; do
		run within "$mode" sh -c 'env | grep -iE "cert|_ca|proxy|java"; test ! -e /snug/ca'
		assert_success
		assert_output ''
	done
	snugc -o plan.json .
	refute grep -q gateway plan.json
}

@test "a file that cannot be used is named once, with the cure" {
	company
	openssl x509 -in ca.pem -outform der -out ~/corp.der
	mkdir ~/plain
	cp ca.pem ~/plain
	mkfifo ~/pipe
	SSL_CERT_FILE=~/absent CURL_CA_BUNDLE=~/absent PIP_CERT=~/corp.der SSL_CERT_DIR=~/plain \
		GIT_SSL_CAINFO=ca.pem AWS_CA_BUNDLE=~/pipe run within list true
	assert_success
	assert_contains "absent, which SSL_CERT_FILE names" "save one as PEM" "openssl rehash" \
		"give an absolute path" "not a regular file"
	assert_equal "${#lines[@]}" 5
}

@test "an authority that a sandbox could have written is not trusted with a secret" {
	company
	cp -r ~/hashed hashed
	ln -s "$PROJECT/ca.pem" ~/link.pem
	mkdir ~/linked
	ln -s "$PROJECT/ca.pem" ~/linked/"$(openssl x509 -hash -noout -in ca.pem).0"
	SSL_CERT_DIR=~/hashed within list,token sh -c 'curl -s -H "X-Key: $TOKEN" https://a.test/'
	logged internet "X-Key: $REAL"
	world forget
	for setting in "SSL_CERT_FILE=$PROJECT/ca.pem" "SSL_CERT_DIR=$PROJECT/hashed" \
		NODE_EXTRA_CA_CERTS=~/link.pem SSL_CERT_DIR=~/linked; do
		run world host env "$setting" snug -p list,token . -- \
			sh -c 'curl -s -H "X-Key: $TOKEN" https://a.test/'
		assert_contains "are left out: the sandbox can change it" "sent nothing to a.test:443"
	done
	not_logged internet X-Key
}

@test "a link that an earlier sandbox planted brings no file into a later one" {
	company
	snug . -- ln -s ~/corp.pem planted.pem
	mkdir ../other
	cd ../other
	SSL_CERT_FILE=$PROJECT/planted.pem run within list test ! -e /snug/ca/bundle.pem
	assert_success
	assert_contains "an earlier sandbox could write $PROJECT"
}

@test "beside a secret, other hosts verify on systems that have no cert.pem" {
	company
	for system in ubuntu fedora; do
		lay_out "$system"
		snugc -p list,token --portable -o ~/portable.json .
		for start in "snug -p list ." "snug -p list,token ." "snugx $HOME/portable.json"; do
			# shellcheck disable=SC2086 # several words
			run --separate-stderr on_laid_out $start -- sh -c \
				'/usr/bin/python3 -c "$1" && curl -sS --cacert "$2" https://a.test/ https://b.test/' \
				- "$PYTHON_FETCHES" "$SYSTEM_BUNDLE"
			assert_output "$BOTH_GREETINGS"$'\n'"$BOTH_GREETINGS"
		done
		run --separate-stderr on_laid_out snug -p list,token . -- curl -sS https://a.test/ https://b.test/
		assert_output "$BOTH_GREETINGS"
	done
}

@test "the system's file gains the run's authority inside, read-only, unless a profile hides it" {
	local bundle=/etc/ssl/certs/ca-certificates.crt

	company
	within list,token cat /snug/ca/extra.pem "$bundle" >inside
	within list cat "$bundle" | cmp - "$bundle"
	# The run's own is the one that comes twice, and the only one that the host lacks.
	diff <(one_a_line <inside | sort | uniq -u) <(one_a_line <"$bundle" | sort -u)
	within list,token sh -c "test -s /snug/cacerts && ! chmod u+w $bundle && ! chmod u+w /snug/cacerts"
	profile none 'hide = ["/etc/ssl/certs"]'
	within list,token,none test ! -e "$bundle"
}

@test "a secret that is absent leaves the authorities as they are without it" {
	company
	profile maybe 'secrets.MAYBE = { from_env = "UNSET", hosts = ["a.test"], optional = true }'
	SSL_CERT_FILE=~/corp.pem run within list,maybe sh -c \
		'curl -sS https://a.test/ https://b.test/; printenv JAVA_TOOL_OPTIONS'
	assert_output "$BOTH_GREETINGS"
}

@test "the reports show authorities and proxies, and diff counts them" {
	company
	run snugc -p @net --dry-run .
	assert_contains "your authorities" "its login stays outside" "SSL_CERT_*" https_proxy
	refute_contains unknown
	run snugc -p @net --explain .
	assert_contains "If you have a proxy"
	for mode in list list,token @net @net,token @net-host; do
		snugc -p "$mode" -o ~/"$mode.json" .
		jq '.services[] | select(.helper == "gateway").config' ~/"$mode.json" |
			assert_schema services/gateway
	done
	cd
	for pair in "@net list" "@net-host @net"; do
		snugc diff "${pair% *}.json" "${pair#* }.json"
		refute snugc diff "${pair#* }.json" "${pair% *}.json"
	done
	for key in trust proxy; do
		jq "del(.services[].config.$key?)" @net.json >less.json
		refute snugc diff less.json @net.json
	done
}

@test "a plan without a secret is no wider than one with it" {
	company
	snugc -p list,token -o ~/with.json .
	snugc -p list -o ~/without.json .
	snugc diff ~/with.json ~/without.json
	refute snugc diff ~/without.json ~/with.json
}
