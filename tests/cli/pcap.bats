#!/usr/bin/env bats
# --report pcap, as tshark reads it.

load helpers
load engine

# bats test_tags=host
@test "tshark reads HTTP, HTTP/2, DNS, Redis and PostgreSQL from it, and a large body whole" {
	need bpf tshark python3
	head -c 3000000 /dev/urandom >body
	cat >talk.py <<-'END'
		import socket, struct, threading
		def talk(server, client, question, answer):
		    client.connect(server.getsockname())
		    peer = server.accept()[0]
		    client.sendmsg([question[:3], question[3:]])
		    peer.recv(5, socket.MSG_PEEK)
		    peer.recv(len(question), socket.MSG_WAITALL)
		    threading.Thread(target=lambda: (peer.sendall(answer), peer.close())).start()
		    while client.recv(50000): pass
		def over_tcp(question, answer):
		    server = socket.create_server(("127.0.0.1", 0))
		    print(server.getsockname()[1])
		    talk(server, socket.socket(), question, answer)
		over_tcp(b"GET /big HTTP/1.1\r\nHost: a\r\n\r\n",
		    b"HTTP/1.1 200 OK\r\nContent-Length: 3000000\r\n\r\n" + open("body", "rb").read())
		over_tcp(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\3\1\5\0\0\0\1\x82\x86\x85", b"\0\0\1\1\5\0\0\0\1\x8d")
		over_tcp(b"*2\r\n$3\r\nGET\r\n$6\r\ncolour\r\n", b"$4\r\nblue\r\n")
		server = socket.socket(socket.AF_UNIX); server.bind(".s.PGSQL.5432"); server.listen()
		talk(server, socket.socket(socket.AF_UNIX), b"Q" + struct.pack("!I", 13) + b"select 1\0", b"Z\0\0\0\5I")
		server = socket.socket(type=socket.SOCK_DGRAM); server.bind(("127.0.0.1", 0))
		print(server.getsockname()[1])
		client = socket.socket(type=socket.SOCK_DGRAM); client.connect(server.getsockname())
		client.send(b"\0\7\1\0\0\1\0\0\0\0\0\0\4shop\4test\0\0\1\0\1")
		question, asker = server.recvfrom(99)
		server.sendto(question[:2] + b"\x81\x83" + question[4:], asker)
		client.recv(99)
	END
	mapfile -t ports < <("$SYSTRAIL" --report pcap --record run.dat -o '|cat >all.pcap' /usr/bin/python3 -S talk.py)
	tshark -r all.pcap -d "tcp.port==${ports[0]},http" -d "tcp.port==${ports[1]},http2" -d "tcp.port==${ports[2]},resp" \
		-d "udp.port==${ports[3]},dns" --export-objects http,objects -T fields -e _ws.col.Protocol -e _ws.col.Info \
		-e pgsql.query -e resp.bulk_string.value >decoded
	cmp body objects/big
	assert_each decoded <<-'END'
		GET /big HTTP/1.1
		^HTTP2.*GET /index.html
		^HTTP2.*404
		^RESP.*Request.*GET colour
		^DNS.*query 0x0007 A shop.test
		^DNS.*No such name
	END
	assert_line '^PGSQL.*select 1' decoded
	refute_line 'Retransmission|not captured|Malformed' decoded
	"$SYSTRAIL" --replay run.dat --report pcap -o again.pcap
	cmp all.pcap again.pcap
}

# bats test_tags=host
@test "bytes that were not captured are a gap, and no others" {
	need bpf tshark python3
	"$SYSTRAIL" --record run.dat -s 8 /usr/bin/python3 -Sc 'import socket
a, b = socket.socketpair(); a.send(b"0123456789" * 10); a.send(b"end")'
	"$SYSTRAIL" --replay run.dat --report pcap -o cut.pcap
	tshark -r cut.pcap -Y 'tcp.len > 0' -T fields -e tcp.seq -e tcp.len -e tcp.payload >decoded
	assert_line $'^1\t100\t3031323334353637(38)?$' decoded
	assert_line $'^101\t3\t656e64$' decoded
	run -1 "$SYSTRAIL" --report pcap true
	assert_line 'needs -o'
}
