# shellcheck shell=bash

records() {
	echo "$XDG_STATE_HOME/snug/runs"
}

# told FILTER [RUN]: what jq makes of `snugc inspect --json`, on one line.
told() {
	snugc inspect --json "${@:2}" | jq -cr "$1"
}

# Both of inspect's schemas hold for that run, or for the latest.
assert_record_is_valid() {
	local lines=$TEST_DIR/lines

	snugc inspect --json "$@" | assert_schema inspect
	rm -rf "$lines" && mkdir "$lines"
	snugc inspect --json --follow "$@" | split -l 1 - "$lines/"
	assert_schema record "$lines"/*
}

preferences() {
	mkdir -p "$XDG_CONFIG_HOME/snug"
	printf '%s\n' "$@" >"$XDG_CONFIG_HOME/snug/config.toml"
}

# Has the next run do what the first run of a day does.
new_day() {
	rm -f "$XDG_STATE_HOME"/snug/live/.[0-9]*
}

# seek_records ID prints a script for sh. It prints "sees" if it is shown ~/.local/state/marker, and
# a line for each way that it has to that run's record or socket.
seek_records() {
	cat <<-END
		for state in '$XDG_STATE_HOME' /mnt/state; do
			cat "\$state/marker"
			ls "\$state/snug/runs" "\$state/snug/live"
			cat "\$state/snug/runs/$1"
			echo forged >>"\$state/snug/runs/$1"
			mv "\$state/snug" "\$state/moved" && cat "\$state/moved/runs/$1"
		done 2>/dev/null
		ls -l /proc/[0-9]*/fd/ 2>/dev/null | grep snug/runs
		cat /proc/[0-9]*/root'$XDG_STATE_HOME/snug/runs/$1' 2>/dev/null
		true
	END
}
