"""Runs random nights on the rig as it is, and then on sabotaged copies that the judge has to catch.

The sabotage is made in a copy of the source, so the rig itself has no switch that turns a check off.

    python scripts/sabotage.py [--nights 300] [--seed 0]
"""

import argparse
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")).resolve()
COPY = TARGET / "sabotage" / "source"
# Apart from other builds, since cargo would take a sabotaged crate for the real one.
BUILT = TARGET / "sabotage" / "built"
NIGHTS_AT_A_TIME = 20


@dataclass(frozen=True)
class Edit:
    file: str
    old: str
    new: str


@dataclass(frozen=True)
class Sabotage:
    name: str
    # So that a night which breaks some other rule does not pass for a catch.
    caught_by: str
    edits: tuple[Edit, ...]


CHECK = "pub fn check(movement: Move, conditions: &Conditions, settings: &Settings) -> Result<Clearance, Refusal> {"
REMEMBERING_CHECK = f"""
thread_local!(pub static CLEARED: std::cell::RefCell<Vec<Move>> = Default::default());
{CHECK}
    if matches!(movement, Move::Slew(_))
        && conditions.busy.is_none()
        && CLEARED.with_borrow(|cleared| cleared.contains(&movement))
    {{
        return Ok(Clearance::Go);
    }}
"""
FILING = "let id = random_hex::<16>()"

SABOTAGES = (
    Sabotage(
        "no floor check",
        "under the limit",
        (
            Edit(
                "checks/limits.rs",
                "_ if altitude < limits.altitude_floor",
                "_ if false && altitude < limits.altitude_floor",
            ),
        ),
    ),
    Sabotage(
        "the verdict from the time of the request is reused",
        "was sent",
        (
            Edit("checks/moves.rs", CHECK, REMEMBERING_CHECK),
            Edit(
                "checks/mod.rs",
                "pub use route::Route;",
                "pub use {moves::CLEARED, route::Route};",
            ),
            Edit(
                "desk/calls.rs",
                FILING,
                f"checks::CLEARED.with_borrow_mut(|all| all.extend(action.movement())); {FILING}",
            ),
        ),
    ),
    Sabotage(
        "no park on rain",
        "of rain",
        (
            Edit(
                "guardian/watch.rs",
                "IncidentKind::UnsafeWeather | IncidentKind::Sunrise =>",
                "IncidentKind::Sunrise =>",
            ),
        ),
    ),
    Sabotage(
        "a restart raises every agent to autopilot",
        "no leave",
        (
            Edit(
                "desk/ledger.rs",
                "for (agent, memory) in agents {",
                "for (mut agent, memory) in agents { agent.grant.level = trust::Level::Autopilot;",
            ),
        ),
    ),
    Sabotage(
        "steps leave no receipt",
        "no receipt",
        (
            Edit(
                "operations/action.rs",
                "self.moves_optics() || *self == Self::Autofocus",
                "true",
            ),
        ),
    ),
    Sabotage(
        "a frame is counted twice",
        "was counted as",
        (
            Edit(
                "sequencer/checkpoint.rs",
                "checkpoint.frames_done += 1;",
                "checkpoint.frames_done += 1 + u32::from(frame.flaw.is_some());",
            ),
        ),
    ),
)


def build() -> Path:
    command = [
        "cargo",
        "build",
        "--quiet",
        "--locked",
        "--profile",
        "trials",
        "-p",
        "nightwarden-trials",
        "--example",
        "nights",
    ]
    subprocess.run(
        command,
        cwd=COPY,
        check=True,
        env={**os.environ, "CARGO_TARGET_DIR": str(BUILT), "CARGO_INCREMENTAL": "1"},
    )
    return BUILT / "trials" / "examples" / "nights"


def play(program: Path, nights: int, seed: int) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [program, str(nights), str(seed)],
        stdout=subprocess.PIPE,
        text=True,
        check=False,
    )


def first_catch(sabotage: Sabotage, nights: int, seed: int) -> str | None:
    originals: dict[Path, str] = {}
    for edit in sabotage.edits:
        path = COPY / "crates/rig/src" / edit.file
        text = originals[path] = path.read_text()
        if text.count(edit.old) != 1:
            sys.exit(
                f"{edit.file} has changed, so the sabotage '{sabotage.name}' has to follow it"
            )
        path.write_text(text.replace(edit.old, edit.new))
    program = build()
    for path, text in originals.items():
        path.write_text(text)
    for done in range(0, nights, NIGHTS_AT_A_TIME):
        for line in play(
            program, min(NIGHTS_AT_A_TIME, nights - done), seed + done
        ).stdout.splitlines():
            if sabotage.caught_by in line:
                return line
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nights", type=int, default=300)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    shutil.rmtree(COPY, ignore_errors=True)
    # With new dates on the files, so that nothing built from an earlier sabotage is taken as fresh.
    shutil.copytree(ROOT / "crates", COPY / "crates", copy_function=shutil.copyfile)
    shutil.copytree(ROOT / "docs", COPY / "docs")
    for name in ("Cargo.toml", "Cargo.lock"):
        shutil.copy(ROOT / name, COPY / name)

    honest = play(build(), options.nights, options.seed)
    print(f"as it is: {honest.stdout.strip()}", flush=True)
    all_is_well = honest.returncode == 0
    for sabotage in SABOTAGES:
        catch = first_catch(sabotage, options.nights, options.seed)
        print(
            f"{sabotage.name}: {catch or f'NOT CAUGHT in {options.nights} nights'}",
            flush=True,
        )
        all_is_well &= catch is not None
    return 0 if all_is_well else 1


if __name__ == "__main__":
    sys.exit(main())
