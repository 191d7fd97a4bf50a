#!/usr/bin/env python3
"""Rebuild openngc.tsv, nebulae.tsv and stars.tsv in crates/sky/data.

crates/sky/data/README.md says how to get the packages that this reads. A wrong position would send
a telescope to the wrong place, so every position is compared with a second source, and what the two
disagree on is left out and listed.
"""

import argparse
import gzip
import io
import json
import math
import re
import sqlite3
import string
import struct
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pyongc

DATA = Path(__file__).resolve().parent.parent / "crates/sky/data"

Position = tuple[float, float]  # RA and Dec, both in degrees

KINDS = {
    "*": "star",
    "**": "double star",
    "*Ass": "group of stars",
    "Cl+N": "cluster with nebula",
    "DrkN": "dark nebula",
    "EmN": "emission nebula",
    "G": "galaxy",
    "GCl": "globular cluster",
    "GGroup": "group of galaxies",
    "GPair": "pair of galaxies",
    "GTrpl": "group of galaxies",
    "HII": "emission nebula",
    "Neb": "nebula",
    "Nova": "nova",
    "OCl": "open cluster",
    "Other": "object",
    "PN": "planetary nebula",
    "RfN": "reflection nebula",
    "SNR": "supernova remnant",
}
PREFIXES = {
    "B": "B",
    "C": "C",
    "Cl": "Cr ",
    "H": "Harvard ",
    "M": "M",
    "SH2-": "Sh2-",
}
KEPT_IDENTIFIERS = re.compile(r"(C|Cl|LBN|Mel|SH 2-|UGC) ?\d+")

# The numbers that charts and imagers use. OpenNGC takes M102 for a second sighting of M101.
PREFERRED_DESIGNATIONS = {"NGC 5866": "M102", "NGC 2239": "NGC 2244", "C9": "Sh2-155"}

# Sharpless's own position misses these. The later one is that of the same nebula in the RCW
# catalogue or, for Sh2-52, in Abell's.
SHARPLESS_CORRECTED = {f"Sh2-{number}" for number in (3, 4, 16, 20, 52, 64)}

# Kept although the sources disagree.
SETTLED = {
    # They are closer than the object is wide.
    *("C99", "IC 336", "NGC 2232"),
    *(f"Sh2-{number}" for number in (72, 88, 126, 150, 171, 199, 231, 268, 277, 310)),
    # The second source breaks the catalogue's order in galactic longitude.
    *(f"Sh2-{number}" for number in (42, 62, 104)),
    # Lynds lists a bright nebula within 2' of Sharpless's position.
    *(f"Sh2-{number}" for number in (195, 233)),
}


@dataclass
class Entry:
    designation: str
    kind: str
    position: Position
    magnitude: float | None = None
    major_arcmin: float | None = None
    minor_arcmin: float | None = None
    common_name: str = ""
    other_names: list[str] = field(default_factory=list)
    names_for_checking: list[str] = field(default_factory=list)

    def row(self) -> str:
        ra, dec = self.position
        measures = (self.magnitude, self.major_arcmin, self.minor_arcmin)
        columns = [
            self.designation,
            self.kind,
            f"{ra % 360 / 15:.5f}",
            f"{dec:.4f}",
            *("" if value is None else f"{value:g}" for value in measures),
            self.common_name,
            "|".join(
                n for n in dict.fromkeys(self.other_names) if n != self.designation
            ),
        ]
        return "\t".join(columns).rstrip()

    def is_confirmed_by(self, others: Iterable[Position]) -> bool:
        """Sources differ on the centre of a wide object, so anywhere inside it will do."""
        tolerance = max(8.0, (self.major_arcmin or 0) / 2)
        return any(
            arcmin_between(self.position, other) <= tolerance for other in others
        )


def arcmin_between(a: Position, b: Position) -> float:
    ra1, dec1, ra2, dec2 = map(math.radians, (*a, *b))
    across = math.sqrt(math.cos(dec1) * math.cos(dec2)) * math.sin((ra1 - ra2) / 2)
    return 120 * math.degrees(
        math.asin(math.hypot(math.sin((dec1 - dec2) / 2), across))
    )


def spelled(code: str) -> str:
    """NGC0224 becomes NGC 224, and C 014 becomes C14."""
    parts = re.fullmatch(r"(SH2-|[A-Za-z]+)0*(\d.*)", code.replace(" ", ""))
    if parts is None:
        raise ValueError(f"{code} is not a catalogue number")
    return PREFIXES.get(parts[1], parts[1] + " ") + parts[2]


class Packages:
    """Readers for the unpacked d3-celestial, siril-common and stellarium-data."""

    def __init__(self, root: Path) -> None:
        self.root = root

    def celestial(self, name: str) -> Any:
        return json.loads((self.root / "package/data" / name).read_text("utf-8"))

    def siril(self, name: str) -> dict[str, Position]:
        text = (self.root / "usr/share/siril/catalogue" / name).read_text("utf-8")
        rows = (
            line.split(";") for line in text.splitlines() if not line.startswith("Code")
        )
        return {r[0]: (float(r[1]) * 15, float(r[2] + r[3].strip())) for r in rows}

    def official_star_names(self) -> set[tuple[str, str]]:
        """Hipparcos numbers with the names for which Stellarium cites the IAU (its sources 6 and 12)."""
        path = self.root / "usr/share/stellarium/skycultures/western/star_names.fab"
        rows = re.findall(
            r'(?m)^ *(\d+)\|_\("(.+?)"\) *([\d,]+)', path.read_text("utf-8")
        )
        return {
            (hip, name)
            for hip, name, cited in rows
            if {"6", "12"} & set(cited.split(","))
        }

    def stellarium_positions(self) -> dict[str, list[Position]]:
        path = self.root / "usr/share/stellarium/nebulae/default/catalog.dat"
        data = gzip.decompress(path.read_bytes())
        stream = io.BytesIO(data)

        def read(code: str) -> Any:
            if code == "s":
                return stream.read(max(read("i"), 0)).decode("utf-16-be")
            return struct.unpack(">" + code, stream.read(struct.calcsize(code)))[0]

        if (read("s"), read("s")) != ("3.16", "standard"):
            raise ValueError(f"{path} has a layout that this script does not know")
        layout = "iddddisddidddddd" + "i" * 14 + "sii" + "s" * 7 + "i" * 5
        columns = {
            "NGC ": 16,
            "IC ": 17,
            "M": 18,
            "C": 19,
            "B": 20,
            "Sh2-": 21,
            "LDN ": 24,
        }
        columns |= {
            "Cr ": 26,
            "Mel ": 27,
            "PGC ": 28,
            "UGC ": 29,
            "HCG ": 37,
            "ESO ": 38,
        }
        positions = defaultdict(list)
        while stream.tell() < len(data):
            record = [read(code) for code in layout]
            position = (math.degrees(record[1]), math.degrees(record[2]))
            for prefix, column in columns.items():
                positions[
                    prefix + str(record[column]).rstrip(string.ascii_lowercase)
                ].append(position)
        return positions


def openngc() -> list[Entry]:
    database = sqlite3.connect(pyongc.DBPATH)
    database.row_factory = sqlite3.Row
    # The NED rows are the separate galaxies of a pair that already has a row.
    rows = database.execute(
        "SELECT * FROM objects WHERE name NOT LIKE '% NED%'"
    ).fetchall()
    entries = {
        spelled(row["name"]): openngc_entry(row) for row in rows if row["type"] in KINDS
    }
    for row in rows:
        if row["type"] == "Dup":
            originals = (entries.get(name) for name in cross_references(row))
            if original := next(filter(None, originals), None):
                original.other_names.append(spelled(row["name"]))
    for name, preferred in PREFERRED_DESIGNATIONS.items():
        entries[name].designation = preferred
    # OpenNGC describes the star Sadr here. Imagers mean the nebulae around it.
    entries["IC 1318"].kind, entries["IC 1318"].magnitude = "emission nebula", None
    return list(entries.values())


def cross_references(row: sqlite3.Row) -> Iterator[str]:
    for catalogue in ("NGC", "IC"):
        if row[catalogue]:
            yield spelled(catalogue + row[catalogue])


def openngc_entry(row: sqlite3.Row) -> Entry:
    name = spelled(row["name"])
    listed = [code.strip() for code in (row["identifiers"] or "").split(",")]
    codes = [spelled(code) for code in listed if KEPT_IDENTIFIERS.fullmatch(code)]
    names = [n.removeprefix("the ") for n in (row["commonnames"] or "").split(",") if n]
    return Entry(
        designation=spelled("M" + row["messier"]) if row["messier"] else name,
        kind=KINDS[row["type"]],
        position=(math.degrees(row["ra"]), math.degrees(row["dec"])),
        magnitude=row["bmag"] if row["vmag"] is None else row["vmag"],
        major_arcmin=row["majax"],
        minor_arcmin=row["minax"],
        common_name=names[0] if names else "",
        other_names=[name, *codes, *names[1:]],
        # A lettered part, such as NGC 247A, is often known elsewhere only by these.
        names_for_checking=[
            name.rstrip(string.ascii_uppercase),
            *(spelled(code) for code in listed if re.fullmatch(r"PGC ?\d+", code)),
        ],
    )


def nebulae(packages: Packages) -> Iterator[Entry]:
    features = packages.celestial("dsos.20.json")["features"]
    later = {feature["id"].replace("Sh2 ", "Sh2-"): feature for feature in features}
    for file, kind in (("sh2.txt", "nebula"), ("ldn.txt", "dark nebula")):
        for code, position in packages.siril(file).items():
            entry = Entry(code.replace("LdN-", "LDN "), kind, position)
            if feature := later.get(entry.designation):
                sizes = [float(s) for s in feature["properties"]["dim"].split("x") if s]
                if kind == "nebula" and any(sizes):
                    entry.major_arcmin, entry.minor_arcmin = (
                        max(sizes),
                        min(sizes) or None,
                    )
                if entry.designation in SHARPLESS_CORRECTED:
                    entry.position = tuple(feature["geometry"]["coordinates"])
            yield entry


def stars(packages: Packages) -> list[Entry]:
    """The naked-eye stars that have a proper name, a Greek letter or a Flamsteed number."""
    labels = packages.celestial("starnames.json")
    official_names = packages.official_star_names()
    constellations = packages.celestial("constellations.json")["features"]
    genitives = {
        c["id"]: " ".join(c["properties"]["gen"].split()) for c in constellations
    }
    genitives |= {"Boo": "Bootis", "CrA": "Coronae Australis", "Cru": "Crucis"}

    entries = []
    holders: dict[str, list[Entry]] = defaultdict(list)
    features = packages.celestial("stars.6.json")["features"]
    for star in sorted(features, key=lambda star: star["properties"]["mag"]):
        hip = str(star["id"])
        label = labels.get(hip, {})
        entry = Entry(
            "",
            "star",
            tuple(star["geometry"]["coordinates"]),
            star["properties"]["mag"],
        )
        names = [label["name"]] if (hip, label.get("name")) in official_names else []
        names = (
            ["Schedar", *names] if names == ["Shedar"] else names
        )  # the IAU's spelling
        for letter in star_letters(label):
            names += [f"{letter} {genitives[label['c']]}", f"{letter} {label['c']}"]
        for name in dict.fromkeys(names):
            # Of a close pair the brighter takes the shared name. Stars far apart leave it ambiguous.
            if not any(
                arcmin_between(entry.position, e.position) < 10 for e in holders[name]
            ):
                holders[name].append(entry)
                entry.other_names.append(name)
        entries.append(entry)
    for entry in entries:
        entry.designation = next(
            (n for n in entry.other_names if len(holders[n]) == 1), ""
        )
    return [entry for entry in entries if entry.designation]


def star_letters(label: dict[str, str]) -> Iterator[str]:
    if greek := re.fullmatch(r"([α-ω])(\d?)", label.get("bayer", "")):
        letter = (
            unicodedata.name(greek[1]).split()[-1].lower().replace("lamda", "lambda")
        )
        yield from (letter + greek[2], letter)
    if label.get("flam", "").isdigit():
        yield label["flam"]


def confirmed(
    entries: Iterable[Entry], references: dict[str, list[Position]]
) -> Iterator[Entry]:
    for entry in entries:
        names = dict.fromkeys(
            (entry.designation, *entry.other_names, *entry.names_for_checking)
        )
        others = [position for name in names for position in references.get(name, [])]
        if entry.is_confirmed_by(others) or entry.designation in SETTLED:
            yield entry
        else:
            gaps = [f"{arcmin_between(entry.position, other):.0f}'" for other in others]
            print(
                f"left out {entry.designation} ({entry.kind}): {', '.join(gaps) or 'one source'}"
            )


def write(name: str, credit: str, entries: Iterable[Entry]) -> None:
    header = [
        f"# {credit}",
        "# Written by scripts/build_names.py. See README.md, and put changes in aliases.tsv.",
        "# designation, kind, RA (hours), Dec, magnitude, major and minor axis (arcmin), name, other names",
    ]
    rows = [entry.row() for entry in entries]
    (DATA / name).write_text("\n".join(header + rows) + "\n", "utf-8")
    print(f"wrote {len(rows)} objects to {name}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "unpacked", type=Path, help="the folder that the packages were unpacked in"
    )
    packages = Packages(parser.parse_args().unpacked)
    references = packages.stellarium_positions()
    for file in ("ngc.txt", "ic.txt"):
        for code, position in packages.siril(file).items():
            references[spelled(code)].append(position)
    write(
        "openngc.tsv",
        "Adapted from OpenNGC, copyright 2017 Mattia Verga, under CC-BY-SA-4.0 (LICENSE.openngc).",
        confirmed(openngc(), references),
    )
    write(
        "nebulae.tsv",
        "From the catalogues of Sharpless (1959) and Lynds (1962). Sizes: LICENSE.d3-celestial.",
        confirmed(nebulae(packages), references),
    )
    write(
        "stars.tsv",
        "Hipparcos stars, from d3-celestial, copyright 2015 Olaf Frohn (LICENSE.d3-celestial).",
        stars(packages),
    )


if __name__ == "__main__":
    main()
