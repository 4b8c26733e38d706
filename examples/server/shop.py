"""A server that answers `GET /price/N`. Its arguments are how it finds an item, and its port."""

import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

ITEMS = [(number, number * 7919 % 10_000) for number in range(20_000)]
INDEX = dict(ITEMS) if sys.argv[1] == "index" else None


def price(wanted: int) -> int | None:
    if INDEX is not None:
        return INDEX.get(wanted)
    return next((cents for number, cents in ITEMS if number == wanted), None)


class Shop(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        cents = price(int(self.path.rpartition("/")[2]))
        body = b"no such item" if cents is None else b"%d" % cents
        self.send_response(404 if cents is None else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


ThreadingHTTPServer(("127.0.0.1", int(sys.argv[2])), Shop).serve_forever()
