# For the tests of git under review. With a git that has reftable, every repository uses it.

setup() {
	local prefix

	common_setup
	need git jq
	prefix=$(dirname "$(dirname "$(realpath "$(command -v git)")")")
	printf '[user]\nname = T\nemail = t@example.test\n' >"$HOME/.gitconfig"
	export GIT_DEFAULT_REF_FORMAT=reftable GIT_AUTHOR_DATE='2020-01-01 00:00 +0000'
	profile this-git 'include = ["@git", "@target-review"]' "ro = [\"$prefix/bin\", \"$prefix/lib\"," \
		"\"$prefix/libexec\", \"$prefix/share\"]" 'settings.omit = ["git:GIT_*"]'
	GIT_PREFIX_INSIDE="PATH=$prefix/bin:\$PATH; export GIT_DEFAULT_REF_FORMAT=reftable"
}

# make_repository [OPTION]...: one commit on main, with the files a and b.
make_repository() {
	git init -q -b main "$@"
	seq 20 >a
	echo b >b
	git add -A
	git commit -qm first
}

# inside SCRIPT [OPTION]...
inside() {
	snug -p this-git "${@:2}" . -- sh -ec "$GIT_PREFIX_INSIDE; $1"
}

subjects() {
	git log --format=%s "$@" | xargs
}

listed() {
	snugc changes --json "$@" | jq -r '.changes[] | .path + if .held then "!" else "" end' | xargs
}

# All that git says about a repository and its files.
git_picture() {
	git for-each-ref
	git rev-parse --symbolic-full-name HEAD
	git rev-parse HEAD
	git ls-files -s
	git stash list --format='%H %gs'
	git status --porcelain
	git diff
}

assert_sound() {
	git fsck --strict --no-dangling
	assert_equal "$(find "$(git rev-parse --git-common-dir)" -name '*.lock' -o -name '*.snug')" ''
}

# What the sandbox sees is what the host has after an apply with these paths.
assert_applies_whole() {
	local seen

	seen=$(inside "$(declare -f git_picture); git_picture")
	snugc changes apply "$@"
	assert_equal "$(git_picture)" "$seen"
	assert_sound
}
