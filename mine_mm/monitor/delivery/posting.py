"""One JSON POST, which follows no redirect and uses no proxy."""

import base64
import http.client
import json
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from .outbox import TIME_OUT

FAILURES = (OSError, ValueError, http.client.HTTPException)  # only their type may be shown


@contextmanager
def posting(address: str, body: Any) -> Iterator[http.client.HTTPResponse]:
    url, headers = urlsplit(address), {'Content-Type': 'application/json'}
    if url.username:
        login = unquote(f'{url.username}:{url.password or ""}').encode()
        headers['Authorization'] = f'Basic {base64.b64encode(login).decode()}'
    kind = http.client.HTTPSConnection if url.scheme == 'https' else http.client.HTTPConnection
    path = quote(url._replace(scheme='', netloc='', fragment='').geturl() or '/', safe="%/?&=:;,+@!$'()*")
    with closing(kind(url.netloc.rpartition('@')[2], timeout=TIME_OUT)) as connection:
        connection.request('POST', path, json.dumps(body), headers)
        with connection.getresponse() as answer:
            yield answer
