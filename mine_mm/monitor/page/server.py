"""The web server, in a thread of its own. It only reads what the cameras' threads leave behind."""

import asyncio
import logging
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from aiohttp import web
from aiohttp.http import HttpProcessingError
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from mine_mm.data.records import printable
from mine_mm.errors import UserError

from ..evidence import NAME
from ..monitor import Monitor
from . import drawing, false_alarms
from .access import HEADERS, Access, Handler
from .history import History
from .live import LARGE, SMALL, View
from .metrics import Metrics

STATIC = Path(__file__).parent / 'static'
TYPES = dict(js='text/javascript', css='text/css', json='application/json')  # Windows' registry may say otherwise
MOST_REQUEST_BYTES = 1 << 16


async def _body(request: web.Request) -> dict[str, Any]:
    try:
        body = await request.json()
    except ValueError, LookupError, RecursionError:
        body = None
    if not isinstance(body, dict):
        raise web.HTTPBadRequest(text='Send a JSON object.')
    return body


class Page:
    def __init__(self, monitor: Monitor, access: Access, history: History) -> None:
        self.monitor, self.access, self.history = monitor, access, history
        self.metrics, self.views = Metrics(monitor), [View(watcher) for watcher in monitor.watchers]
        self._editing = threading.Lock()
        monitor.log.listeners += [history, self.metrics]

    def application(self) -> web.Application:
        @web.middleware
        async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
            if (refusal := self.access.refusal(request)) is not None:
                raise refusal
            try:
                return await handler(request)
            except UserError as error:
                raise web.HTTPBadRequest(text=printable(error)) from None

        async def add_headers(_: web.Request, answer: web.StreamResponse) -> None:
            answer.headers.update(HEADERS)

        application = web.Application(middlewares=[guard], client_max_size=MOST_REQUEST_BYTES)
        application.on_response_prepare.append(add_headers)
        application.add_routes(
            [
                web.get('/', self.index),
                web.get(r'/static/{name:[a-z]+}.{suffix:js|css|json}', self.static),
                web.get('/snapshots/{name}', self.evidence),
                web.get('/health', self.health),
                web.get('/metrics', self.prometheus),
                web.get('/api/events', self.events),
                web.post('/login', self.login),
                web.post('/api/live', self.live),
                web.post('/api/shapes', self.draw),
                web.post('/api/false-alarms', self.mark),
            ]
        )
        return application

    async def index(self, _: web.Request) -> web.StreamResponse:
        return web.FileResponse(STATIC / 'index.html')

    async def static(self, request: web.Request) -> web.StreamResponse:
        name, suffix = request.match_info['name'], request.match_info['suffix']
        return web.FileResponse(STATIC / f'{name}.{suffix}', headers={'Content-Type': TYPES[suffix]})

    async def evidence(self, request: web.Request) -> web.StreamResponse:
        if not NAME.fullmatch(name := request.path[1:]):
            raise web.HTTPNotFound
        return web.FileResponse(self.monitor.site.out / name)

    async def login(self, request: web.Request) -> web.Response:
        return self.access.login((await _body(request)).get('token'))

    async def health(self, _: web.Request) -> web.Response:
        health = self.metrics.health()
        return web.json_response(health, status=200 if health['healthy'] else 503)

    async def prometheus(self, _: web.Request) -> web.Response:
        return web.Response(body=self.metrics.text(), headers={'Content-Type': CONTENT_TYPE_PLAIN_0_0_4})

    async def events(self, request: web.Request) -> web.Response:
        try:
            return web.json_response(await asyncio.to_thread(self.history.search, request.query))
        except ValueError, OverflowError:
            raise UserError('since and until should be times, as 2027-01-04T08:00Z. Mend them.') from None

    async def live(self, request: web.Request) -> web.Response:
        """`seen` has the serial of each wanted camera's last picture, by its number. The `open` one is larger."""
        body = await _body(request)
        seen = body['seen'] if isinstance(body.get('seen'), dict) else {}

        def views() -> list[dict[str, Any]]:
            return [
                view(seen.get(str(n)), LARGE if n == body.get('open') else SMALL) for n, view in enumerate(self.views)
            ]

        site = dict(faults=self.metrics.faults(), events=self.history.serial, may_draw=bool(self.monitor.site.file))
        return web.json_response(dict(site, cameras=await asyncio.to_thread(views)))

    async def draw(self, request: web.Request) -> web.Response:
        change, file = await _body(request), self.monitor.site.file
        watcher = next((each for each in self.monitor.watchers if each.camera.name == change.get('camera')), None)
        if not (file and watcher):
            raise UserError("Drawing needs a site's file, and one of its cameras.")
        return await self._edit(lambda: drawing.apply(file, watcher, change))

    async def mark(self, request: web.Request) -> web.Response:
        body, log = await _body(request), self.monitor.log

        def mark() -> dict[str, Any]:
            if not (found := self.history.search(dict(id=str(body.get('id')) or '-'))):
                raise UserError('There is no such event.')
            event, is_false = found[0], body.get('is_false') is not False
            folder = (false_alarms.keep if is_false else false_alarms.withdraw)(log.folder, event)
            if is_false != event['is_false']:
                log.add(event['camera'], 'false_alarm' if is_false else 'true_alarm', 'notice', of=event['id'])
                log.wait()
                self.history.wait()
            return dict(folder=folder and str(folder))

        return await self._edit(mark)

    async def _edit(self, edit: Any) -> web.Response:
        def alone() -> Any:
            with self._editing:
                return edit()

        try:
            return web.json_response(await asyncio.to_thread(alone) or {})
        except OSError as error:
            raise UserError(f'It cannot be saved: {error}. Check the permissions and the free space.') from None


async def _start(runner: web.AppRunner, access: Access) -> None:
    await runner.setup()
    await web.SockSite(runner, access.socket).start()


@contextmanager
def serving(monitor: Monitor, access: Access) -> Iterator[None]:
    """Enter it before the monitor runs."""
    quiet = logging.Logger('page')  # a malformed request is the sender's fault, and no reason for a traceback
    quiet.addFilter(
        lambda record: not isinstance(record.exc_info and record.exc_info[1], HttpProcessingError | ConnectionError)
    )
    with closing(History(monitor.site.out)) as history, closing(asyncio.new_event_loop()) as loop:
        application = Page(monitor, access, history).application()
        runner = web.AppRunner(application, access_log=None, logger=quiet, shutdown_timeout=0.5)
        (thread := threading.Thread(target=loop.run_forever, daemon=True)).start()
        try:
            asyncio.run_coroutine_threadsafe(_start(runner, access), loop).result()
            yield
        finally:
            asyncio.run_coroutine_threadsafe(runner.cleanup(), loop).result()
            loop.call_soon_threadsafe(loop.stop)
            thread.join()
