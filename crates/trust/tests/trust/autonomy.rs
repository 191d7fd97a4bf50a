//! What runs without asking.

use std::fmt::Write;

use strum::VariantArray;
use trust::{
    Doer, Level, Permit, Playbook, PlaybookTier, Promotion, RoutineLevel, RunResult, Standing, Weighing,
    permit,
};

fn step(playbook: Playbook, tier: PlaybookTier) -> Weighing {
    Weighing {
        playbook: Some((playbook, tier)),
        moves: playbook.moves_mount(),
        restarts: playbook == Playbook::RestartPhd2,
        ..Weighing::default()
    }
}

fn doers(dial: Level) -> Vec<Doer> {
    let routines = RoutineLevel::VARIANTS.iter().map(|&level| Doer::Routine { dial, level, by_hand: false });
    [Doer::Guardian, Doer::Operator(dial)].into_iter().chain(routines).chain([Doer::Draft]).collect()
}

#[test]
fn dial_by_tier_by_playbook_by_routine_level() {
    let mut table = String::new();
    let mut row = |cells: Vec<&str>| {
        writeln!(table, "{}", cells.iter().map(|cell| format!("{cell:18}")).collect::<String>().trim_end())
            .unwrap()
    };
    row(vec![
        "playbook",
        "tier",
        "dial",
        "Guardian",
        "operator",
        "Assisted",
        "Trusted",
        "Zero-touch",
        "draft",
    ]);
    for &playbook in Playbook::VARIANTS {
        for &tier in PlaybookTier::VARIANTS
            .iter()
            .filter(|&&tier| (playbook, tier) != (Playbook::SafePark, PlaybookTier::Silent))
        {
            for &dial in Level::VARIANTS {
                let verdicts = doers(dial).into_iter().map(|doer| match permit(doer, step(playbook, tier)) {
                    // Its only park is protection, which has no tier, and it leaves focus to the run.
                    _ if doer == Doer::Guardian
                        && matches!(playbook, Playbook::SafePark | Playbook::RerunAutofocus) =>
                    {
                        "-"
                    }
                    Permit::Run { notify: true } => "runs, notifies",
                    Permit::Run { notify: false } => "runs",
                    Permit::Ask(_) => "asks",
                    Permit::Forbidden => "forbidden",
                    Permit::Off => "nothing",
                });
                row([playbook.name(), tier.into(), dial.into()].into_iter().chain(verdicts).collect());
            }
        }
    }
    insta::assert_snapshot!(table);
}

#[test]
fn nobody_runs_what_is_forbidden_or_moves_under_halt() {
    for &dial in Level::VARIANTS {
        for (doer, &playbook) in doers(dial)
            .into_iter()
            .flat_map(|doer| Playbook::VARIANTS.iter().map(move |playbook| (doer, playbook)))
        {
            let step = step(playbook, PlaybookTier::Notify);
            assert!(matches!(
                permit(doer, Weighing { is_never_allowed: true, ..step }),
                Permit::Forbidden | Permit::Off
            ));
            assert!(
                !playbook.moves_mount()
                    || !matches!(permit(doer, Weighing { halted: true, ..step }), Permit::Run { .. })
            );
        }
    }
}

#[test]
fn failures_disable_a_routine_only_in_a_row_and_each_starts_its_count_again() {
    let mut standing = Standing::default();
    standing.set_enabled(true);
    use RunResult::{Failed, NotCounted, Verified};
    for result in [Verified, Verified, Failed, Failed, Verified, Failed, NotCounted, Failed] {
        standing.record(result, Promotion::default());
        assert!(standing.enabled && standing.level == RoutineLevel::Assisted);
    }
    standing.record(Failed, Promotion::default());
    assert!(!standing.enabled);
}
