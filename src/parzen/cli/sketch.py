"""`parzen sketch`."""

from pathlib import Path

from parzen.cli import outputs
from parzen.cli.batch import Batch
from parzen.cli.inputs import Request
from parzen.sample.sketch.saved import is_sketch


def run(request: Request, path: Path, json: bool) -> None:
    if request.grouped:
        raise ValueError("A sketch holds one column. Give one --column.")
    outputs.check_target(path, request)
    # `-o *.csv` must not cost the first of the files.
    if path.is_file() and path.stat().st_size and not is_sketch(path):
        raise ValueError(f"-o {path} exists and is not a sketch. Remove it, or name another.")
    data = request.load(sketch=True)
    batch, sketch = Batch(request, data).estimate(data.sketches.__getitem__), data.sketches[None]
    more = {"width": sketch.width}
    sketch.save(path)
    text = outputs.as_json(batch.facts(lambda _: more)) if json else ""
    outputs.finish(batch.notes(), path, text or batch.summary("Sketch", lambda _: more))
