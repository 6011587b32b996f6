#!/usr/bin/env bats
load bench

@test "10,000 records" {
	local runs=$XDG_STATE_HOME/snug/runs few=$TEST_DIR/few

	need python3
	XDG_STATE_HOME=$few snug -- true
	snug -- true
	python3 - "$runs" <<-'END'
		import os, sys
		os.chdir(sys.argv[1])
		record = open(os.listdir()[0]).read().replace('"time":1', '"time":')
		for number in range(10000):
		    name = "%012x" % number
		    open(name, "w").write(record)
		    os.utime(name, (os.stat(name).st_mtime - 60 * number,) * 2)
	END
	compare 'a start, against one with no records' 1.10 100 \
		env "XDG_STATE_HOME=$XDG_STATE_HOME" snug -- /bin/true ::: env "XDG_STATE_HOME=$few" snug -- /bin/true
	compare 'ps, against ps with few records' 1.20 100 \
		env "XDG_STATE_HOME=$XDG_STATE_HOME" snugc ps ::: env "XDG_STATE_HOME=$few" snugc ps
	compare 'inspect, against ls -lt of the records' 1.00 20 snugc inspect ::: ls -lt "$runs"
	compare 'ps -a, against jq on the records' 2.00 5 snugc ps -a --json ::: \
		find "$runs" -type f -exec jq -c . {} +
}
