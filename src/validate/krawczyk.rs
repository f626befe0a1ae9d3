//! Krawczyk's test for a zero of a square system.

use ndarray::ArrayView2;

use super::approximate_inverse;
use crate::number::Enclosure;

/// What is known of the zeros in a box.
#[derive(Clone, Debug)]
pub enum Zeros<E> {
    /// There is exactly one, and these enclose its offset from the centre.
    One(Vec<E>),
    /// There is none.
    None,
    /// The test decided nothing.
    Unknown,
}

/// Counts the zeros of a C¹ map f on the box X of half-widths `radii` about a centre c.
///
/// `value` holds f(c), and `jacobian` holds df on all of X. For any matrix C, every zero in X lies
/// in c + K, where K = −C·f(c) + (I − C·df(X))(X − c). So if c + K misses X there is none. If it
/// lies in the interior of X there is exactly one, and every matrix in `jacobian` is regular.
///
/// Shapes that differ, or a radius that is negative or NaN, decide nothing.
pub fn krawczyk<E: Enclosure>(value: &[E], jacobian: ArrayView2<E>, radii: &[f64]) -> Zeros<E> {
    if radii.is_empty()
        || !radii.iter().all(|&radius| radius >= 0.0)
        || value.len() != radii.len()
        || jacobian.dim() != (radii.len(), radii.len())
    {
        return Zeros::Unknown;
    }
    let Some(inverse) = approximate_inverse(jacobian) else { return Zeros::Unknown };
    let context = value[0].context();
    let mut offsets = Vec::with_capacity(radii.len());
    let mut interior = true;
    for (i, row) in inverse.rows().into_iter().enumerate() {
        let row: Vec<E> = row.iter().map(|&c| E::exact(context, c)).collect();
        let contraction = jacobian.columns().into_iter().enumerate().map(|(j, column)| {
            let identity = E::integer(context, (i == j).into());
            (identity - E::dot(context, row.iter().zip(column))).abs().scaled(radii[j])
        });
        let spread = E::total(context, contraction);
        let offset = (-E::dot(context, row.iter().zip(value))).widened(&spread);
        let bounds = offset.bounds();
        if bounds.lo > radii[i] || bounds.hi < -radii[i] {
            return Zeros::None;
        }
        interior &= bounds.magnitude() < radii[i];
        offsets.push(offset);
    }
    if interior { Zeros::One(offsets) } else { Zeros::Unknown }
}
