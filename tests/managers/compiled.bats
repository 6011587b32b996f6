#!/usr/bin/env bats
# cargo, Go, Maven and Gradle fetch from the user's registry.
load ../e2e/lib/common
load ../e2e/lib/world
load managers

publish_crate() {
	local crate=$WORLD/www/crates/tiny/1.0.0/download

	put tiny-1.0.0/Cargo.toml '[package]' 'name = "tiny"' 'version = "1.0.0"'
	put tiny-1.0.0/src/lib.rs 'pub fn one() -> u8 { 1 }'
	put "$crate" ''
	tar -czf "$crate" tiny-1.0.0
	put "$WORLD/www/index/config.json" '{"dl": "http://a.test/crates"}'
	put "$WORLD/www/index/ti/ny/tiny" "$(sha256sum "$crate" |
		jq -Rc '{name: "tiny", vers: "1.0.0", deps: [], features: {}, cksum: .[:64]}')"
}

publish_module() {
	local versions=$WORLD/www/go/corp.test/tiny/@v

	put corp.test/tiny@v1.0.0/go.mod 'module corp.test/tiny'
	put corp.test/tiny@v1.0.0/tiny.go 'package tiny' 'const One = 1'
	put "$versions/list" v1.0.0
	put "$versions/v1.0.0.info" '{"Version": "v1.0.0"}'
	cp corp.test/tiny@v1.0.0/go.mod "$versions/v1.0.0.mod"
	python3 -c 'import sys, zipfile
with zipfile.ZipFile(sys.argv[1], "w") as archive:
    for name in sys.argv[2:]:
        archive.write(name)' "$versions/v1.0.0.zip" corp.test/tiny@v1.0.0/*
}

publish_pom() {
	local pom=$WORLD/www/maven/corp/tiny/1/tiny-1.pom

	put "$pom" '<project><modelVersion>4.0.0</modelVersion><groupId>corp</groupId>' \
		'<artifactId>tiny</artifactId><version>1</version><packaging>pom</packaging></project>'
	sha1sum <"$pom" | cut -c-40 >"$pom.sha1"
}

publish() {
	cd "$BATS_FILE_TMPDIR" || return
	publish_crate
	publish_module
	publish_pom
}

@test "cargo: the source that replaces crates.io, flags and aliases, but not the token" {
	need cargo
	put Cargo.toml '[package]' 'name = "app"' 'version = "1.0.0"' 'edition = "2021"' '[dependencies]' 'tiny = "1"'
	put src/lib.rs '#[cfg(company)] pub use tiny::one;' 'pub fn two() -> u8 { one() + 1 }'
	put ~/.cargo/config.toml 'source.crates-io.replace-with = "corp"' 'alias.look = "check"' \
		'build.rustflags = ["--cfg", "company"]' \
		"registries.corp = { index = 'sparse+http://a.test/index/', token = '$TOKEN' }"
	like_the_host @rust 'cargo look; cargo tree --prefix none | tail -n 1' 'tiny v1.0.0'
	run inside @rust 'cat ~/.cargo/config.toml'
	refute_contains "$TOKEN"
}

@test "Go: what go env -w has written" {
	need go
	put go.mod 'module app' 'go 1.19'
	put main.go '//go:build company' '' 'package main' 'import "corp.test/tiny"' 'func main() { _ = tiny.One }'
	go env -w GOPROXY=http://a.test/go GONOSUMDB=corp.test GOFLAGS=-tags=company
	like_the_host @go 'go get corp.test/tiny@v1.0.0; go list -deps | grep test/' corp.test/tiny
}

@test "Maven: the mirror, but not its password" {
	need mvn
	put pom.xml '<project><modelVersion>4.0.0</modelVersion><artifactId>app</artifactId>' \
		'<parent><groupId>corp</groupId><artifactId>tiny</artifactId><version>1</version></parent></project>'
	put ~/.m2/settings.xml '<?xml version="1.0"?><settings xmlns="http://maven.apache.org/SETTINGS/1.0.0">' \
		'<mirrors><mirror><id>corp</id><mirrorOf>central</mirrorOf><url>http://a.test/maven</url></mirror></mirrors>' \
		"<servers><server><id>corp</id><username>me</username><password>$TOKEN</password></server></servers>" \
		'</settings>'
	# Java takes the home from the list of users, which a test's is not in.
	like_the_host @java 'MAVEN_OPTS=-Duser.home=$HOME mvn -B validate | grep -o "Downloaded from corp"' \
		'Downloaded from corp'
	run inside @java 'cat ~/.m2/settings.xml'
	refute_contains "$TOKEN"
}

@test "Gradle: its properties, but not a password" {
	need gradle
	put settings.gradle 'println "workers: $gradle.startParameter.maxWorkerCount"'
	put ~/.gradle/gradle.properties org.gradle.workers.max=7 org.gradle.daemon=false "corpPassword=$TOKEN" \
		"android.injected.signing.key.password=$TOKEN"
	like_the_host @java 'gradle -g ~/.gradle -q help | grep workers:' 'workers: 7'
	run inside @java 'cat ~/.gradle/gradle.properties'
	refute_contains "$TOKEN"
}

@test "Gradle: an init script that names a registry refuses a run with a network" {
	need gradle
	put settings.gradle ''
	put ~/.gradle/init.gradle 'allprojects { repositories { maven { url = "https://a.test/maven" } } }'
	run inside @java 'echo started'
	assert_status 125
	profile mine "$(grep -o 'ro = [^ ]*' <<<"$output")"
	run inside @java,mine 'echo started'
	assert_output started
}
