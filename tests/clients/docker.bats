#!/usr/bin/env bats
# The common commands of the current docker and compose.
# shellcheck disable=SC2016

load ../e2e/lib/common
load ../e2e/lib/engine
load clients

@test "docker: a container from pull to rm" {
	run --separate-stderr with_clients '
		docker pull -q localhost:5000/web:1
		docker tag localhost:5000/web:1 mine
		docker volume create data
		docker network create own >/dev/null
		docker run -d --name web --init -p 8080:80 --network own -v data:/data mine \
			sh -c "echo logged; exec httpd -f -h /data" >/dev/null
		docker cp -q www/index.html web:/data
		until curl -s localhost:8080; do sleep 0.02; done
		docker port web 80
		docker logs web
		docker exec web sh -c "exit 4" || echo "exec $?"
		docker run --rm --network own box wget -qO- web
		docker network inspect -f "{{range .Containers}}{{.Name}}{{end}}" own
		docker commit web kept >/dev/null
		docker restart web
		docker stop web
		docker wait web
		docker inspect -f "{{.State.Status}}" web
		docker events --since 1h --until -2s --filter container=web --filter event=start --format "{{.Action}}"
		docker rm web
		docker network rm own
		docker volume rm data
		printf "FROM kept\nARG A\nRUN echo \$A >/built\n" >www/Dockerfile
		docker build -t built --build-arg A=argument www >&2
		docker run --rm built cat /built'
	assert_equal "${lines[*]}" \
		'localhost:5000/web:1 data page 0.0.0.0:8080 logged exec 4 page web web web 143 exited start start web own data argument'
	assert_success
}

@test "docker: what needs cgroups says so" {
	run with_clients '
		docker run -d --name idle -m 64m box sleep 99
		docker top idle || echo "top $?"
		docker stats --no-stream
		docker stats --no-stream idle || echo "stats $?"'
	assert_contains 'WARNING: snug: the limit Memory is not enforced' 'top is refused: it needs cgroups' \
		'top 1' '`stats` has no figures' 'stats 1'
}

@test "compose: a project from build to down" {
	printf 'FROM box\nHEALTHCHECK --interval=100ms CMD true\nCMD ["sh", "-c", "wget -qO- db:5432 && exec sleep 99"]\n' \
		>www/Dockerfile
	echo password >secret
	cat >compose.yaml <<-'END'
		services:
		  db:
		    image: localhost:5000/db:1
		    init: true
		    command: sh -c 'until test -e /tmp/checked; do sleep 0.02; done; exec httpd -f -p 5432 -h /www'
		    healthcheck:
		      test: [CMD, sh, -c, "touch '/tmp/checked' && wget -qO- localhost:5432"]
		      interval: 100ms
		      retries: 200
		    ports: ["15432:5432"]
		    volumes: ["./www:/www:ro", "data:/data"]
		    networks: [default, back]
		    secrets: [secret]
		    restart: unless-stopped
		    logging: {options: {max-size: 1m, max-file: "3"}}
		  app:
		    build: www
		    init: true
		    cap_drop: [ALL]
		    cap_add: [CHOWN]
		    depends_on: {db: {condition: service_healthy}}
		networks: {back: {}}
		secrets: {secret: {file: secret}}
		volumes: {data: {}}
	END
	run --separate-stderr with_clients '
		docker compose build >&2
		docker compose up --wait >&2
		docker compose ps --format "{{.Service}} {{.Health}}"
		until docker compose logs --no-log-prefix app | grep page; do sleep 0.02; done
		before=$(docker compose ps -q)
		docker compose up -d >&2
		[[ $(docker compose ps -q) == "$before" ]]
		docker compose exec -T db cat /run/secrets/secret
		docker compose run --rm -T app sh -c "exit 3" || echo "run $?"
		docker compose restart db >&2
		docker compose up --wait >&2
		curl -s "$(docker compose port db 5432)"
		docker compose down -v >&2
		docker ps -aq; docker volume ls -q'
	assert_equal "${lines[*]}" 'app healthy db healthy page password run 3 page'
	assert_success
}

@test "compose: a service that stays unhealthy keeps the others from starting" {
	cat >compose.yaml <<-'END'
		services:
		  db:
		    image: box
		    init: true
		    command: sleep 99
		    healthcheck: {test: $CHECK, interval: 50ms, timeout: 1s, retries: 1}
		  app:
		    image: box
		    command: echo started
		    depends_on: {db: {condition: service_healthy}}
	END
	run --separate-stderr with_clients '
		for check in true false "sleep 99"; do
			CHECK=$check docker compose run --rm -T app || echo "$check: $?"
			CHECK=$check docker compose down >&2
		done'
	assert_equal "${lines[*]}" 'started false: 1 sleep 99: 1'
}
