# shellcheck shell=bash
# Current clients in a sandbox that has @podman-build, and the place where they are installed.
# shellcheck disable=SC2016

setup_file() { make_root_archive; }
teardown() { engine_teardown; }

setup() {
	engine_setup
	need openssl python3 curl
	INSTALLED=$(dirname "$(dirname "$(command -v docker)")")
	[[ -d $INSTALLED/node_modules/testcontainers ]] || skip "needs tests/clients/run"
	profile clients "ro = [\"$INSTALLED\"]"
	# shellcheck disable=SC2034
	ENGINE=(-p '@podman-build,clients')
	mkdir www && echo page >www/index.html
	prepare_registry
}

prepare_registry() {
	cp "$ROOT/tests/e2e/lib/registry.py" .
	openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost \
		-keyout registry.pem -out registry.pem 2>/dev/null
	mkdir -p "$HOME/.config/containers"
	printf '[[registry]]\nlocation = "localhost:5000"\ninsecure = true\n' >"$HOME/.config/containers/registries.conf"
}

# Runs a script with those clients, the image box, and a registry at localhost:5000.
with_clients() {
	inside "PATH=$INSTALLED/bin:\$PATH"'
		mkdir -p ~/.docker/cli-plugins
		ln -s "$(command -v docker-compose)" ~/.docker/cli-plugins
		python3 registry.py box.tar /tmp 5000 registry.pem &>/dev/null &
		docker import box.tar box >/dev/null
		until curl -sk https://localhost:5000/v2/ >/dev/null; do sleep 0.02; done
		'"$1"
}
