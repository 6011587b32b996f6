#!/usr/bin/env bats
load bench
load ../e2e/lib/world
load ../e2e/lib/gateway

@test "start-up with an allow list" {
	snugc -o default.json .
	bubblewrap_plain default.json
	snugc -p @github -o plan.json .
	compare 'snugx, an allow list' 1.25 300 snugx plan.json -- /bin/true ::: "${BWRAP[@]}" /bin/true
}

@test "throughput with an allow list" {
	cp "$BUILD/tests/bench/traffic" .
	world serve internet 5000 ./traffic serve 5000
	allow a.test:5000
	for way in down up; do
		figure "an allow list, $way" "$(rate listed ./traffic "$way" a.test 5000)" ' Gbit/s' '>=' 5 \
			"$(rate world host ./traffic "$way" a.test 5000) without snug" || missed=true
	done
	[[ ! ${missed-} ]]
}

@test "connections at once with an allow list" {
	allow a.test:7000
	figure 'an allow list, connections at once' "$(echo_at_once 1000 a.test 7000)" '' '>=' 1000
}
