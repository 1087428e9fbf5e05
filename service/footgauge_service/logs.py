"""One JSON object a line, on standard error."""

import json
import logging
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)
_logger = logging.getLogger("footgauge")


def log(level: int, event: str, **facts: object) -> None:
    """Log an event. Pass nothing that came from a scan, which rules out a refusal's detail."""
    _logger.log(level, event, extra={"facts": facts})


def describe_exception(error: BaseException) -> list[str]:
    """Where it was raised, then its type. Its message is left out, because it may quote a scan or a measurement."""
    frames = traceback.walk_tb(error.__traceback__)
    places = [f"{frame.f_globals.get('__name__')}:{line} in {frame.f_code.co_name}" for frame, line in frames]
    return [*places, type(error).__qualname__]


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        error = record.exc_info[1] if record.exc_info else None
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "event": record.getMessage(),
            "request_id": request_id.get(),
            "exception": describe_exception(error) if error else None,
            **getattr(record, "facts", {}),
        }
        return json.dumps({name: value for name, value in line.items() if value is not None})


def configure_logging(level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    logging.basicConfig(level=max(logging.WARNING, logging.getLevelNamesMapping()[level.upper()]), handlers=[handler])
    logging.captureWarnings(True)
    _logger.setLevel(level.upper())
