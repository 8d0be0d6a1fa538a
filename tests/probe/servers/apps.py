"""The same application for uvicorn and for gunicorn. Neither knows anything about shutting down."""

import time


def seconds(query):
    return int(query.removeprefix("ms=") or 0) / 1000


async def asgi(scope, receive, send):
    import asyncio

    if scope["type"] == "http":
        await asyncio.sleep(seconds(scope["query_string"].decode()))
        await send({"type": "http.response.start", "status": 200, "headers": [(b"content-length", b"0")]})
        await send({"type": "http.response.body"})


def wsgi(environ, start_response):
    time.sleep(seconds(environ["QUERY_STRING"]))
    start_response("200 OK", [("Content-Length", "0")])
    return []
