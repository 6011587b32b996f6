#!/usr/bin/env bats
# Common clients, with no settings of their own, against the host of a secret and one other.

load ../e2e/lib/common
load ../e2e/lib/world
load ../e2e/lib/gateway
load ../e2e/lib/trust

# reaches NAME COMMAND...: in a run with a secret, the command gets a request through to NAME.
reaches() {
	world forget
	SSL_CERT_FILE=~/corp.pem run within "list,token${MORE-}" "${@:2}"
	grep -q "^http .* $1\$" "$WORLD/internet.log" || fail "$2 did not reach $1: $output"
}

@test "clients that read variables trust the host of a secret, and the company's other hosts" {
	need git go perl ruby
	/usr/bin/python3 -c "import pip" || skip "needs python3-pip"
	company
	cat >fetch.go <<-END
		package main
		import ("net/http"; "os")
		func main() { if _, err := http.Get(os.Args[1]); err != nil { panic(err) } }
	END
	go build fetch.go
	for name in a.test b.test; do
		reaches "$name" ./fetch "https://$name/"
		reaches "$name" /usr/bin/python3 -m pip download --retries 0 -i "https://$name/" x
		reaches "$name" git ls-remote "https://$name/r"
		reaches "$name" ruby -rnet/http -e "Net::HTTP.get(URI('https://$name/'))"
		reaches "$name" perl -MHTTP::Tiny -e "HTTP::Tiny->new(verify_SSL => 1)->get('https://$name/')"
	done
}

@test "Node and cargo trust the host of a secret" {
	need node cargo
	company
	reaches a.test node -e 'fetch("https://a.test/")'
	printf '%s\n' '[package]' 'name = "p"' 'version = "1.0.0"' '[lib]' 'path = "p.rs"' \
		'[dependencies]' 'q = { version = "1", registry = "corp" }' >Cargo.toml
	reaches a.test env CARGO_REGISTRIES_CORP_INDEX=https://a.test/index CARGO_NET_RETRY=0 cargo fetch
}

@test "GnuTLS, which reads only the system's file, trusts the host of a secret" {
	need wget
	company
	reaches a.test env -i wget -qO- https://a.test/
	lay_out ubuntu
	run on_laid_out snug -p list,token . -- env -i wget -qO- https://a.test/ https://b.test/
	assert_output "$BOTH_GREETINGS"
}

@test "p11-kit takes the run's authority for an anchor, beside the system's" {
	local file=/usr/share/ca-certificates/trust-source/mozilla.trust.p11-kit

	need trust
	company
	lay_out fedora
	mkdir -p "$LAYOUT/share/trust-source" "$LAYOUT/etc/pkcs11/modules"
	printf '[p11-kit-object-v1]\nlabel: "company"\ntrusted: true\n' |
		cat - ~/corp.pem >"$LAYOUT/share/trust-source/${file##*/}"
	printf 'module: p11-kit-trust.so\ntrust-policy: yes\nx-init-reserved: paths=%s\n' "$file" \
		>"$LAYOUT/etc/pkcs11/modules/p11-kit-trust.module"
	profile modules 'ro = ["/etc/pkcs11"]'
	run on_laid_out snug -p list,token,modules . -- trust list --filter=ca-anchors
	assert_contains "label: company" "label: snug, for one run"
}

@test "Java trusts the host of a secret, and what its own store has in either format" {
	need java javac keytool
	company
	cat >Fetch.java <<-END
		class Fetch { public static void main(String[] urls) throws Exception {
			for (String url : urls) new java.net.URI(url).toURL().openStream().transferTo(System.out);
		} }
	END
	javac Fetch.java
	profile jdk 'ro = ["~/jdk"]'
	mkdir -p ~/jdk/lib/security
	export NODE_EXTRA_CA_CERTS=~/corp.pem
	run within list,token,@java java Fetch https://a.test/ https://b.test/
	assert_contains "hello from 203.0.113.10 443" "unable to find valid certification path"
	for format in jks pkcs12; do
		rm -f ~/jdk/lib/security/cacerts
		keytool -importcert -noprompt -file ~/corp.pem -storetype "$format" -storepass changeit \
			-keystore ~/jdk/lib/security/cacerts
		JAVA_HOME=~/jdk run within list,token,@java,jdk \
			java -Djavax.net.ssl.trustStorePassword=changeit Fetch https://a.test/ https://b.test/
		assert_contains "$BOTH_GREETINGS"
	done
}

@test "Maven trusts the host of a secret" {
	need mvn
	company
	cat >pom.xml <<-END
		<project><modelVersion>4.0.0</modelVersion><artifactId>c</artifactId>
		<parent><groupId>t</groupId><artifactId>p</artifactId><version>1</version><relativePath/></parent>
		<repositories><repository><id>central</id><url>https://a.test/</url></repository></repositories>
		</project>
	END
	MORE=,@java reaches a.test mvn -B -q validate
}
