#!/usr/bin/env bats
# `keep` and @keep-caches.
# shellcheck disable=SC2016,SC2088
load ../lib/common
load ../lib/changes

setup() {
	common_setup
	mkdir -p ~/.cache/ccache/sub
	echo host | tee ~/.cache/ccache/{changed,removed,sub/file} >/dev/null
}

# Runs a script in the kept copy of ccache's directory. Further arguments are snug's.
kept() {
	snug -p @c,@keep-caches "${@:2}" -- sh -ec "cd ~/.cache/ccache; $1"
}

@test "changes last for one project, over the host's content, which stays" {
	local before

	before=$(tree_of ~/.cache)
	kept 'echo mine | tee changed added; rm removed'
	assert_equal "$(tree_of ~/.cache)" "$before"
	echo later >~/.cache/ccache/later
	run kept 'grep -r . | sort'
	assert_output $'added:mine\nchanged:mine\nlater:later\nsub/file:host'

	mkdir ../other
	run kept 'cat changed; test ! -e added' ../other
	assert_success
	assert_output host
	run snug -p @c . -- cat ~/.cache/ccache/changed
	assert_output host
}

@test "a second build hits ccache" {
	local build='ccache -z >/dev/null; ccache cc -c a.c; ccache --print-stats | grep ^direct_cache_hit'

	need ccache cc
	rm -r ~/.cache
	echo 'int main(void) { return 0; }' >a.c
	touch -d '1 hour ago' a.c
	for hits in 0 1; do
		run snug -p @c . -- sh -ec "$build"
		assert_output $'direct_cache_hit\t0'
		run snug -p @c,@keep-caches . -- sh -ec "$build"
		assert_output $'direct_cache_hit\t'$hits
	done
	[[ ! -e ~/.cache && ! -e ~/.ccache ]]
}

# The registry runs on the sandbox's own loopback. Prints the requests that it got.
npm_install() {
	rm -rf node_modules
	snug "$@" . -- bash -ec '
		python3 -m http.server -b 127.0.0.1 -d registry 4873 >/dev/null 2>requests &
		until (: </dev/tcp/127.0.0.1/4873) 2>/dev/null; do sleep 0.02; done
		npm install --silent --registry http://127.0.0.1:4873 --no-audit --no-update-notifier
		node -e "require(\"dep\")"'
	grep -o 'GET [^ ]*' requests || true
}

@test "a second npm install downloads nothing" {
	need npm python3 openssl
	mkdir package registry
	echo '{"name": "dep", "version": "1.0.0"}' >package/package.json
	echo 'console.log("loaded")' >package/index.js
	tar -czf registry/dep.tgz package
	jq --arg sum "sha512-$(openssl sha512 -binary registry/dep.tgz | base64 -w0)" \
		'{name, versions: {"1.0.0": (.dist = {tarball: "http://127.0.0.1:4873/dep.tgz", integrity: $sum})}}' \
		package/package.json >registry/dep
	echo '{"dependencies": {"dep": "1.0.0"}}' >package.json

	run npm_install -p @node,@keep-caches
	assert_contains loaded 'GET /dep.tgz'
	run npm_install -p @node,@keep-caches
	assert_output loaded
	run npm_install -p @node
	assert_contains loaded 'GET /dep.tgz'
	[[ ! -e ~/.npm ]]
}

@test "a second run at the same time gets a throw-away copy, and says so" {
	background kept 'echo first >added; cd "$SNUG_TARGET"; touch started; until [ -e stop ]; do sleep 0.02; done'
	local first=$!
	wait_until test -e started
	run kept 'cat changed; test ! -e added; echo second >added'
	assert_success
	assert_contains host 'another run has this project'
	touch stop
	wait "$first"
	run kept 'cat added'
	assert_output first
}

@test "of two runs that start together, one gets all the caches" {
	local meet='cd "$SNUG_TARGET"; touch "$0"; until [ -e 1 -a -e 2 ]; do sleep 0.02; done' started=() i

	for i in 1 2; do
		background snug -p @host-ro,@keep-caches . -- sh -c "$meet" $i 2>>../said
		started+=($!)
	done
	wait "${started[@]}"
	assert_equal "$(grep -c 'another run has' ../said)" 1
}

@test "the cache outlasts SIGKILL" {
	background snug -p @c,@keep-caches . -- sh -c 'echo mine >~/.cache/ccache/added; touch started; sleep 99'
	local killed=$!
	wait_until test -e started
	kill -KILL "$killed"
	wait_until kept 'test -e added'
}

@test "installed programs are still thrown away, and an unselected toolchain has nothing" {
	mkdir -p ~/.local/share/pnpm/store ~/.rustup
	snug -p @node,@rust,@keep-caches . -- touch ~/.local/share/pnpm/{,store/}file ~/.rustup/file
	run snug -p @node,@rust,@keep-caches . -- find ~ -name file
	assert_output ~/.local/share/pnpm/store/file
	run snugc -p @keep-caches
	refute_contains layers
}

@test "a cache that is a link to another disk lasts" {
	mv ~/.cache ~/disk && ln -s disk ~/.cache
	kept 'echo mine | tee added ../sccache/added'
	run kept 'cat added changed ../sccache/added'
	assert_output $'mine\nhost\nmine'
	[[ ! -e ~/disk/ccache/added && ! -e ~/disk/sccache ]]
}

@test "a new project at an old path starts from the host's cache" {
	kept 'touch added'
	mv "$PROJECT" ../old && mkdir "$PROJECT" && cd "$PROJECT"
	run kept 'test ! -e added'
	assert_success
	assert_contains 'an earlier project'
}

@test "links and modes that a run leaves neither stop the next, nor reach the host" {
	mkdir ~/victim && echo safe >~/victim/file
	kept 'rm -r sub; ln -s ~/victim sub; ln -s ~/victim/file ccache.conf; touch added; chmod 0 .'
	echo secret >~/.cache/ccache/ccache.conf
	profile more 'hide = ["~/.cache/ccache/sub/file"]'
	run kept 'ls added; cat ccache.conf sub/file' -p more
	assert_output added
	snugc gc --drop-caches .
	assert_equal "$(<~/victim/file)" safe
}

@test "with nesting, a cache in which a file is hidden is not kept" {
	local hidden

	kept 'touch added' -p @nesting
	kept 'test -e added' -p @nesting
	for hidden in changed 'chan*'; do
		profile quiet "hide = [\"~/.cache/ccache/$hidden\"]"
		kept 'test -e added' -p quiet
		run kept 'test ! -e added' -p quiet,@nesting,@target-scratch
		assert_success
		assert_contains 'ccache is not kept'
	done
}

@test "a data directory that cannot hold a layer gives a throw-away copy" {
	mkdir "$TEST_DIR"/{lower,upper,work,data}
	XDG_DATA_HOME=$TEST_DIR/data run unshare -cm --keep-caps sh -ec '
		cd "$TEST_DIR"
		mount -t overlay -o lowerdir=lower,upperdir=upper,workdir=work,userxattr none data
		snug -p @c,@keep-caches "$PROJECT" -- cat ~/.cache/ccache/changed'
	assert_success
	assert_contains host 'no cache is kept'
}

@test "a portable plan keeps a cache for each target" {
	mkdir ../other
	snugc --portable -p @c,@keep-caches -o ../plan.json
	snugx ../plan.json -- touch ~/.cache/ccache/added
	kept 'test -e added'
	snugx -C ../other ../plan.json -- test ! -e ~/.cache/ccache/added
}

@test "your own overlays can be kept, up to a limit, but not the project" {
	profile many "overlay = [$(printf '"~/d%s",' {1..128})]" "keep = [$(printf '"~/d%s",' {1..128})]"
	mkdir ~/d{1..128}
	snug -p many . -- touch ~/d{1..128}/file
	snug -p many . -- cat ~/d{1..128}/file
	run snugc -p many,@c,@keep-caches
	assert_contains 'limit of 128'

	profile mine 'keep = ["{target}"]'
	run snugc -p mine,@target-scratch
	assert_status 65
	assert_contains @target-review
	profile mine 'keep = ["~/d1"]'
	run snugc -p mine -o ../plan.json
	assert_contains 'no selected profile has an overlay there'
}

@test "the reports say that the caches last, and can be poisoned" {
	run bash -c "snugc --explain -p @c,@keep-caches | tr -s ' \n' ' '"
	assert_contains 'a copy that lasts for this project' poison
	run snugc why -p @c,@keep-caches --write ~/.cache/ccache
	assert_contains 'a copy that lasts'
	snugc -p @c -o ../before.json
	snugc -p @c,@keep-caches -o ../after.json
	run snugc diff ../before.json ../after.json
	assert_status 1
	assert_contains 'lasts from run to run'
}

@test "what lies beside a hidden or protected file lasts" {
	local key

	for key in hide protect; do
		profile quiet "$key = [\"~/.cache/ccache/sub/file\"]"
		kept "touch sub/$key" -p quiet
		kept "test -e sub/$key" -p quiet
	done
	profile quiet 'protect = ["~/.cache/ccache/sub"]'
	kept true -p quiet
	kept 'test -e sub/hide'
	profile quiet 'hide = ["~/.cache/ccache/sub/file"]'
	snugc --portable -p @c,@keep-caches,quiet -o ../plan.json
	snugx ../plan.json -- test -e ~/.cache/ccache/sub/hide
}

@test "what earlier runs wrote outlasts a run that hides, protects or covers it" {
	local line

	mkdir ~/other
	kept 'mkdir -p own/deep; echo mine | tee changed added sub/added own/deep/file'
	for line in 'hide = ["@/changed", "@/added", "@/sub", "@/own/deep"]' 'protect = ["@/changed", "@/added"]' \
		'ro = ["~/other:@/sub"]' 'tmpfs = ["@/sub"]'; do
		profile quiet "${line//@/\~/.cache/ccache}"
		run kept 'grep -r mine . || true' -p quiet
		assert_success
		[[ $line != hide* ]] || assert_output ''
		run kept 'cat changed added sub/added own/deep/file | xargs'
		assert_output 'mine mine mine mine'
	done
}

@test "what earlier runs wrote cannot be moved from under a hide" {
	kept 'mkdir -p own/deep; echo mine >own/deep/file; mv own/deep own/up; mv own/up own/deep'
	profile quiet 'hide = ["~/.cache/ccache/own/deep/file"]'
	kept 'mv own/deep own/up || true; mv own top || true' -p quiet
	run kept 'grep -r mine . || true' -p quiet
	assert_output ''
	run kept 'test ! -e own' -p quiet,@nesting,@target-scratch
	assert_success
	assert_contains 'ccache is not kept'
	kept 'grep -q mine own/deep/file'
}

@test "a file that a run put in the place of a directory does not stop a mount there" {
	mkdir ~/other && touch ~/other/granted
	kept 'rm -r sub; touch sub'
	profile more 'ro = ["~/other:~/.cache/ccache/sub"]'
	kept 'test -e sub/granted' -p more
}
