"""Where the page listens, and who is let in."""

import hmac
import ipaddress
import os
import re
import socket
from collections.abc import Awaitable, Callable
from urllib.parse import urlsplit

from aiohttp import web

from mine_mm.errors import UserError

TOKEN_VARIABLE = 'MINE_MM_TOKEN'
SHORTEST_TOKEN = 16
COOKIE_SECONDS = 400 * 86_400  # the most that browsers allow: a wall's screen has no keyboard
HEADERS = {
    'Content-Security-Policy': "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'",
    'Cross-Origin-Resource-Policy': 'same-origin',
    'X-Content-Type-Options': 'nosniff',
    'Referrer-Policy': 'same-origin',
    'Cache-Control': 'no-cache, private',
}

Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]


def _is_loopback(host: str) -> bool:
    try:
        return host == 'localhost' or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def _same(first: str, second: str) -> bool:
    return hmac.compare_digest(*(each.encode(errors='surrogatepass') for each in (first, second)))


class Access:
    """`place` is `[HOST:]PORT`. The token comes from the environment, which the machine's other users cannot list."""

    def __init__(self, place: str) -> None:
        match = re.fullmatch(r'(?:\[([\w:.%]+)\]:|([\w.-]+):)?([0-9]{1,5})', place)
        if not match or int(match[3]) > 65535:
            raise UserError('--serve takes a port, as 8000, or a host and a port, as 0.0.0.0:8000. Mend it.')
        host, self._token = match[1] or match[2] or '127.0.0.1', os.environ.get(TOKEN_VARIABLE, '').strip()
        if (self._token or not _is_loopback(host)) and len(self._token) < SHORTEST_TOKEN:
            raise UserError(
                f'The page needs a token of {SHORTEST_TOKEN} characters or more, unless it stays on loopback without '
                f'any. Set the environment variable {TOKEN_VARIABLE}, say to what `openssl rand -hex 16` prints.'
            )
        try:
            self.socket = socket.create_server(
                (host, int(match[3])), family=socket.AF_INET6 if match[1] else socket.AF_INET
            )
        except (OSError, UnicodeError) as error:
            raise UserError(f'The page cannot listen on {place} ({error}). Name another with --serve.') from None
        port = self.socket.getsockname()[1]
        self.url = f'http://{f"[{host}]" if match[1] else host}:{port}/'
        self._cookie = f'mine-mm-{port}', hmac.digest(os.fsencode(self._token), b'page', 'sha256').hex()

    def refusal(self, request: web.Request) -> web.HTTPException | None:
        """Without a token, the host's name must be loopback's: another site can point its own name at this machine."""
        try:
            origin, name = urlsplit(request.headers.get('Origin', '')).netloc, urlsplit(f'//{request.host}').hostname
        except ValueError:
            return web.HTTPBadRequest()
        is_visit = (request.method, request.path, request.headers.get('Sec-Fetch-Dest')) == ('GET', '/', 'document')
        is_foreign = request.headers.get('Sec-Fetch-Site', 'none') not in ('none', 'same-origin') and not is_visit
        if is_foreign or ('Origin' in request.headers and origin != request.host):
            return web.HTTPForbidden(text='Requests from other origins are refused.')
        if not (self._token or _is_loopback(name or '')):
            return web.HTTPForbidden(text=f'Open {self.url}, or set {TOKEN_VARIABLE} to use another name.')
        if request.method == 'POST' and request.content_type != 'application/json':
            return web.HTTPUnsupportedMediaType(text='Send JSON.')
        is_public = request.path in ('/', '/login') or request.path.startswith('/static/')
        has_token = _same(request.headers.get('Authorization', ''), f'Bearer {self._token}')
        has_cookie = _same(request.cookies.get(self._cookie[0], ''), self._cookie[1])
        if self._token and not (is_public or has_token or has_cookie):
            return web.HTTPUnauthorized(headers={'WWW-Authenticate': 'Bearer'})
        return None

    def login(self, token: object) -> web.Response:
        if not _same(str(token).strip(), self._token):
            raise web.HTTPUnauthorized
        answer = web.json_response({})
        answer.set_cookie(*self._cookie, max_age=COOKIE_SECONDS, httponly=True, samesite='Strict')
        return answer
