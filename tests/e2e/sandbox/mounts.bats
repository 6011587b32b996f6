#!/usr/bin/env bats
# shellcheck disable=SC2016
load ../lib/common

kind_at() {
	snugc "${@:2}" | jq -r --arg at "$1" '[.mounts[] | select(.at == $at).kind] | join(" ")'
}

@test "ro can be read, and rw changed, at its own path or another" {
	mkdir "$HOME/data" && echo one >"$HOME/data/a"
	profile read 'ro = ["~/data", "~/data/a:/srv/a"]'
	profile write 'rw = ["~/data:/data"]'
	assert_equal "$(snug -p read -- cat /srv/a)" one
	snug -p write -- sh -c 'echo two >/data/a'
	refute snug -p read -- sh -c 'echo three >~/data/a'
	assert_equal "$(cat "$HOME/data/a")" two
}

@test "read-only reaches the mounts below a grant" {
	mkdir -p "$HOME/data/inner"
	profile read 'ro = ["~/data"]'
	profile write 'rw = ["~/data"]'
	run unshare -Urm sh -c 'mount -t tmpfs none ~/data/inner &&
		snug -p write -- touch ~/data/inner/a && echo written && snug -p read -- touch ~/data/inner/b'
	assert_contains written "Read-only file system"
}

@test "@target-ro and @parent-ro" {
	echo near >../neighbour
	snug -- touch a
	refute snug -p @target-ro -- touch b
	assert_equal "$(snug -p @parent-ro -- sh -c 'touch c; cat ../neighbour; touch ../d 2>/dev/null')" near
	[[ -e c && ! -e ../d ]]
	refute snug -- cat ../neighbour
}

@test "the deepest entry decides, and at one path the stronger kind" {
	mkdir -p d/open d/shut/seen && echo 1 >d/shut/a && echo 2 >d/shut/seen/b
	profile deep 'protect = ["{target}/d"]' 'rw = ["{target}/d/open"]' \
		'hide = ["{target}/d/shut"]' 'ro = ["{target}/d/shut/seen"]'
	run snug -p deep -- sh -c 'touch d/open/x d/x d/shut/x 2>/dev/null; find d -type f | sort'
	assert_output $'d/open/x\nd/shut/seen/b'
	for kind in tmpfs cache ro rw overlay; do
		profile "$kind" "$kind = ['{target}/d']"
		chosen+=${chosen:+,}$kind
		assert_equal "$(kind_at '{target}/d' -p "$chosen")" "$kind"
	done
	assert_equal "$(kind_at '{target}/d' -p "$chosen,deep")" ro
}

@test "hide empties a file or a directory, grants nothing, and may name what is absent" {
	mkdir keys "$HOME/other" && echo k >keys/a && echo e >.env
	profile cover 'hide = ["{target}/keys", "{target}/.env", "{target}/none"]' 'protect = ["~/other"]'
	assert_equal "$(snug -- cat keys/a .env | xargs)" "k e"
	assert_equal "$(snug -p cover -- sh -c 'ls -A keys; cat .env; ls -A . ~' | xargs)" ".: .env keys $HOME: src"
}

@test "what is hidden cannot be uncovered by renaming its parent" {
	mkdir -p a/b && echo word >a/b/key
	profile cover 'hide = ["{target}/a/b/key"]'
	snug -- sh -c 'mv a x && mv x a'
	refute snug -p cover -- mv a x
	refute snug -p cover -- mv a/b a/x
	snug -p cover -- touch a/b/new
}

@test "hide holds under the other name that a grant gives" {
	mkdir "$HOME/data" && echo word >"$HOME/data/key"
	profile data 'ro = ["~/data:/data"]'
	profile cover 'hide = ["~/data/key"]'
	assert_equal "$(snug -p data -- cat /data/key)" word
	assert_equal "$(snug -p data,cover -- cat /data/key)" ""
}

@test "tmpfs, symlink and files are made, and a generated file can be replaced" {
	profile made <<'EOF'
tmpfs = ["/scratch", "~/.cache"]
symlink = [{ at = "/work", target = "{target}" }]
files = [{ at = "~/.rc", text = "a {home}\n" }, { at = "/snug/bin/hi", text = "#!/bin/sh\necho hi" }]
EOF
	run snug -p made -- sh -ec 'touch /scratch/a ~/.cache/a; readlink /work; hi; cat ~/.rc
		echo b >~/new; mv ~/new ~/.rc; cat ~/.rc'
	assert_output "$PROJECT"$'\nhi\na {home}\nb'
	assert_equal "$(kind_at '{home}/.cache' -p made)" dir
}

@test "tmpfs_size bounds each tmpfs" {
	snug -- sh -c 'head -c 2M /dev/zero >/tmp/a'
	mkdir -p "$XDG_CONFIG_HOME/snug"
	echo 'tmpfs_size = "1MiB"' >"$XDG_CONFIG_HOME/snug/config.toml"
	run snug -- sh -c 'head -c 2M /dev/zero >/tmp/a'
	assert_contains "No space left"
}

@test "a single file goes in /snug/bin, first on PATH, and the rest of snug's places are its own" {
	printf '#!/bin/sh\necho mine\n' >"$HOME/tool" && chmod +x "$HOME/tool"
	profile tool 'ro = ["~/tool:/snug/bin/uname", "/sys/devices/system/cpu"]'
	assert_equal "$(snug -p tool -- uname)" mine
	for line in 'rw = ["~/tool:/snug/bin/a"]' 'ro = ["/proc"]' 'ro = ["/proc:/p"]' 'rw = ["/sys/kernel"]' \
		'tmpfs = ["/dev/x"]' 'ro = ["~/tool:/snug/plan.json"]'; do
		profile tool "$line"
		run snugc -p tool
		assert_status 65
		assert_contains "belongs to snug"
	done
}

@test "an absent path is an error, unless it is optional" {
	mkdir "$HOME/gone"
	profile must 'ro = ["~/gone"]'
	profile may 'ro = ["~/gone"]' 'optional = ["~/gone"]'
	snugc -p must,may -o must.json && snugc -p may -o may.json
	snugx must.json -- true
	rmdir "$HOME/gone"
	run snugx must.json -- echo ran
	assert_status 125
	assert_contains stale "$HOME/gone"
	assert_equal "$(snugx may.json -- echo ran 2>&1)" ran
	run snugc -p must
	assert_contains "must.toml:2:7: error" optional
}

@test "no mount point is created on the host" {
	mkdir -p a/b "$HOME/elsewhere/b"
	profile inner 'tmpfs = ["{target}/a/b"]'
	snugc -p inner -o "$HOME/plan.json"
	snugx "$HOME/plan.json" -- true
	rmdir a/b
	run snugx "$HOME/plan.json" -- true
	assert_status 125
	run snugc -p inner
	assert_contains "snug creates nothing there"
	rmdir a && ln -s "$HOME/elsewhere" a
	run snugx "$HOME/plan.json" -- true
	assert_status 125
	assert_equal "$(find . "$HOME/elsewhere" -mindepth 1 | paste -sd " ")" "./a $HOME/elsewhere/b"
}

@test "a grant that has become a link is not given" {
	mkdir "$HOME/.ssh" "$HOME/data" && echo word >"$HOME/.ssh/id"
	profile data 'ro = ["~/data"]'
	profile maybe 'ro = ["~/data"]' 'optional = ["~/data"]'
	snugc -p data -o data.json && snugc -p maybe -o maybe.json
	snugx data.json -- ls "$HOME/data"
	rmdir "$HOME/data" && ln -s .ssh "$HOME/data"
	run snugx data.json -- cat "$HOME/data/id"
	assert_status 125
	assert_contains "could have planted"
	run snugx maybe.json -- sh -c 'echo ran; cat ~/data/id'
	assert_contains ran "could have planted"
	refute_contains word
	run snugc -p data
	assert_status 65
	assert_contains "store of secrets"
}

@test "a target that has become a link is stale" {
	mkdir sub "$HOME/other"
	snugc -o plan.json sub
	rmdir sub && ln -s "$HOME/other" sub
	run snugx plan.json -- touch a
	assert_status 125
	run snug sub -- touch a
	assert_status 65
	assert_contains "$HOME/other is what you mean"
	ln -s other "$HOME/short"
	snug "$HOME/short" -- touch a
	[[ -e $HOME/other/a ]]
}

@test "a dotfile manager's links are resolved, and their neighbours stay out" {
	mkdir -p "$HOME/dotfiles/app" "$HOME/.config" && echo rc >"$HOME/dotfiles/rc"
	echo no >"$HOME/dotfiles/other" && echo conf >"$HOME/dotfiles/app/conf"
	ln -s dotfiles/rc "$HOME/.rc" && ln -s ../dotfiles/app "$HOME/.config/app" && ln -s none "$HOME/.dangles"
	profile dots 'ro = ["~/.rc", "~/.config/app", "~/.dangles", "/etc/localtime"]' \
		'optional = ["~/.dangles", "/etc/localtime"]'
	assert_equal "$(snug -p dots -- cat "$HOME/.rc" "$HOME/.config/app/conf" 2>&1 | xargs)" "rc conf"
	refute snug -p dots -- test -e "$HOME/dotfiles"
	profile wide 'ro = ["~/.config"]'
	assert_equal "$(snug -p dots,wide -- cat "$HOME/.config/app/conf")" conf
	refute snug -p dots,wide -- test -e "$HOME/dotfiles/other"
	run snugc --portable -p dots
	assert_status 65
	assert_contains "cannot go into a portable plan"
}

@test "a link in the target, in a writable grant or in a plain directory is not followed" {
	mkdir -p "$HOME/real" "$HOME/.cache/tool" "$HOME/plain"
	ln -s "$HOME/real" link && ln -s "$HOME/real" "$HOME/.cache/tool/link" && ln -s ../real "$HOME/plain/link"
	profile cached 'ro = ["~/.cache/tool/link"]'
	snug -p cached -- true
	for settings in 'ro = ["{target}/link:/x"]' 'ro = ["~/plain/link"]' \
		$'rw = ["~/.cache/tool"]\nro = ["~/.cache/tool/link:/x"]'; do
		profile linked "$settings"
		run snugc -p linked
		assert_status 65
		assert_contains "could have planted" "$HOME/real"
	done
}

@test "snug's state is hidden under a wider grant, and refused within" {
	echo word >"$HOME/note"
	profile all 'rw = ["{home}"]'
	run --separate-stderr snug -p all -- sh -c 'cat ~/note; find ~/.local/state/snug ~/.config/snug -type f
		mv ~/.local/state ~/moved 2>/dev/null || echo stays'
	assert_output $'word\nstays'
	assert_contains "steer later runs"
	profile key 'ro = ["~/.local/state/snug/signing_key:/key"]'
	run snug -p key -- true
	assert_contains "snug's own keys"
}

@test "snug's state is out of reach through a bind alias" {
	snugc >/dev/null && mkdir "$HOME/alias" && echo word >"$XDG_STATE_HOME/note"
	profile above 'ro = ["~/alias"]'
	profile within 'ro = ["~/alias/snug"]'
	run unshare -Urm sh -c 'mount --bind "$XDG_STATE_HOME" ~/alias &&
		snug -p above -- sh -c "cat ~/alias/note ~/alias/snug/*"; snug -p within -- true; echo "status $?"'
	assert_contains word "status 125"
	refute_contains seed ssh-ed25519
}

@test "hide and protect hold where a dotfile manager's link leads" {
	mkdir -p ~/dotfiles/tool
	echo private >~/dotfiles/tool/token
	echo mine >~/dotfiles/rc
	ln -s dotfiles/tool ~/.tool
	ln -s dotfiles/rc ~/.rc
	profile dots 'rw = ["~/dotfiles"]'
	profile kept 'hide = ["~/.tool"]' 'protect = ["~/.rc"]'
	snug -p dots . -- sh -c 'cat ~/dotfiles/tool/token && touch ~/dotfiles/rc'

	run snug -p dots,kept . -- sh -c 'ls ~/dotfiles/tool; cat ~/dotfiles/rc; touch ~/dotfiles/rc 2>/dev/null'
	assert_failure
	assert_output mine
}

@test "a link into what belongs to snug neither hides it nor grants it" {
	ln -s /dev/null ~/.history
	ln -s /proc ~/.processes
	profile quiet 'ro = ["{home}"]' 'hide = ["~/.history"]'
	snug -p quiet . -- sh -c 'test -c /dev/null && echo x >/dev/null'

	profile outer 'ro = ["~/.processes"]'
	run snugc -p outer
	assert_status 65
	assert_contains "belong to snug"
}

@test "an optional grant stays optional beside a tmpfs, and an optional cache beats one" {
	profile maybe 'ro = ["~/absent"]' 'cache = ["~/kept"]' 'optional = ["~/absent", "~/kept"]'
	profile empty 'tmpfs = ["~/absent", "~/kept"]' 'optional = ["~/kept"]'
	snug -p maybe,empty . -- touch ~/kept/file
	snug -p maybe,empty . -- test -e ~/kept/file
}

@test "what lies below a mount that is left out needs its own mount point" {
	profile outer 'tmpfs = ["{target}/build"]' 'optional = ["{target}/build"]'
	profile inner 'cache = ["{target}/build/objects"]'
	run snugc -p outer,inner
	assert_status 65
	assert_contains "inner.toml:2" "make $PROJECT/build/objects yourself"

	mkdir build
	snug -p outer,inner . -- touch build/objects/file
}

@test "a generated file that a granted home has no place for is warned of" {
	profile me 'ro = ["{home}"]' 'identity.git = { name = "Me", email = "me@example.test" }'
	run snug -p me . -- true
	assert_contains "make an empty $HOME/.gitconfig"

	touch ~/.gitconfig
	run snug -p me . -- git config user.name
	assert_output Me
}

@test "a store is reached through a link that climbs to the root" {
	mkdir -p "$TEST_DIR/disk" ~/.local
	ln -s "$(realpath --relative-to ~/.local /)$TEST_DIR/disk" ~/.local/share
	profile kept 'cache = ["~/kept"]'
	snug -p kept,@target-review -- touch ~/kept/cached staged
	assert_equal "$(find "$TEST_DIR/disk" -name cached -o -name staged -type f | wc -l)" 2
}

@test "a generated file that covers one of the host can be protected too" {
	echo host >a
	profile mine 'files = [{ at = "{target}/a", text = "mine" }]' 'protect = ["{target}/a"]'
	run snug -p mine -- cat a
	assert_output mine
	run snug -p mine -- sh -c 'echo changed >a'
	assert_contains Read-only
}
