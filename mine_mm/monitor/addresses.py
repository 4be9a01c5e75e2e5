"""URLs that may hold a password. Only `shown` is ever printed, since a path or a query may hold one too."""

import dataclasses
import os
import re
from collections.abc import Collection
from urllib.parse import quote, unquote, urlsplit

from mine_mm.errors import UserError

_VARIABLE = re.compile(r'\$\{(\w+)\}')


def with_variables(text: str, *, safe: str | None = None) -> str:
    """`${NAME}` is that environment variable. With `safe`, its other characters are escaped as a URL needs."""

    def value(match: re.Match) -> str:
        if match[1] not in os.environ:
            raise UserError(f'The environment variable {match[1]} is not set. Set it.')
        return os.environ[match[1]] if safe is None else quote(os.fsencode(os.environ[match[1]]), safe=safe)

    return _VARIABLE.sub(value, text)


def _filled_place(place: str) -> str:
    """A variable may hold a host with its port, or several steps of a path. In a query it is one value."""
    before, mark, query = place.partition('?')
    host, slash, path = before.partition('/')
    return with_variables(host) + slash + with_variables(path, safe='/') + mark + with_variables(query, safe='')


@dataclasses.dataclass(frozen=True)
class Address:
    url: str = dataclasses.field(repr=False)
    shown: str

    @classmethod
    def parse(cls, text: str, schemes: Collection[str]) -> Address:
        """A password may hold any character, as typed or percent-encoded."""
        text = text.strip()
        if start := _VARIABLE.match(text):  # the URL, or its beginning
            text = with_variables(start[0]).strip() + text[start.end() :]
        scheme, _, rest = text.partition('://')
        if (scheme := scheme.lower()) not in schemes or not rest:
            raise UserError(f'A URL does not start with {" or ".join(f"{each}://" for each in schemes)}. Mend it.')
        login, _, place = rest.rpartition('@')
        if login and re.match(r'[^:@/?]*(:\d+)?[/?]', login):
            raise UserError(
                'A URL has an @ that may belong to its password or to its path. Write @ as %40, and / as %2F.'
            )
        parts = (quote(unquote(with_variables(part, safe='')), safe='') for part in login.split(':', 1))
        place = _filled_place(place)
        try:
            address = urlsplit(f'{scheme}://{place}')
            if not address.hostname or address.port == 0 or '@' in address.netloc:
                raise ValueError
        except ValueError:
            raise UserError(
                'A URL has no host, or a port that is not a number. Write it as USER:PASSWORD@HOST:PORT.'
            ) from None
        return cls(f'{scheme}://{":".join(parts)}{"@" * bool(login)}{place}', f'{scheme}://{address.netloc}')
