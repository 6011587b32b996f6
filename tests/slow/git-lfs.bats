#!/usr/bin/env bats
load ../e2e/lib/common

@test "a large file is added as an LFS pointer, as on the host" {
	need git-lfs
	git init -q
	git lfs install
	git lfs track '*.bin'
	seq 9999 | tee host.bin >inside.bin
	git add host.bin

	run snug -p @git . -- git add inside.bin
	assert_success
	assert_output ''
	run git show :inside.bin
	assert_output "$(git show :host.bin)"
	assert_contains 'oid sha256:'
}
