#!/usr/bin/env bats
# --tls, against servers on loopback.

load helpers
load engine

SOURCES=$ROOT/tests/programs/tls
WHOLE=(-f --tls -e none --json --read all --write all -o calls)

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key.pem -out cert.pem \
		-subj /CN=localhost -addext subjectAltName=IP:127.0.0.1 2>/dev/null
	head -c 10000000 /dev/urandom >large
	echo -n 'a small body' >small
}

setup() {
	common_setup
	need tracing bpf uprobes python3
	ln -s "$BATS_FILE_TMPDIR"/* .
	start /usr/bin/python3 "$SOURCES/serve.py" >port 2>log
	SERVER=$PID
	wait_until test -s port
	PORT=$(<port)
	URL=https://127.0.0.1:$PORT/echo
}

# assert_carried FILE CALL...: the calls of each name in ./calls end with the file, and have its socket.
assert_carried() {
	local call size
	size=$(stat -Lc %s "$1")
	for call in "${@:2}"; do
		python3 "$SOURCES/joined.py" "$call" <calls | tail -c "$size" | cmp - "$1"
	done
}

# bats test_tags=host
@test "curl, wget, Python, Node and Go show a body of 10 MB as it was sent and received" {
	need curl wget node go
	GOCACHE=$BUILD/go-cache go build -ldflags=-s -o post "$SOURCES/post.go"
	for client in "curl -s --cacert cert.pem -H Expect: --data-binary @large $URL" \
		"wget -qO- --ca-certificate cert.pem --post-file large $URL" "./post $PORT large" \
		"/usr/bin/python3 $SOURCES/post.py $PORT large" "node $SOURCES/post.js $PORT large"; do
		echo "$client"
		# shellcheck disable=SC2086 # each is a command with its arguments
		"$SYSTRAIL" "${WHOLE[@]}" $client >/dev/null
		assert_carried large tls_write tls_read
	done
}

# bats test_tags=host
@test "so do NSS and OpenSSL 1.1" {
	need tstclnt
	printf 'POST / HTTP/1.0\r\nContent-Length: 12\r\n\r\n' | cat - small >request
	"$SYSTRAIL" "${WHOLE[@]}" tstclnt -h 127.0.0.1 -p "$PORT" -D -o -A request >/dev/null || true
	assert_carried small tls_write tls_read
	old=$("$ROOT/tests/tools/debian-package" bullseye openssl)
	"$SYSTRAIL" "${WHOLE[@]}" -E LD_LIBRARY_PATH="$old/usr/lib/x86_64-linux-gnu" \
		"$old/usr/bin/openssl" s_client -quiet -connect "127.0.0.1:$PORT" <request >/dev/null || true
	assert_carried small tls_write tls_read
}

# bats test_tags=host,sanitize
@test "each call has its own socket, also where the program carries the bytes, and in a thinned recording" {
	for source in bpf tracefs; do
		"$SYSTRAIL" --source $source --tls -yy -e none -o trace --record saved /usr/bin/python3 "$SOURCES/post.py" "$PORT" small streams
		assert_count 3 "^tls_write\(fd=[0-9]+<TCP:\[127.0.0.1:([0-9]+)->127.0.0.1:$PORT\]>, buf=\"POST /\1 " trace
		assert_equal "$(stat -c %a trace)" 600
		"$SYSTRAIL" -yy -e none --replay saved -o replayed
		cmp trace replayed
		assert_equal "$(stat -c %a replayed)" 600
	done
	"$SYSTRAIL" --replay saved --where "peer ~ \"*:$PORT\" && buf ~ \"POST*\"" --record thin
	"$SYSTRAIL" -yy --replay thin -o less
	assert_equal "$(grep tls_ less)" "$(grep POST trace)"
	"$SYSTRAIL" --replay saved --redact -e none --read all --write all -o redacted
	assert_count 3 '^tls_write\(.*buf=0x[0-9a-f]+, count=56\) += 56' redacted
}

# bats test_tags=host
@test "an nginx that is running shows its requests with their stacks, and tshark reads them" {
	need curl tshark
	nginx=$("$ROOT/tests/tools/debian-package" bookworm nginx alone)/usr/sbin/nginx
	cat >nginx.conf <<-END
		daemon off; user root; pid pid; events {}
		http { access_log off; $(printf '%s_temp_path .; ' client_body proxy fastcgi uwsgi scgi)
		server { listen unix:$PWD/door ssl; ssl_certificate cert.pem; ssl_certificate_key key.pem; root .; } }
	END
	start "$nginx" -p "$PWD" -e errors -c nginx.conf
	wait_until pgrep -P "$PID"
	STARTED+=("$(pgrep -P "$PID")")
	attach --tls -k -y --read all --write all --record saved --tree "$PID"
	curl -sk --unix-socket door https://localhost/large | cmp - large
	kill -INT "$TRACER"
	finish "$TRACER"
	assert_line 'tls_read\(fd=[0-9]+<socket:\[[0-9]+\]>, buf="GET /large HTTP/1.1' trace
	assert_line '^ > .*libssl.so.3\(SSL_write' trace
	"$SYSTRAIL" --replay saved --report pcap -o all.pcap
	tshark -r all.pcap -d tcp.port==1,http --export-objects http,objects >/dev/null
	cmp large objects/large
}

# bats test_tags=host
@test "the prompt turns it on and off, and processes that are not traced have no breakpoint" {
	need curl
	mkfifo commands
	exec 7<>commands
	start sh -c 'exec "$@" <commands' sh "$SYSTRAIL" --interactive -f -e none -o trace -p "$SERVER" 2>messages
	echo 'tls on' >&7
	wait_for_line messages 'plain text of TLS'
	curl -sk -d shown "$URL"
	wait_for_line trace 'tls_write\(fd=[0-9]+, buf="shown", count=5\) += 5'
	python3 -c 'import ctypes, sys
sys.exit(ctypes.string_at(ctypes.cast(ctypes.CDLL("libssl.so.3").SSL_read, ctypes.c_void_p), 1) == b"\xcc")'
	echo $'tls off\nsettings' >&7
	wait_for_line messages '^tls +off'
	curl -sk -d hidden "$URL"
	echo quit >&7
	finish
	refute_line hidden trace
}

# bats test_tags=host
@test "a library that is opened later is probed, and TLS that cannot be seen is told" {
	need java
	cp -L "$(ldconfig -p | awk '$1 == "libssl.so.3" { print $NF; exit }')" libssl-own.so
	mkfifo gate
	start "$SYSTRAIL" --tls -e none -o trace /usr/bin/python3 -c "import ctypes, runpy, sys
ctypes.CDLL('./libssl-own.so'); open('gate').read()
sys.argv[1:] = '$PORT', 'small'; runpy.run_path('$SOURCES/post.py')" 2>messages
	wait_for_line messages 'TLS is now seen in .*/libssl-own.so'
	: >gate
	finish
	assert_line '^tls_write\(fd=[0-9]+, buf="a small body"' trace
	"$SYSTRAIL" -f --tls -e none -o trace keytool -printcert -sslserver "127.0.0.1:$PORT" 2>messages
	assert_count 1 'sends TLS whose plain text systrail has not seen' messages
}
