use sky::{Brief, Light, Local, Night, Pick, Site, Sky, Visibility, find_target, rank, subjects};

const WIDE: (f64, f64) = (230.0, 155.0);
const MEDIUM: (f64, f64) = (100.0, 67.0);
const NARROW: (f64, f64) = (36.0, 24.0);
const NORTH: (f64, f64) = (45.0, -110.0);
const SOUTH: (f64, f64) = (-31.0, 149.0);

struct Case {
    site: Site,
    night: Night,
    field: (f64, f64),
    narrowband: bool,
}

fn case((latitude, longitude): (f64, f64), date: &str, field: (f64, f64), narrowband: bool) -> Case {
    let site = Site::new(latitude, longitude, 0.0).unwrap();
    Case { site, night: Night::beginning_on(site, date.parse().unwrap()), field, narrowband }
}

impl Case {
    fn picks(&self, count: usize, allows: impl Fn(sky::Horizontal) -> bool) -> Vec<Pick> {
        let brief = Brief {
            site: self.site,
            from: self.night.dusk.unwrap(),
            until: self.night.dawn.unwrap(),
            field_arcminutes: Some(self.field),
            narrowband: self.narrowband,
            allows: &|place: Local| allows(place.horizontal(self.site)),
            wants: &|_| true,
            count,
        };
        rank(&brief).picks
    }

    fn top(&self, count: usize) -> Vec<Pick> {
        self.picks(count, |place| place.altitude_degrees >= 15.0)
    }

    #[track_caller]
    fn assert_top_ten_has(&self, names: &[&str]) -> Vec<Pick> {
        let picks = self.top(10);
        let labels: Vec<_> = picks.iter().map(|pick| pick.subject.target.label()).collect();
        println!("{} {:?} {} {labels:?}", self.night.date, self.field, self.narrowband);
        for name in names {
            assert!(labels.iter().any(|label| label.contains(name)), "no {name} in {labels:?}");
        }
        picks
    }
}

fn count_of(picks: &[Pick], lights: &[Light]) -> usize {
    picks.iter().filter(|pick| lights.contains(&pick.subject.light)).count()
}

#[test]
fn every_showpiece_is_read_once_and_every_subject_resolves_by_its_label() {
    let table = include_str!("../../data/showpieces.tsv");
    let names = table.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let all = subjects();
    for (line, subject) in names.zip(&all) {
        assert_eq!(find_target(line.split('\t').next().unwrap()).as_ref(), Ok(&subject.target), "{line}");
        assert_eq!(all.iter().filter(|other| other.target == subject.target).count(), 1, "{line}");
    }
    assert!(all.len() > 11_000, "{}", all.len());
    for subject in &all {
        assert_eq!(find_target(&subject.target.label()).as_ref(), Ok(&subject.target));
    }
}

#[test]
fn a_moonless_northern_night_gives_the_seasons_classics_for_the_field() {
    case(NORTH, "2027-01-07", WIDE, true).assert_top_ten_has(&["Heart", "Rosette", "Pleiades", "Orion"]);
    case(NORTH, "2027-09-01", WIDE, true).assert_top_ten_has(&[
        "North America",
        "Cygnus Loop",
        "M31",
        "Elephant",
    ]);
    case(NORTH, "2027-08-02", NARROW, true).assert_top_ten_has(&["Crescent", "M27", "Bubble"]);
    case(NORTH, "2027-10-29", MEDIUM, false).assert_top_ten_has(&["M33", "Iris", "Pleiades"]);
    let spring = case(NORTH, "2027-04-06", NARROW, false).assert_top_ten_has(&["M51", "M101", "M81", "M106"]);
    assert!(count_of(&spring, &[Light::Galaxy]) >= 8);
}

#[test]
fn a_moonless_southern_night_gives_its_own() {
    case(SOUTH, "2027-04-06", WIDE, true).assert_top_ten_has(&["Carina", "Running Chicken", "Rho Oph"]);
    case(SOUTH, "2027-05-06", NARROW, false).assert_top_ten_has(&["Centaurus A", "M83", "Trifid"]);
    case(SOUTH, "2027-07-04", MEDIUM, true).assert_top_ten_has(&["Lagoon", "Eagle", "NGC 6188"]);
    case(SOUTH, "2027-10-29", NARROW, false).assert_top_ten_has(&["NGC 253", "NGC 1365", "Tarantula"]);
}

#[test]
fn under_a_full_moon_narrowband_keeps_the_nebulae_and_broadband_turns_to_clusters() {
    for (place, date) in [(NORTH, "2027-10-15"), (NORTH, "2027-01-22"), (SOUTH, "2027-05-20")] {
        let filtered = case(place, date, MEDIUM, true).assert_top_ten_has(&[]);
        assert!(count_of(&filtered, &[Light::Emission, Light::Planetary]) >= 7);
        let bare = case(place, date, MEDIUM, false).assert_top_ten_has(&[]);
        assert!(count_of(&bare, &[Light::Cluster]) >= 4 && count_of(&bare, &[Light::Galaxy]) <= 2);
        assert!(filtered.iter().chain(&bare).all(|pick| pick.placing.moon_distance_degrees > 20.0));
    }
}

#[test]
fn the_numbers_agree_with_the_targets_own_visibility() {
    let case = case(NORTH, "2027-01-15", MEDIUM, true);
    for Pick { subject, placing, .. } in case.top(30) {
        let seen = Visibility::of(subject.target.position, case.site, placing.best_time);
        assert!((seen.hours_above_30_in_darkness - placing.hours_above_30).abs() < 0.2, "{subject:?}");
        assert!((seen.now.altitude_degrees - placing.best_altitude_degrees).abs() < 0.05);
        let sky = Sky::at(case.site, placing.best_time);
        let moon = sky.of_date(subject.target.position).separation_degrees(sky.moon());
        assert!((moon - placing.moon_distance_degrees).abs() < 0.05);
    }
}

#[test]
fn a_blocked_part_of_the_sky_offers_nothing_and_a_longer_list_begins_with_the_shorter() {
    let case = case(NORTH, "2027-01-07", MEDIUM, true);
    let northern = case
        .picks(20, |place| !(70.0..290.0).contains(&place.azimuth_degrees) && place.altitude_degrees > 20.0);
    assert!(
        northern.len() == 20 && northern.iter().all(|pick| pick.subject.target.position.dec_degrees() > 25.0)
    );
    assert_eq!(case.picks(10, |_| false), []);
    assert_eq!(case.top(400)[..10], case.top(10));
}
