#!/usr/bin/env bats
# shellcheck disable=SC2016 # the shell inside expands these
load ../lib/common
load ../lib/ssh

setup() {
	common_setup
	start_agent
	make_key work
	make_key home
	ssh-keygen -q -t ed25519 -N '' -f "$TEST_DIR/server"
	SERVER=$(key_of "$TEST_DIR/server.pub")
	echo "github.com $SERVER" >~/.ssh/known_hosts
	profile work 'identity.ssh.key = "~/.ssh/work.pub"'
	cp ~/.ssh/*.pub .
	echo text >message
}

@test "of two keys only the pinned one is listed, and no private key is inside" {
	run snug -p work . -- ssh-add -L
	assert_output "$(key_of work.pub) identity.ssh"
	run snug -p work . -- grep -rls 'PRIVATE KEY' "$HOME" /snug
	assert_output ''
	run snug . -- ssh-add -L
	assert_status 2
}

@test "adding, removing and locking are refused" {
	ssh-keygen -q -t ed25519 -N '' -f new
	printf '#!/bin/sh\necho dummy\n' >askpass && chmod +x askpass
	for request in -D '-d work.pub' new -x; do
		run snug -p work . -- sh -c "SSH_ASKPASS=./askpass SSH_ASKPASS_REQUIRE=force ssh-add $request"
		assert_status 1
		assert_equal "$(ssh-add -L | cut -d ' ' -f 3)" $'work\nhome'
	done
	ssh-add -D
}

@test "only the pinned key signs, and only for git: never a plan" {
	snug -p work . -- ssh-keygen -q -Y sign -n git -f work.pub <message >signature
	ssh-keygen -Y check-novalidate -n git -s signature <message
	for request in '-n snug-plan -f work.pub' '-n file -f work.pub' '-n git -f home.pub'; do
		sh -c "ssh-keygen -q -Y sign $request" <message >/dev/null
		run snug -p work . -- sh -c "ssh-keygen -Y sign $request" <message
		assert_failure
		refute_contains SIGNATURE
	done
	ssh-add -T work.pub
	refute snug -p work . -- ssh-add -T work.pub
}

@test "identity.git gives the author, and commits that verify" {
	make_key signing rsa
	git config --global user.email host@example.test
	profile author 'identity.git = { name = "W", email = "w@example.test", signing_key = "~/.ssh/signing.pub" }'
	echo "w@example.test $(key_of ~/.ssh/signing.pub)" >~/signers
	git init -q
	for profiles in author author,work,@git; do
		snug -p "$profiles" . -- git commit -q -S --allow-empty -m signed
		run git -c gpg.ssh.allowedSignersFile="$HOME/signers" log -1 --format='%an %ae %G?'
		assert_output 'W w@example.test G'
	done
}

@test "git commit -S uses the pinned key, and verifies inside" {
	git config --global user.name W
	git config --global user.email w@example.test
	git init -q
	run snug -p work,@git . -- sh -c 'git commit -qm a --allow-empty; git commit -S -qm b --allow-empty; git log --format=%G?%GF'
	assert_output "G$(ssh-keygen -lf work.pub | cut -d ' ' -f 2)"$'\nN'
}

@test "known_hosts is cut to the host, hashed entries too" {
	cat >~/.ssh/known_hosts <<-END
		github.com $SERVER
		other.test $(key_of home.pub)
		github.com $(key_of home.pub)
	END
	ssh-keygen -H -f ~/.ssh/known_hosts &>/dev/null
	printf '%s\r\n' "@revoked * $(key_of home.pub)" "private.test,github.com $(key_of work.pub)" >>~/.ssh/known_hosts
	run snug -p work . -- cat ~/.ssh/known_hosts
	assert_output "github.com $SERVER"$'\n'"github.com $(key_of work.pub)"
}

@test "an RSA key is known, and revoked, under the name of its signatures too" {
	local key

	ssh-keygen -q -t rsa -b 2048 -N '' -f "$TEST_DIR/rsa"
	key=$(cut -d ' ' -f 2 "$TEST_DIR/rsa.pub")
	echo "github.com rsa-sha2-512 $key" >~/.ssh/known_hosts
	run snug -p work . -- cat ~/.ssh/known_hosts
	assert_output "github.com ssh-rsa $key"

	printf '%s\n' "github.com ssh-rsa $key" "@revoked * rsa-sha2-256 $key" >~/.ssh/known_hosts
	run snug -p work . -- cat ~/.ssh/known_hosts
	refute_contains "$key"
}

@test "a host with no known key is a warning at start" {
	rm ~/.ssh/known_hosts
	run snug -p work . -- true
	assert_success
	assert_contains 'no key of github.com is known'
}

@test "agent = none gives the config and known_hosts, and needs no agent" {
	profile none 'identity.ssh.agent = "none"'
	SSH_AUTH_SOCK='' run snug -p none . -- sh -c 'echo "[$SSH_AUTH_SOCK]"; cat ~/.ssh/known_hosts; ssh -G github.com'
	assert_success
	assert_contains '[]' "$SERVER" 'stricthostkeychecking true'
}

@test "a missing agent or key stops the run with the cure" {
	SSH_AUTH_SOCK='' run snug -p work . -- touch ran
	assert_status 125
	assert_contains 'eval $(ssh-agent)'
	SSH_AUTH_SOCK=$TEST_DIR/gone run snug -p work . -- touch ran
	assert_status 125
	assert_contains 'no ssh-agent answers'
	ssh-add -qd ~/.ssh/work
	run snug -p work . -- touch ran
	assert_status 125
	assert_contains "ssh-add $HOME/.ssh/work\`"
	profile work 'identity.ssh.key = "~/.ssh/home"'
	run snug -p work . -- touch ran
	assert_status 125
	assert_contains 'not a public key'
	profile work 'identity.ssh.key = "~/.ssh/absent.pub"'
	run snug -p work . -- touch ran
	assert_status 125
	assert_contains absent.pub
	[[ ! -e ran ]]
}

@test "a key file that the sandbox could swap is refused, and a dotfile link is not" {
	mkdir ~/dotfiles
	mv ~/.ssh/work.pub ~/dotfiles
	ln -s ../dotfiles/work.pub ~/.ssh/work.pub
	snug -p work . -- true
	ln -sf ~/dotfiles/work.pub hop
	ln -sf "$PROJECT/hop" ~/.ssh/work.pub
	run snug -p work . -- true
	assert_status 125
	assert_contains 'the sandbox can change it'
}

@test "mistakes in an identity are compile errors, and two pins show both" {
	profile home 'identity.ssh.key = "~/.ssh/home.pub"'
	run snugc -p work,home .
	assert_status 65
	assert_contains work.toml home.toml
	for line in 'identity.ssh.host = "a.test"' 'identity.ssh = { host = "*.a.test", key = "~/k" }' \
		'identity = { ssh.agent = "none", git.signing_key = "~/k" }'; do
		profile bad "$line"
		run snugc -p bad .
		assert_status 65
		assert_contains bad.toml hint:
	done
}

@test "a message past the limit drops that connection only, and others may come in pieces" {
	cat >client.py <<-'END'
		import os, socket

		def connect():
		    agent = socket.socket(socket.AF_UNIX)
		    agent.connect(os.environ["SSH_AUTH_SOCK"])
		    return agent

		slow, large, larger = connect(), connect(), connect()
		slow.send(b"\0\0")
		large.sendall((256 << 10).to_bytes(4, "big") + bytes(256 << 10))
		larger.send(((256 << 10) + 1).to_bytes(4, "big"))
		print(list(large.recv(5)), list(larger.recv(5)))
		slow.send(b"\0\1\x63" + b"\0\0\0\0" + b"\0\0\0\1\x0b")
		slow.shutdown(socket.SHUT_WR)
		print(list(slow.makefile("rb").read()[4:15:5]))
	END
	run snug -p work . -- python3 client.py
	assert_output $'[0, 0, 0, 1, 5] []\n[5, 5, 12]'
}

@test "the reports name the key, and another key is a widening" {
	run snugc --explain -p work .
	assert_contains github.com .ssh/work.pub
	snugc -p work -o work.json .
	assert_schema plan work.json
	profile work 'identity.ssh.key = "~/.ssh/home.pub"'
	snugc -p work -o home.json .
	run snugc diff work.json home.json
	assert_status 1
	assert_contains home.pub
}

@test "the example of two accounts keeps them apart" {
	mkdir -p "$XDG_CONFIG_HOME/snug/profiles.d" ~/bin
	cp "$ROOT/examples/two-accounts/accounts.toml" "$XDG_CONFIG_HOME/snug/profiles.d"
	make_key id_office
	make_key id_personal
	printf '#!/bin/sh\necho dummy-token-of-gh-0123456789\n' >~/bin/gh && chmod +x ~/bin/gh
	for account in office personal; do
		PATH=$HOME/bin:$PATH run snug -p "$account" . -- sh -c 'ssh-add -L | cut -d " " -f 1,2; git config user.email'
		assert_output "$(key_of ~/.ssh/id_$account.pub)"$'\n'"you@$account.example"
	done
	run snugc -p office,personal .
	assert_status 65
}
