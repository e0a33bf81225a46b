"""Usage: post.py PORT FILE [streams]. Posts the file; with asyncio's streams, on three connections at once."""
import asyncio
import ssl
import sys
import urllib.request

port, body = int(sys.argv[1]), open(sys.argv[2], "rb").read()
context = ssl.create_default_context(cafile="cert.pem")


async def post():
    reader, writer = await asyncio.open_connection("127.0.0.1", port, ssl=context)
    own = writer.get_extra_info("sockname")[1]
    writer.write(b"POST /%d HTTP/1.1\r\nContent-Length: %d\r\n\r\n" % (own, len(body)) + body)
    await reader.read()


async def main():
    await asyncio.gather(post(), post(), post())


if sys.argv[3:]:
    asyncio.run(main())
else:
    urllib.request.urlopen(f"https://127.0.0.1:{port}/echo", body, context=context).read()
