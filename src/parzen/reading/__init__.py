"""Read columns of numbers from CSV and its relatives, Excel, Parquet and JSON.

Data flows one way: `source` (bytes) → `delimited`, `workbook`, `parquet` or `documents` (cells) →
`converter` (numbers and dates) → `files` (tables) → `pipeline` (each group's values). Reading a
whole file is streaming it and joining the chunks.
"""

from parzen.data.prices import stream_returns
from parzen.data.table import Table
from parzen.reading.files import read, read_table, stream
from parzen.reading.options import Options
from parzen.reading.pipeline import Loaded, load

__all__ = ["Loaded", "Options", "Table", "load", "read", "read_table", "stream", "stream_returns"]
