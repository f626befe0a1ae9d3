//! Property-tests the certifier against the closed-form spectrum of the critical catenoid.
//!
//! Networks are trained for random sectors and then damaged by a random amount. Whatever the
//! weights, the enclosure must hold the true eigenvalue; with no damage it must also be narrow.
//!
//!     cargo run --release --example closed_form_spectrum

use minsurf::field::{Layer, Network};
use minsurf::number::Arithmetic;
use minsurf::steklov::certify::{DEFAULT_TOLERANCE, certify_eigenfunction};
use minsurf::steklov::search::{Recipe, train};
use minsurf::steklov::{Eigenfunction, Parity, Problem, Profile, Sector};
use minsurf::validate::Budget;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use rug::Float;

/// δ to about 70 digits, from the solutions (n ∓ tanh t)·exp(±nt).
fn closed_form(Sector { mode, parity }: Sector) -> Float {
    let one = Float::with_val(256, 1);
    let length = (0..300).fold(one.clone(), |length, _| length.coth());
    match (mode, parity) {
        (0, _) => length.square() - 1,
        (1, Parity::Even) => -one,
        (1, Parity::Odd) => one,
        _ => {
            let phase = length.clone() * mode;
            let h =
                if parity == Parity::Even { phase.clone().tanh() } else { phase.clone().coth() };
            ((phase.clone().square() - length.square() + 1) * &h - &phase) / (phase - h)
        }
    }
}

/// The network of `model`, with every bias moved by `shift`.
fn damaged(model: &Eigenfunction, shift: f64) -> minsurf::Result<Eigenfunction> {
    let Profile::Network(network) = model.profile() else { return Ok(model.clone()) };
    let layers = network.layers().iter().map(|Layer { weight, bias }| Layer {
        weight: weight.clone(),
        bias: (bias.rounded() + shift).into(),
    });
    let network = Network::new(layers.collect(), network.activation())?;
    Eigenfunction::new(model.problem().clone(), Profile::Network(network))
}

pub fn main() -> Result<(), Box<dyn std::error::Error>> {
    // Sector 0 even has no eigenvalue.
    let sectors = prop::sample::select(Sector::up_to(8).skip(1).collect::<Vec<_>>());
    let (rng_seed, budget) = (RngSeed::Fixed(0), Budget::default());
    let config = Config { cases: 8, rng_seed, failure_persistence: None, ..Config::default() };
    TestRunner::new(config).run(
        &(sectors, any::<u64>(), -8.0..-1.0),
        |(sector, seed, damage)| {
            let (problem, truth) = (Problem::catenoid(sector)?, closed_form(sector));
            let trained = train(&problem, &Recipe::default(), seed, &budget, &mut |_| {})?.model;
            for shift in [0.0, 10f64.powf(damage)] {
                let model = damaged(&trained, shift)?;
                let proof =
                    certify_eigenfunction(&model, Arithmetic::Ball, &budget, DEFAULT_TOLERANCE);
                let bounds = proof.eigenvalue().proved().ok_or(TestCaseError::fail("undecided"))?;
                println!("{sector:<6}  damage {shift:7.1e}  {:17.14} in {bounds}", truth.to_f64());
                prop_assert!(*bounds.lo() <= truth && truth <= *bounds.hi());
                prop_assert!(shift > 0.0 || bounds.width() <= 1e-10 * truth.to_f64().abs());
            }
            Ok(())
        },
    )?;
    Ok(())
}
