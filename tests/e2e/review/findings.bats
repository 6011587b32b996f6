#!/usr/bin/env bats
# What @guard sees, and how its findings are kept until `snugc guard --accept`.
load ../lib/common

setup() {
	common_setup
	need git
	git config --global user.name n
	git config --global user.email e
}

guarded() {
	snug -p @guard,@git . -- sh -ec "$1"
}

# Each waiting finding, as "CHANGE PATH".
found() {
	snugc guard --json | jq -r '.target as $t | .findings[] | "\(.change) \(.path | ltrimstr($t + "/"))"'
}

@test "a finding waits, and each launch repeats it, until it is accepted" {
	guarded 'touch plain'
	snugc guard
	guarded 'touch .envrc' 2>/dev/null
	run snugc guard
	assert_status 1
	assert_contains '.envrc was created'
	snugc guard --json | assert_schema guard

	run snug . -- rm .envrc
	assert_success
	assert_contains '.envrc was created during an earlier run' 'snugc guard --accept'
	refute snugc guard

	run snugc guard --accept
	assert_success
	assert_contains '.envrc was created'
	snugc guard
	run snug . -- true
	assert_output ''
}

@test "a sandbox that is given the store cannot erase a finding" {
	profile share 'rw = ["~/.local/share"]'
	guarded 'touch .envrc' 2>/dev/null
	touch ~/.local/share/other
	run snug -p share . -- find ~/.local/share -type f -delete
	refute test -e ~/.local/share/other
	assert_equal "$(found)" 'created .envrc'
}

@test "findings reach --status-fd, those of earlier runs too" {
	snugc -p @guard -o "$TEST_DIR/plan.json" .
	snugx --status-fd 7 "$TEST_DIR/plan.json" -- touch .envrc 7>"$TEST_DIR/status"
	snugx --status-fd 7 "$TEST_DIR/plan.json" -- true 7>>"$TEST_DIR/status"
	assert_equal "$(jq -r 'select(.event == "guard") | .this_run, .findings[].path' "$TEST_DIR/status" | xargs)" \
		"true $PROJECT/.envrc false $PROJECT/.envrc"
	grep -m1 '"guard"' "$TEST_DIR/status" | assert_schema status
}

@test "a change is found during the run, and after its helper was killed" {
	background snug -p @guard . -- sh -c 'touch .envrc; until [ -e go ]; do sleep .05; done
		touch .mcp.json'
	local pid=$!
	wait_until test -e .envrc
	kill -KILL "$(pgrep -P $pid -x watch)"
	assert_equal "$(found)" 'created .envrc'
	snugc guard --accept
	touch go
	wait $pid
	assert_equal "$(found)" 'created .mcp.json'
}

@test "a repository inside .git, one moved into place and a new gitlink are seen" {
	git init -q . && git commit -q --allow-empty -m first
	mkdir -p sub/older && touch sub/older/config
	guarded 'git init -q .git/objects/x; mv sub/older sub/.git
		git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),linked'
	run found
	assert_contains '.git/objects/x/.git/config' 'sub/.git/config' 'gitlink .git/index'
}

@test "a write through a mapping is seen, and a touch is not" {
	need python3
	echo aaaa | tee lefthook.yml .exrc
	snug -p @guard . -- python3 -c 'import mmap, os
f = open("lefthook.yml", "r+b"); mmap.mmap(f.fileno(), 0)[:4] = b"bbbb"; os.utime(".exrc")'
	assert_equal "$(found)" 'changed lefthook.yml'
}

@test "every step of a chain of links is watched" {
	mkdir .husky one two && echo same | tee one/run two/run
	ln -s one current && ln -s current/run middle && ln -s ../middle .husky/hook
	guarded 'ln -sfn two current'
	run found
	assert_contains 'changed current'
}

@test "what Claude Code and Codex load is watched at any depth, with its imports" {
	local loaded=(AGENTS.md CLAUDE.local.md .agents/skills/a/SKILL.md .claude/rules/a.md
		.codex/hooks.json .codex/rules/a.rules notes/imported.md web/AGENTS.override.md
		web/CLAUDE.md web/.claude/skills/a/SKILL.md web/.codex/config.toml web/.mcp.json)

	echo 'See @notes/imported.md' >CLAUDE.md
	snug -p @guard . -- sh -c 'for p; do install -D /dev/null "$p"; done' - "${loaded[@]}" notes/other.md
	assert_equal "$(found | cut -d' ' -f2 | sort)" "$(printf '%s\n' "${loaded[@]}" | sort)"
}

@test "--explain calls it a guard rail, and leaves git hooks among the risks" {
	git init -q .
	run sh -c 'snugc --explain -p @guard . | tr -s " \n" " "'
	assert_contains 'a guard rail' 'outside the sandbox: git hooks'
}

@test "what was undone and accepted during a run is found again when the run repeats it" {
	git init -q . && git commit -q --allow-empty -m first
	background guarded 'for turn in 1 2; do
		echo same | tee .envrc .mcp.json
		git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),linked
		touch done$turn; until [ -e go ]; do sleep .05; done
	done'
	local pid=$!
	wait_until test -e done1
	refute snugc guard
	rm .envrc && git update-index --force-remove linked
	snugc guard --accept
	snugc guard
	rm .mcp.json
	touch go
	wait $pid
	assert_equal "$(found | xargs)" 'created .envrc gitlink .git/index created .mcp.json'
}

@test "an index is read through a link, and a sparse one is not read" {
	git init -q . && git commit -q --allow-empty -m first && git read-tree HEAD
	mv .git/index elsewhere && ln -s ../elsewhere .git/index
	guarded 'cp elsewhere .git/sharedindex.whole; cp elsewhere .git/sharedindex.sparse
		truncate -s 500M .git/sharedindex.sparse
		GIT_INDEX_FILE=elsewhere git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),linked'
	assert_equal "$(found | xargs)" 'gitlink .git/index appeared .git/sharedindex.sparse'
}

@test "a directory that cannot be listed is a finding after every run" {
	mkdir -p blind/below shut/.claude
	guarded 'chmod 111 blind; chmod 0 shut'
	assert_equal "$(found | xargs)" 'closed blind closed shut'
	snugc guard --accept
	guarded 'touch blind/below/CLAUDE.md'
	chmod 755 blind shut
	assert_equal "$(found | xargs)" 'closed blind closed shut'
}

@test "only git's own sample hooks go unreported" {
	git init -q . && mkdir -p .claude/hooks && rm -r .git/hooks
	guarded 'mkdir .git/hooks; touch .git/hooks/a.sample .claude/hooks/a.sample'
	assert_equal "$(found)" 'created .claude/hooks/a.sample'
}

@test "names cannot carry escapes, forge a line, or push a finding out of sight" {
	local name=$'a\e]0;x\a\nsnug: forged\xc2\x9b\xff' long

	long=$(printf '%0250d/' {1..15})
	run snug -p @guard . -- sh -ec 'mkdir -p .claude "$0" "$1"; touch "$0/CLAUDE.md" .envrc
		touch "$1/$(printf %0200d 0)"; mv "${1%%/*}" .agents; cd .claude; seq 200 | xargs touch' "$name" "$long"
	assert_contains '.envrc was created' '190 more paths' 'a\x1b]0;x\x07\x0asnug: forged' \
		'000 was written, moved or linked into place during the run; check it before the host uses it'
	((${#output} < 3000))
	run sh -c 'snug . -- true; snugc guard; snugc guard --json'
	refute_contains $'\e' $'\a' $'\nsnug: forged' $'\x9b'
	assert_equal "$(snugc guard --json | jq '.findings | length')" 203
}

@test "review holds back every step of a chain of links, and a repository inside .git" {
	git init -q . && git commit -q --allow-empty -m first
	mkdir one two && echo fine | tee one/run two/run
	ln -s one current && ln -s current/run middle && ln -s ../../middle .git/hooks/pre-commit
	snug -p @target-review,@git . -- sh -ec 'ln -sfn two current; ln -sf two/run middle
		echo changed | tee one/run plain; git init -q .git/objects/x'
	run snugc changes apply
	assert_equal "$(cat plain one/run | xargs)" 'changed fine'
	assert_equal "$(readlink current middle | xargs)" 'one current/run'
	refute test -e .git/objects/x/.git/config
}
