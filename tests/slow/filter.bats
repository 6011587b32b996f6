#!/usr/bin/env bats
# Programs that ask much of the kernel work under the system call filter.
load ../e2e/lib/common

setup() {
	TEST_TIMEOUT=180 common_setup
}

@test "gdb stops at a breakpoint, with addresses that stay the same" {
	need gdb
	echo 'int main(void) { int answer = 42; return answer - 42; }' >a.c
	cc -g a.c
	run snug . -- gdb -nx -batch -ex 'break main' -ex run -ex next -ex 'print answer' ./a.out
	assert_contains '= 42'
	refute_contains randomization
}

@test "the sanitizers find a leak and a race" {
	echo '#include <stdlib.h>
		int main(void) { for (int i = 0; i < 9; i++) malloc(7); }' >leak.c
	echo '#include <pthread.h>
		int n; void *add(void *p) { n++; return p; }
		int main(void) { pthread_t t; pthread_create(&t, 0, add, 0); add(0); pthread_join(t, 0); }' >race.c
	gcc -w -fsanitize=address,undefined -o leak leak.c
	gcc -fsanitize=thread -o race race.c

	# These runtimes need fixed addresses on kernels that randomise many bits.
	run snug . -- setarch -R ./leak
	assert_contains 'detected memory leaks'
	run snug . -- setarch -R ./race
	assert_contains 'data race'
}

@test "the JVM runs, also when it is asked to use NUMA, and under @strict" {
	need java
	echo 'class A { public static void main(String[] a) { System.out.println(6 * 7); } }' >A.java
	run snug . -- javac A.java
	assert_success
	run snug . -- java -XX:+UseNUMA A
	assert_output 42
	run snug -p @strict . -- java A
	assert_output 42
}

@test "Chromium runs a page in its own sandbox with @nesting, and without one under @strict" {
	local browser=(chromium --headless --disable-gpu --dump-dom "file://$PROJECT/page.html")

	need chromium
	echo '<script>document.write(6 * 7, " computed")</script>' >page.html
	profile launcher 'ro = ["/etc/chromium.d"]'
	run snug -p @nesting . -- "${browser[@]}"
	assert_contains '42 computed'
	run snug -p @strict,launcher . -- "${browser[@]}" --no-sandbox
	assert_contains '42 computed'
}
