//! Krawczyk's test, subdivision and budgets.

use std::time::Duration;

use minsurf::number::{Ball, Bounds, Enclosure, Scalar};
use minsurf::validate::{Budget, Exhausted, Step, Zeros, krawczyk, subdivide};
use ndarray::array;

fn between(lo: f64, hi: f64) -> Ball {
    Ball::from_bounds((), Bounds { lo, hi })
}

/// The test on [−1, 1], for any function with this value at 0 and such slopes.
fn zeros(value: Ball, slope: Ball) -> Zeros<Ball> {
    krawczyk(&[value], array![[slope]].view(), &[1.0])
}

#[test]
fn krawczyk_decides_only_what_holds_for_every_slope() {
    let at = |value: f64| zeros(Ball::exact((), value), between(0.5, 1.5));
    let Zeros::One(offsets) = at(0.45) else { panic!("every slope gives a zero") };
    assert!([-0.9, -0.3].iter().all(|&zero| offsets[0].bounds().contains(zero)));
    for value in [0.55, -0.55, 1.45, -1.45] {
        assert!(matches!(at(value), Zeros::Unknown), "{value}");
    }
    assert!(matches!((at(1.55), at(-1.55)), (Zeros::None, Zeros::None)));
}

#[test]
fn krawczyk_weighs_each_column_by_its_own_radius() {
    let [zero, one] = [0.0, 1.0].map(|value| Ball::exact((), value));
    let jacobian = array![[one, between(-0.2, 0.2)], [zero, one]];
    let test = |radii: &[f64]| krawczyk(&[zero, zero], jacobian.view(), radii);
    assert!(matches!(test(&[1.0, 4.0]), Zeros::One(_)));
    assert!(matches!(test(&[1.0, 6.0]), Zeros::Unknown));
    for radii in [&[1.0][..], &[], &[-1.0, 4.0], &[1.0, f64::NAN]] {
        assert!(matches!(test(radii), Zeros::Unknown), "{radii:?}");
    }
}

#[test]
fn a_domain_error_is_never_read_as_no_root() {
    let (one, poisoned) = (Ball::exact((), 1.0), between(-1.0, 4.0).sqrt());
    assert!(matches!(zeros(poisoned, one), Zeros::Unknown));
    assert!(matches!(zeros(one.scaled(100.0), poisoned), Zeros::Unknown));
    assert!(matches!(zeros(one, between(-1.0, 1.0)), Zeros::Unknown));
}

/// A start and a length.
type Span = (u32, u32);

/// Halves 0..64 down to single numbers.
fn leaves(budget: &Budget) -> (Vec<u32>, Option<(Exhausted, Vec<Span>)>) {
    let step = |&(start, length): &Span| match length {
        1 => Step::Found(start),
        _ => Step::Split(vec![(start, length / 2), (start + length / 2, length / 2)]),
    };
    let examine = |(): &(), boxes: &[_]| boxes.iter().map(step).collect();
    let search = subdivide(vec![(0, 64)], budget, 3, |_| Ok(()), examine);
    (search.found, search.unfinished)
}

#[test]
fn a_subdivision_loses_no_box() {
    let budget = Budget::default();
    assert_eq!(leaves(&budget), ((0..64).collect(), None));
    let cancelled = Budget::default();
    cancelled.clone().cancel();
    for (budget, reason) in [
        (budget.with_boxes(126), Exhausted::Boxes(126)),
        (budget.within(Duration::ZERO).within(Duration::MAX), Exhausted::Time),
        (cancelled, Exhausted::Cancelled),
    ] {
        let (found, Some((why, rest))) = leaves(&budget) else { panic!("{reason} was ignored") };
        assert_eq!((found.len(), why), (0, reason));
        assert_eq!(rest.iter().map(|(_, length)| length).sum::<u32>(), 64);
    }
}

#[test]
fn chunks_of_no_boxes_count_as_chunks_of_one() {
    let examine = |(): &(), boxes: &[u8]| vec![Step::Found(boxes.len())];
    let search = subdivide(vec![7, 8], &Budget::default(), 0, |_| Ok(()), examine);
    assert_eq!(search.complete(), Ok(vec![1, 1]));
}
