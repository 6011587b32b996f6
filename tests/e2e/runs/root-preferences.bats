#!/usr/bin/env bats
# /etc/snug/config.toml, in a copy of /etc that only this file's processes see.
load ../lib/common
load ../lib/records

setup_file() {
	cp -a /etc "$BATS_FILE_TMPDIR/etc"
	mount --bind "$BATS_FILE_TMPDIR/etc" /etc
	mkdir -p /etc/snug/profiles.d
}

teardown_file() {
	umount -l /etc
}

@test "the machine's preferences hold, key by key, beneath the user's" {
	printf '%s\n' '[profile.firm]' 'environ.set.FIRM = "yes"' >/etc/snug/profiles.d/firm.toml
	printf '%s\n' 'defaults = ["@sys", "@target-ro", "firm"]' 'tmpfs_size = "2MiB"' 'record_days = 0' \
		>/etc/snug/config.toml
	assert_equal "$(snug -- printenv FIRM)" yes
	assert_equal "$(ls "$(records)")" ''
	run snugc doctor
	refute_contains firm

	preferences 'tmpfs_size = "3MiB"' 'record_days = 5'
	snugc config --json | assert_schema config
	assert_equal "$(snugc config --json | jq -c '[.defaults[2], .tmpfs_size, .record_days]')" '["firm",3145728,5]'
	snug -- true
	assert_equal "$(told '.command[0]')" true
}

@test "a mistake in the machine's preferences is shown at its place" {
	echo 'defaults = ["@sys", "absent"]' >/etc/snug/config.toml
	run snug -- true
	assert_status 65
	assert_contains /etc/snug/config.toml:1: absent
}
