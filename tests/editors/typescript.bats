#!/usr/bin/env bats
# The real typescript-language-server and Neovim, from tests/editors/run.
load ../e2e/lib/common

setup() {
	common_setup
	need node typescript-language-server
	MODULES=$(realpath "$(dirname "$(command -v typescript-language-server)")/..")
	profile server "ro = [\"$MODULES\"]" 'environ.sanitise.PATH = true'
	echo 'defaults = ["@sys", "@home", "@target-rw", "server"]' >"$XDG_CONFIG_HOME/snug/config.toml"
}

# The tests have a pid namespace of their own, where a small id could also be one inside.
edit() {
	EDITOR_PID=54321 python3 "$ROOT/tests/editors/client.py" "$@"
}

@test "without --lsp the server takes the editor for dead, and with it the server stays" {
	run edit snug -- typescript-language-server --stdio
	assert_output $'initialized\nthe server has left'

	run edit snug --lsp -- typescript-language-server --stdio
	assert_contains 'const answer: 42' 'status 0'
}

@test "the manual's set-up for Neovim gets diagnostics from a server in the sandbox" {
	need nvim
	mkdir -p "$XDG_CONFIG_HOME/nvim" src
	sed -n '/^```lua/,/^```/{/^```/!p}' "$ROOT/docs/editors.md" >"$XDG_CONFIG_HOME/nvim/init.lua"
	echo '{}' >package.json
	echo 'export const secret = 1;' >"$HOME/src/outside.ts"
	echo 'export const shared = 1;' >inside.ts
	printf '%s\n' 'import { shared } from "../inside";' 'import { secret } from "../../outside";' \
		'console.log(shared, secret);' >src/a.ts
	cat >"$TEST_DIR/check.lua" <<-'END'
		vim.wait(60000, function() return #vim.diagnostic.get(0) > 0 end)
		vim.wait(5000, function() return #vim.lsp.get_clients() == 0 end)
		print("clients: " .. #vim.lsp.get_clients())
		for _, found in ipairs(vim.diagnostic.get(0)) do print(found.message) end
		vim.cmd.quitall()
	END
	cd "$HOME"
	run nvim --headless "$PROJECT/src/a.ts" -c "luafile $TEST_DIR/check.lua" </dev/null
	assert_contains 'clients: 1' "Cannot find module '../../outside'"
	refute_contains "'../inside'"
}
