"""Times a 26-megapixel INDI image on loopback, from its first byte to pixels, and prints Markdown.

    cargo build --release --example indi_image
    python -m bench.indi --client target/release/examples/indi_image

It needs Linux and the packages in .ci/requirements.txt, and exits with 1 if a target is missed.
The bare decodes use the client's own SIMD decoder, on the same text, already in memory.
"""

import argparse
import json
import math
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from bench.report import Verdict, conclude, print_table
from bench.running import star_frame
from bench.running.stand_in import StandIn
from peers.harness.night import Target

MOST_RATIO = 2
ROUNDS = 21
FORMS = {"One line": 0, "Lines of 72": 72}
BARE = {
    "plain": "Bare, into a new Vec",
    "huge": "Bare, into new huge pages",
    "used": "Bare, into used memory",
}


def measure(client: str, file: Path, line_length: int) -> dict[str, list[float]]:
    """Milliseconds in each round, for the client and for each bare decode."""
    server = StandIn(file.read_bytes(), math.inf, line_length)
    output = subprocess.check_output(
        [client, server.address, file, str(ROUNDS), str(line_length)]
    )
    rounds = [json.loads(line) for line in output.splitlines()]
    ours = [
        1000 * (one["pixels_at"] - exposure.first_byte_utc)
        for one, exposure in zip(rounds, server.exposures, strict=True)
    ]
    return {"ours": ours} | {key: [one[key] for one in rounds] for key in BARE}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--client", required=True)
    client = parser.parse_args().client
    with TemporaryDirectory() as folder:
        file = Path(folder) / "frame.fits"
        file.write_bytes(star_frame.draw(Target(21.0, 44.0)))
        times = {form: measure(client, file, length) for form, length in FORMS.items()}

    print_table(
        f"Median ms of {ROUNDS} rounds",
        ["Base64", "First byte to pixels", "First image", *BARE.values()],
        (
            [form, f"{median(ms['ours']):.1f}", f"{ms['ours'][0]:.1f}"]
            + [f"{median(ms[key]):.1f}" for key in BARE]
            for form, ms in times.items()
        ),
    )
    verdicts = []
    for form, ms in times.items():
        for key in ("plain", "huge"):
            ratio = median(ms["ours"]) / median(ms[key])
            target = f"{form}: within {MOST_RATIO}× of “{BARE[key]}”"
            verdicts.append(Verdict(target, f"{ratio:.2f}×", ratio <= MOST_RATIO))
    return conclude(verdicts)


if __name__ == "__main__":
    sys.exit(main())
