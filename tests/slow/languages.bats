#!/usr/bin/env bats
# Installed programs do the same with the default profiles as on the host.
load ../e2e/lib/common

# same SCRIPT: it succeeds on both sides, with the same output and messages.
same() {
	local outside

	outside=$(sh -ec "$1" 2>&1) || fail "it fails on the host: $outside"
	[[ -n $outside ]] || fail "it prints nothing"
	run snug . -- sh -ec "$1"
	assert_success
	assert_output "$outside"
}

@test "R" {
	need Rscript
	same 'Rscript -e "sd(1:3); .libPaths(); getOption(\"repos\"); Sys.getenv(\"TZ\")"'
}

@test "Pascal" {
	need fpc
	echo 'uses sysutils; begin writeln(inttostr(42)) end.' >a.pas
	same 'fpc -v0 -l- a.pas >/dev/null; ./a'
}

@test "COBOL" {
	need cobc
	printf '%s\n' 'IDENTIFICATION DIVISION. PROGRAM-ID. A.' 'PROCEDURE DIVISION. DISPLAY 42.' >a.cob
	same 'cobc -free -x a.cob 2>/dev/null; ./a'
}

@test "TeX" {
	need tex
	printf '%s\n' '\message{[\number 42]}Text\bye' >a.tex
	same 'tex a.tex; kpsewhich -all texmf.cnf'
}

@test "Python and Perl" {
	need python3 perl
	same '/usr/bin/python3 -c "import os, sys, sitecustomize; print(sys.path, os.cpu_count())"'
	same 'perl -MNet::Config -e "print grep -d, @INC"'
}

@test "the JVM sizes itself as on the host" {
	need java
	same 'java -XX:+PrintFlagsFinal -version 2>&1 | grep -wE "MaxHeapSize|ParallelGCThreads"'
}

@test "XML catalogs, the linker's path and Debian's build flags" {
	need xmlcatalog dpkg-buildflags
	same 'xmlcatalog /etc/xml/catalog "-//OASIS//DTD XML Catalogs V1.0//EN"'
	same '/sbin/ldconfig -NXv 2>/dev/null | grep ^/'
	same 'dpkg-vendor --query vendor; dpkg-buildflags'
}

@test "fakeroot" {
	need fakeroot
	touch a
	same 'fakeroot sh -ec "install -o root -g root a b; chown 12:34 a; stat -c %u:%g a b"'
}
