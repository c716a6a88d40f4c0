"""Coverage-guided fuzzing of the codec. `python -m tests.fuzz.codec SECONDS`; a failing input is saved in the cwd."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import atheris

with atheris.instrument_imports(include=["schemas"]):
    from tests.schemas.samples import CODEC, SAMPLES, check_any_bytes

if __name__ == "__main__":
    with TemporaryDirectory() as corpus:
        for record in SAMPLES:
            Path(corpus, type(record).__name__).write_bytes(CODEC.encode(record))
        limits = [f"-max_total_time={sys.argv[1]}", "-timeout=5", "-rss_limit_mb=512", "-max_len=8192"]
        atheris.Setup([sys.argv[0], corpus, *limits], check_any_bytes)
        atheris.Fuzz()
