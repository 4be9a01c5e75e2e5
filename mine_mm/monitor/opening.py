"""Opening a camera's URL in FFmpeg, whoever signed its certificate."""

import io
import ssl
import urllib.request
from collections.abc import Generator
from contextlib import closing
from urllib.error import HTTPError
from urllib.parse import quote, urlsplit

import av

OPTIONS = dict(
    rtsp_transport='tcp',  # UDP would listen on ports, and lose parts of pictures
    allowed_media_types='video',
    protocol_whitelist='rtsp,rtsps,http,https,tcp,tls,crypto',
    analyzeduration='500000',
    fpsprobesize='0',
    live_start_index='-1',  # HLS starts at its newest segment
    tls_verify='0',  # cameras sign their own certificates
)
TIME_OUT = 20.0  # seconds, to connect and for each packet; HLS sends nothing between segments
MOST_SEGMENT_BYTES = 256 << 20


def open_url(url: str) -> av.container.InputContainer:
    """FFmpeg's HLS reader drops `tls_verify`, so over `https` its files are fetched for it."""
    if url.startswith('https') and _is_playlist(url):
        options = OPTIONS | dict(http_persistent='0', http_multiple='0')
        return av.open(_redirected(url), format='hls', options=options, timeout=TIME_OUT, io_open=_fetched)
    probing = dict(probesize='32') if url.startswith('rtsp') else {}  # it names its codec; a probe takes eight frames
    return av.open(url, options=OPTIONS | probing, timeout=TIME_OUT)


def _chunks(url: str, options: dict[str, str]) -> Generator[bytes]:
    with av.open(url, format='data', options=options | OPTIONS, timeout=TIME_OUT) as container:
        yield from map(bytes, container.demux())


def _is_playlist(url: str) -> bool:
    with closing(_chunks(url, dict(probesize='32'))) as chunks:
        return next(chunks, b'').startswith(b'#EXTM3U')


def _redirected(url: str) -> str:
    """Where a playlist's names are from, which FFmpeg does not tell. The login stays with its own host."""
    (context := ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)).check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=context))
    given = urlsplit(url)
    host = given.netloc.rpartition('@')[2]
    try:
        answer = opener.open(quote(given._replace(netloc=host).geturl(), safe="%/?&=:;,+@!$'()*[]"), timeout=TIME_OUT)
    except HTTPError as refusal:  # for want of the login
        answer = refusal
    with answer:
        found = urlsplit(answer.url)
    return (found._replace(netloc=given.netloc) if found[:2] == ('https', host) else found).geturl()


def _fetched(url: str, _flags: int, options: dict[str, str]) -> io.BytesIO:
    """A playlist or a segment."""
    body = io.BytesIO()
    for chunk in _chunks(url, options):
        body.write(chunk)
        if body.tell() > MOST_SEGMENT_BYTES:
            raise ConnectionError(0, f'A segment is over the limit of {MOST_SEGMENT_BYTES >> 20} MB')
    body.seek(0)
    return body
