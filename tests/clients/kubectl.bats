#!/usr/bin/env bats
# examples/kubectl, with the real kubectl and a mock of the API server. Every token is a dummy.

load ../e2e/lib/common
load ../e2e/lib/world
load ../e2e/lib/gateway

@test "kubectl reads its namespace with a masked token that renews, and can do nothing else" {
	need kubectl
	world name k8s.corp.test 10.0.0.5
	mkdir ~/.kube
	cp "$WORLD/ca.pem" ~/.kube/ca.crt
	echo dummy-first-token >~/.kube/token
	world serve internet 6443 python3 "$ROOT/tests/clients/kube-api.py" "$(world certificate k8s.corp.test)" ~/.kube/token
	cp "$ROOT/examples/kubectl/cluster.toml" .
	snugc allow cluster.toml
	folder=$(dirname "$(realpath "$(command -v kubectl)")")
	profile program "ro = ['$folder']" "environ.prepend.PATH = ['$folder']"
	start_run held -f cluster.toml -p cluster,program

	run snugc exec -- kubectl get pods -o name
	assert_output pod/web-0
	echo dummy-second-token >~/.kube/token
	run snugc exec -- kubectl get pod web-0 -o name
	assert_output pod/web-0

	for words in 'delete pod web-0' 'get secrets' 'get pods -n prod'; do
		run snugc exec -- sh -c "kubectl $words"
		assert_failure
		assert_contains Forbidden "may not carry KUBE_TOKEN"
	done
	not_logged serve.6443 DELETE secrets prod
	run snugc exec -- sh -c 'kubectl config view --raw; env; ls ~/.kube'
	assert_contains snug-secret-KUBE_TOKEN-placeholder
	refute_contains dummy- ca.crt
}
