# shellcheck shell=bash disable=SC2034 # the tests use these
# For tests of a company's authority and proxy. Load common, world and gateway first.

BOTH_GREETINGS=$'hello from 203.0.113.10 443\nhello from 203.0.113.11 443'
PYTHON_FETCHES='import urllib.request
for name in "a", "b": print(urllib.request.urlopen(f"https://{name}.test/").read().decode(), end="")'

# Puts the mocks' authority in ~/corp.pem and ~/hashed, and writes two profiles: "list" allows
# a.test and b.test, and "token" has a secret for a.test.
company() {
	mkdir ~/hashed
	tee ~/corp.pem ~/hashed/corp.pem <"$WORLD/ca.pem" >/dev/null
	openssl rehash ~/hashed
	allow a.test b.test
	profile token 'secrets.TOKEN = { from_env = "REAL", hosts = ["a.test"] }'
	export REAL=dummy-0123456789-value
}

# within PROFILES COMMAND...
within() {
	world host snug -p "$1" . -- "${@:2}"
}

# lay_out ubuntu|fedora: makes the /etc and the OpenSSL directory of Ubuntu 22.04 or Fedora 44, with
# the company's authority in the system's store. Neither has a cert.pem. Sets SYSTEM_BUNDLE.
lay_out() {
	local etc hash

	LAYOUT=$TEST_DIR/$1
	etc=$LAYOUT/etc
	hash=$(openssl x509 -hash -noout -in ~/corp.pem).0
	mkdir -p "$etc/ssl" "$LAYOUT/openssl"
	cp -a /etc/{alternatives,group,ld.so.cache,passwd} "$WORLD"/{nsswitch,resolv}.conf "$etc"
	if [[ $1 == ubuntu ]]; then
		SYSTEM_BUNDLE=/etc/ssl/certs/ca-certificates.crt
		install -D ~/corp.pem "$etc/ssl/certs/$hash"
		ln -s /etc/ssl/certs "$LAYOUT/openssl/certs"
	else
		SYSTEM_BUNDLE=/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem
		install -D ~/corp.pem "$etc/pki/ca-trust/extracted/pem/directory-hash/$hash"
		mkdir -p "$etc/pki/tls/certs"
		ln -s "${SYSTEM_BUNDLE%/*}/directory-hash/$hash" "$etc/pki/tls/certs"
		ln -s /etc/pki/tls/certs "$etc/ssl/certs"
		ln -s /etc/pki/tls/certs "$LAYOUT/openssl/certs"
	fi
	cp ~/corp.pem "$LAYOUT$SYSTEM_BUNDLE"
}

# on_laid_out COMMAND...: runs it on the world's host, with those directories. If there is a
# $LAYOUT/share, that stands for /usr/share/ca-certificates.
on_laid_out() {
	# shellcheck disable=SC2016 # the inner shell expands them
	world host unshare --map-root-user --mount sh -ec '
		mount --rbind "$0/openssl" /usr/lib/ssl
		[ ! -d "$0/share" ] || mount --rbind "$0/share" /usr/share/ca-certificates
		mount --rbind "$0/etc" /etc
		exec unshare "$@"' "$LAYOUT" --map-user="$(id -u)" --map-group="$(id -g)" "$@"
}
