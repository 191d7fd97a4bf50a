use sky::{J2000, find_target};

#[track_caller]
fn assert_designation(expected: &str, names: &[&str]) {
    for name in names {
        assert_eq!(find_target(name).map(|target| target.designation).as_deref(), Ok(expected), "{name}");
    }
}

#[track_caller]
fn near_matches(name: &str) -> Vec<String> {
    find_target(name).expect_err(name).near_matches
}

fn rows(table: &str) -> impl Iterator<Item = Vec<&str>> {
    table
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .map(|line| line.split('\t').collect())
}

#[test]
fn catalogue_numbers_resolve_however_they_are_spaced() {
    assert_designation("M31", &["M31", "m 31", " M-031 ", "Messier 31", "NGC224", "ngc 0224", "UGC 454"]);
    assert_designation(
        "Sh2-155",
        &["Sh2-155", "sh 2 155", "SH2–155", "Sharpless 155", "Sharpless 2-155", "C9"],
    );
    assert_designation("C14", &["Caldwell 14", "C14"]);
    assert_designation("B33", &["B33", "Barnard 33"]);
    assert_designation("IC 1805", &["IC 1805", "ic1805"]);
}

#[test]
fn common_names_resolve_with_or_without_their_trimmings() {
    assert_designation("M31", &["Andromeda Galaxy", "the andromeda galaxy", "ANDROMEDA"]);
    assert_designation("IC 1805", &["Heart Nebula", "the Heart"]);
    assert_designation(
        "IC 1396",
        &["Elephant's Trunk", "Elephant’s Trunk Nebula", "elephantʼs trunk", "elephants trunk"],
    );
    assert_designation("B33", &["Horsehead", "horse head nebula"]);
    assert_designation("Heart and Soul Nebulae", &["Heart & Soul"]);
}

#[test]
fn stars_resolve_by_name_letter_or_number() {
    assert_designation("Vega", &["Vega", "Véga", "alpha Lyrae", "α Lyr", "alf lyr", "3 Lyrae"]);
    assert_designation("Rigil Kentaurus", &["Alpha Centauri", "α¹ Cen"]);
    assert_designation("Arcturus", &["α Boötis"]);
    assert_designation("Alnilam", &["Alnilam"]);
}

#[test]
fn our_aliases_overrule_the_catalogue() {
    assert_designation("NGC 2024", &["Flame Nebula", "flame"]);
    assert_eq!(find_target("IC 434").unwrap().label(), "IC 434");
    assert_designation("M16", &["Eagle", "Sh2-49"]);
}

#[test]
fn a_target_has_a_label_and_a_kind() {
    let andromeda = find_target("m31").unwrap();
    assert_eq!((andromeda.label().as_str(), andromeda.kind), ("M31 (Andromeda Galaxy)", "galaxy"));
    assert_eq!(find_target("alpha Lyrae").unwrap().label(), "Vega");
}

#[test]
fn well_known_targets_are_where_they_should_be() {
    for (name, ra, dec, arcminutes) in [
        ("M31", "00:42:44.3", "+41:16:09", 0.2),
        ("M51", "13:29:52.7", "+47:11:43", 0.2),
        ("M77", "02:42:40.7", "-00:00:48", 0.2),
        ("M102", "15:06:29.5", "+55:45:48", 0.2),
        ("47 Tuc", "00:24:05", "-72:04:53", 0.5),
        ("Vega", "18:36:56.3", "+38:47:01", 0.1),
        ("Polaris", "02:31:49", "+89:15:51", 0.1),
        ("Mintaka", "05:32:00.4", "-00:17:57", 0.1),
        ("Tulip Nebula", "20:00", "+35:17", 5.0),
        ("Leo Triplet", "11:19:36", "+13:17", 5.0),
    ] {
        let error = find_target(name).unwrap().position.separation_degrees(J2000::parse(ra, dec).unwrap());
        assert!(error * 60.0 < arcminutes, "{name} is {error}° out");
    }
}

#[test]
fn the_messier_caldwell_and_sharpless_catalogues_have_only_the_documented_gaps() {
    let numbers = [("M", 110), ("C", 109), ("Sh2-", 313)];
    let names = numbers.iter().flat_map(|(prefix, last)| (1..=*last).map(move |n| format!("{prefix}{n}")));
    assert_eq!(names.filter(|name| find_target(name).is_err()).collect::<Vec<_>>(), ["Sh2-97", "Sh2-166"]);
}

#[test]
fn every_listed_object_is_found_where_it_is_listed_and_again_by_its_label() {
    for table in [include_str!("../../data/openngc.tsv"), include_str!("../../data/stars.tsv")] {
        for row in rows(table) {
            let target = find_target(row[0]).expect(row[0]);
            assert_eq!(Ok(target.position), J2000::parse(row[2], row[3]), "{}", row[0]);
            assert_eq!(find_target(&target.label()).as_ref(), Ok(&target));
        }
    }
}

#[test]
fn every_alias_resolves_to_its_object() {
    for row in rows(include_str!("../../data/aliases.tsv")).filter(|row| row[0] != "-") {
        let object = find_target(if row[0].contains('+') { row[1] } else { row[0] }).expect(row[0]);
        for name in row[1..].iter().flat_map(|names| names.split('|')).filter(|name| !name.is_empty()) {
            assert_eq!(find_target(name).as_ref(), Ok(&object), "{name}");
        }
    }
}

#[test]
fn names_that_only_look_alike_are_not_merged() {
    for name in ["M1-1", "M 1 1", "M3.1", "M111", "M0", "Sh21", "Sh2", "NGC 22 4", "M31星", "31", "", "the"]
    {
        assert!(find_target(name).is_err(), "{name}");
    }
    assert_designation("Sh2-1", &["Sh2-1", "Sharpless 1"]);
    assert_designation("Sh2-21", &["Sh2-21", "Sharpless 21"]);
}

#[test]
fn nothing_in_the_solar_system_resolves_to_a_nebula() {
    for name in "Sun Sol Moon Luna Mercury Venus Earth Mars Jupiter Saturn Uranus Neptune Pluto".split(' ') {
        assert!(find_target(name).is_err(), "{name}");
    }
}

#[test]
fn an_ambiguous_name_offers_each_meaning() {
    assert_eq!(near_matches("Owl"), ["Owl Cluster", "Owl Nebula"]);
    assert_eq!(near_matches("omicron Orionis"), ["omicron2 Orionis", "omicron1 Orionis"]);
}

#[test]
fn two_names_side_by_side_must_agree() {
    assert_designation("M51", &["M51 Whirlpool Galaxy", "Whirlpool (NGC 5194)", "M 51 - NGC 5194"]);
    assert_eq!(near_matches("M81 M82"), ["M81", "M82"]);
    assert!(find_target("M31 (Whirlpool Galaxy)").is_err());
}

#[test]
fn a_near_miss_is_offered_and_never_taken() {
    for (typed, meant) in [
        ("Andromeda Galxy", "Andromeda Galaxy"),
        ("Betelguese", "Betelgeuse"),
        ("Plieades", "Pleiades"),
        ("Horsehed", "Horsehead Nebula"),
        ("Orion", "Orion Nebula"),
        ("NCG 7000", "NGC 7000"),
        ("7000", "NGC 7000"),
        ("Sh 155", "Sh2-155"),
        ("M311", "M31"),
        ("NGC 7000 mosaic", "NGC 7000"),
    ] {
        assert_eq!(near_matches(typed).first().map(String::as_str), Some(meant), "{typed}");
    }
}

#[test]
fn nonsense_and_overlong_names_get_no_suggestions() {
    assert!(near_matches("qqqqzzzz").is_empty());
    assert!(near_matches(&"Andromeda ".repeat(100_000)).is_empty());
}
