#!/usr/bin/env bats
# pip and uv install from the user's index, under the user's safety settings.
load ../e2e/lib/common
load ../e2e/lib/world
load managers

# wheel VERSION: prints the link to it.
wheel() {
	local name=tiny-$1-py3-none-any.whl info=tiny-$1.dist-info

	put tiny.py "def main(): print('$1')"
	put "$info/METADATA" 'Metadata-Version: 2.1' 'Name: tiny' "Version: $1"
	put "$info/WHEEL" 'Wheel-Version: 1.0' 'Root-Is-Purelib: true' 'Tag: py3-none-any'
	put "$info/entry_points.txt" '[console_scripts]' 'tiny = tiny:main'
	put "$info/RECORD" tiny.py,,
	python3 -m zipfile -c "$WORLD/www/$name" tiny.py "$info"
	echo "<a href=\"/$name\">$name</a>"
}

publish() {
	cd "$BATS_FILE_TMPDIR" || return
	put "$WORLD/www/simple/tiny/index.html" '<!DOCTYPE html>' "$(wheel 1.0)" "$(wheel 1.1)" "$(wheel 2.0rc1)"
}

@test "pip: the index and pre-releases, but not the login" {
	need pip
	put ~/.config/pip/pip.conf '[global]' "index-url = http://me:$TOKEN@a.test/simple/" \
		'trusted-host = a.test' 'disable-pip-version-check = true' '[install]' 'pre = yes'
	like_the_host @python 'pip install --target lib tiny >&2; PYTHONPATH=lib lib/bin/tiny' 2.0rc1 \
		'goes in without the login'
	grep -q "$(printf %s "me:$TOKEN" | base64)" "$WORLD/internet.log"
}

@test "pip: a variable that demands a virtual environment still refuses" {
	need pip
	export PIP_INDEX_URL=http://a.test/simple/ PIP_TRUSTED_HOST=a.test
	like_the_host @python 'pip download -q tiny; ls *.whl' tiny-1.1-py3-none-any.whl
	export PIP_REQUIRE_VIRTUALENV=true
	like_the_host @python 'pip install tiny || echo $?' 3
}

@test "uv: the index and the way of resolving" {
	need uv
	put ~/.config/uv/uv.toml 'resolution = "lowest"' '[[index]]' 'url = "http://a.test/simple/"' 'default = true'
	like_the_host @python 'uv venv -p python3; uv pip install tiny; .venv/bin/tiny' 1.0
}

@test "uvx runs a tool that the host has installed, and one that it has not" {
	need uvx
	export UV_DEFAULT_INDEX=http://a.test/simple/
	world host uv tool install tiny==1.0
	like_the_host @python 'uvx tiny; uvx tiny@1.1' $'1.0\n1.1'
}
