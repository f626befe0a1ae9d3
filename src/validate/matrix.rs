//! Small matrices of enclosures.

use nalgebra::DMatrix;
use ndarray::{Array2, ArrayView2, Axis};

use crate::number::{Real, Ring};

/// The determinant of a small, nonempty square matrix, by expansion along the first row.
pub fn determinant<R: Ring>(matrix: ArrayView2<R>) -> R {
    let size = matrix.nrows();
    if size == 1 {
        return matrix[[0, 0]].clone();
    }
    let lower = matrix.slice(ndarray::s![1.., ..]);
    let terms = (0..size).map(|column| {
        let others: Vec<usize> = (0..size).filter(|&other| other != column).collect();
        let term = determinant(lower.select(Axis(1), &others).view()) * &matrix[[0, column]];
        if column % 2 == 0 { term } else { -term }
    });
    R::total(matrix[[0, 0]].context(), terms)
}

/// A finite matrix near the inverse of a square one. It is a proposal, with no guarantee.
pub fn approximate_inverse<R: Real>(matrix: ArrayView2<R>) -> Option<Array2<f64>> {
    let (rows, columns) = matrix.dim();
    let estimate = DMatrix::from_fn(rows, columns, |i, j| matrix[[i, j]].estimate());
    let inverse = estimate.lu().try_inverse().filter(|m| m.iter().all(|x| x.is_finite()))?;
    Some(Array2::from_shape_fn((rows, columns), |index| inverse[index]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_determinant_has_its_signs() {
        let vandermonde = Array2::from_shape_fn((4, 4), |(i, j)| (i as f64).powi(j as i32));
        assert_eq!(determinant(vandermonde.view()), 12.0);
    }
}
