//! Builds a proof artifact from a saved disc, and checks it as a referee would.
//!
//! ```sh
//! cargo run --release --example certificate -- MODEL PROOF.json
//! ```

use std::error::Error;
use std::path::PathBuf;

use itertools::Itertools;
use minsurf::disc::Disc;
use minsurf::disc::certify::TENSION_TOLERANCE;
use minsurf::number::Arithmetic;
use minsurf::proof::{Certificate, Markup, certify_disc, check};
use minsurf::store::Overwrite;
use minsurf::validate::{Budget, Verdict};

fn main() -> Result<(), Box<dyn Error>> {
    let paths = std::env::args_os().skip(1).map(PathBuf::from).collect_array();
    let [model, path] = paths.ok_or("give a saved disc, and the certificate to write")?;
    let budget = Budget::default();

    let proof = certify_disc(&Disc::load(model)?, Arithmetic::Ball, &budget)
        .with_tension(TENSION_TOLERANCE, &budget);
    let certificate = Certificate::of_disc(&proof).ok_or_else(|| proof.to_string())?;
    certificate.write(&path, Overwrite::Never)?;

    // From here on only the file is used.
    match check(&Certificate::read(&path)?, None, &budget) {
        Verdict::Proved(checked) => print!("{}", checked.statement(Markup::Markdown)),
        Verdict::Disproved(reason) | Verdict::Undecided(reason) => return Err(reason.into()),
    }
    Ok(())
}
