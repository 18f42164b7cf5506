"""Standard output and error when their reader has gone, as in `silvergold train 2>&1 | head`."""

import errno
import io
import sys
from typing import Any

_READER_GONE = (errno.EPIPE, errno.EINVAL) if sys.platform == "win32" else (errno.EPIPE,)


class _Pipe(io.FileIO):
    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno not in _READER_GONE:
                raise
            return memoryview(data).nbytes


def outlive_readers() -> None:
    """From now on this process drops the text that nobody reads, so that its work is finished and saved."""
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if isinstance(stream, io.TextIOWrapper) and stream is getattr(sys, f"__{name}__") and not stream.isatty():
            pipe = _Pipe(stream.fileno(), "w", closefd=False)
            buffer = pipe if stream.write_through else io.BufferedWriter(pipe)
            options: Any = {key: getattr(stream, key) for key in ("errors", "line_buffering", "write_through")}
            setattr(sys, name, io.TextIOWrapper(buffer, stream.encoding, **options))
