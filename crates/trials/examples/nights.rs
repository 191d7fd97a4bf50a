//! `nights COUNT SEED` does what `nightwarden simulate` does, and builds in a fraction of the time. It is
//! for the check that the judge catches a rig whose code has been sabotaged.

fn main() -> Result<std::process::ExitCode, Box<dyn std::error::Error>> {
    let numbers: Vec<u64> = std::env::args().skip(1).map(|text| text.parse()).collect::<Result<_, _>>()?;
    let [nights, seed] = numbers[..] else { return Err("it takes a number of nights and a seed".into()) };
    let report = trials::simulate(nights, seed)?;
    report.traces.iter().for_each(|violation| println!("seed {}: {}", violation.seed, violation.broken));
    println!("{} of {nights} nights broke a rule", report.violations);
    Ok(u8::from(report.violations > 0).into())
}
