"""The routes, and the guards that keep everyone but the GM's own page away from them."""

import os
from collections.abc import Callable
from contextlib import nullcontext
from hmac import compare_digest
from io import BytesIO
from pathlib import Path
from typing import IO, Any

from flask import Flask, Request, Response, abort, jsonify, redirect, request, send_file
from werkzeug.exceptions import HTTPException

from converter import limits
from converter.errors import VttgridError
from converter.files.saving import temporary_folder
from converter.workbench import answers, exporting, light, neighbours, view
from converter.workbench.bench import Bench
from converter.workbench.exporting_all import Exporter
from converter.workbench.shelf import Shelf
from converter.workbench.turns import Turns
from converter.workbench.words import error_words

LOOPBACK = "127.0.0.1"

_PACKAGE = Path(__file__).parent.parent
# Windows takes these from its registry, where other programs spoil them.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_QUESTIONS: dict[str, Callable[..., dict[str, Any]]] = {
    "view": view.view_of,
    "answer": answers.answer,
    "move": answers.move_price,
    "area": answers.area,
    "shade": light.shade_while_dragging,
    "survey": answers.survey,
    "findings": answers.findings,
    "suggestions": view.keep_tracing,
    "guide": answers.guide,
    "neighbours": neighbours.neighbours,
    "export": exporting.export,
    "pulse": lambda bench: {},
}


class _DropRequest(Request):
    """A drop's files go straight to `folder`. Flask would keep each open, and macOS allows only 256."""

    folder: Path
    written: list[IO[bytes]]

    def _get_file_stream(self, *_: object, **__: object) -> IO[bytes]:
        if self.written:
            self.written[-1].close()
        self.written.append((self.folder / str(len(self.written))).open("wb"))
        return self.written[-1]


def _dropped_files(request: Any, folder: Path) -> dict[str, Path]:
    request.folder, request.written = folder, []
    try:
        return {file.filename or "": Path(file.stream.name) for file in request.files.getlist("files")}
    finally:
        for stream in request.written[-1:]:
            stream.close()


def application(shelf: Shelf, key: str) -> Flask:
    app, turns, exporter = Flask(__name__, static_folder=None), Turns(), Exporter(shelf)
    app.request_class = _DropRequest
    app.config.update(MAX_CONTENT_LENGTH=limits.FILE_BYTES, MAX_FORM_PARTS=None)
    vars(app.json)["sort_keys"] = False
    page_files = {
        file.relative_to(_PACKAGE).as_posix(): file
        for folder in ("workbench/page", "pictures/html/page")
        for file in (_PACKAGE / folder).rglob("*.*")
    }

    @app.before_request
    def guard() -> None:
        port, host = request.environ["SERVER_PORT"], request.headers.get("Host", "")
        is_our_host = (host if ":" in host else f"{host}:80") in (f"{LOOPBACK}:{port}", f"localhost:{port}")
        if not is_our_host or request.headers.get("Origin", f"http://{host}") != f"http://{host}":
            abort(403, "The workbench answers only its own page, on this computer.")
        if not compare_digest((request.path.split("/")[1] or request.args.get("key", "")).encode(), key.encode()):
            abort(
                403, "This address lacks the workbench's key. Use the whole one that vttgrid printed when it started."
            )

    @app.after_request
    def restrict(response: Response) -> Response:
        response.headers.update(_HEADERS)
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    @app.errorhandler(Exception)
    def explain(error: Exception) -> Response:
        if isinstance(error, HTTPException):
            return Response(error.description, error.code, mimetype="text/plain")
        is_foreseen = isinstance(error, VttgridError | OSError)
        if not is_foreseen and os.environ.get("VTTGRID_DEBUG"):
            app.logger.exception("")
        words = error_words(error).encode(errors="replace")
        return Response(words, 400 if is_foreseen else 500, mimetype="text/plain")

    @app.get("/")
    def enter() -> Any:
        return redirect(f"/{key}/")

    @app.get(f"/{key}/", defaults={"name": "workbench/page/index.html"})
    @app.get(f"/{key}/<path:name>")
    def page_file(name: str) -> Response:
        file = page_files.get(name) or abort(404)
        return Response(file.read_bytes(), mimetype=_TYPES.get(file.suffix, "text/plain"))

    @app.post(f"/{key}/shelf/drop")
    def drop() -> Response:
        with temporary_folder() as folder:
            files = _dropped_files(request, folder)
            with turns.taken("change"):
                return jsonify(added=shelf.keep(files))

    @app.post(f"/{key}/shelf/<any(list, keep_sample, keep_table, rename, remove):what>")
    def shelve(what: str) -> Response:
        with turns.taken("view"):
            added = [] if what == "list" else getattr(shelf, what)(**request.get_json())
            return jsonify(shelf.listing() | {"added": added})

    @app.post(f"/{key}/exports/<any(state, start, stop, show, dismiss):what>")
    def export_all(what: str) -> Response:
        """Only starting waits for a turn, so that an export can be stopped whatever else is going on."""
        if what != "state":
            with turns.taken() if what == "start" else nullcontext():
                getattr(exporter, what)(**request.get_json())
        return jsonify(exporter.state())

    def bench_for(scene: str) -> Bench:
        return shelf.bench(scene, request.args.get("level") or None)

    @app.post(f"/{key}/scenes/<scene>/card")
    def card(scene: str) -> Response:
        return jsonify(view.card_of(shelf.fresh_bench(scene)))

    @app.get(f"/{key}/scenes/<scene>/art")
    def art(scene: str) -> Response:
        with turns.taken():
            found = bench_for(scene).art_for(players="players" in request.args).art or abort(404)
        data, media_type = view.for_a_browser(found)
        return Response(data, mimetype=media_type, headers={"Cache-Control": "private, max-age=3600"})

    @app.get(f"/{key}/scenes/<scene>/download")
    def download(scene: str) -> Response:
        with turns.taken():
            data = bench_for(scene).exports.get(name := request.args["name"]) or abort(404)
        return send_file(BytesIO(data), "application/octet-stream", as_attachment=True, download_name=name)

    @app.post(f"/{key}/scenes/<scene>/<question>")
    def ask(scene: str, question: str) -> Response:
        """Any question may come with a change, which is made first."""
        asked, answer = request.get_json(), _QUESTIONS.get(question) or abort(404)
        with turns.taken("change" if (change := asked.pop("change", None)) else question):
            made = bench_for(scene).change(**change) if change else {}
            bench = bench_for(scene)  # another, if the change was to the source
            told = {"elsewhere": made.pop("elsewhere", None)}
            return jsonify(answer(bench, **asked | made) | told | bench.versions | {"saving": view.saving_of(bench)})

    return app
