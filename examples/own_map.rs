//! Proves the double points of a map that is written by hand.
//!
//! `cargo run --release --example own_map`

use minsurf::disc::certify::{DiscMap, double_points};
use minsurf::number::{Arithmetic, Scalar};
use minsurf::validate::Budget;

/// Whitney's map (x², y, x(x² − ¼), xy), which has one double point.
struct Whitney;

impl DiscMap for Whitney {
    fn dimension(&self) -> usize {
        4
    }

    fn evaluate<S: Scalar>(&self, x: &S, y: &S) -> Vec<S> {
        let quarter = S::ratio(x.context(), 1, 4);
        vec![x.squared(), y.clone(), (x.squared() - quarter) * x, x.times(y)]
    }
}

fn main() {
    let found = double_points(&Whitney, Arithmetic::Ball, &Budget::default());
    println!("{found}");
    assert_eq!(found.self_intersection(), Some(-1));
}
