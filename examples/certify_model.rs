//! Proves the double points of a saved disc, or of one of the knot paper's checkpoints.
//!
//! `cargo run --release --example certify_model -- MODEL`

use minsurf::disc::Disc;
use minsurf::number::Arithmetic;
use minsurf::proof::certify_disc;
use minsurf::validate::Budget;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let disc = Disc::load(std::env::args_os().nth(1).ok_or("name a model")?)?;
    let proof = certify_disc(&disc, Arithmetic::Ball, &Budget::default());
    if let Some(reason) = proof.reason() {
        return Err(reason.into());
    }
    let points = proof.double_points().points();
    println!("{disc}\ndouble points: exactly {}", points.len());
    for point in points {
        println!("sign {:+} at x in {}, y in {}", point.sign, point.p[0], point.p[1]);
    }
    Ok(())
}
