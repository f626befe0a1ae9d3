//! Stored weights: exact binary numbers that may be longer than 53 bits.

use ndarray::{Array, Array2, Dimension, Ix1, Ix2};
use rug::Float;

use super::Scalar;

/// An array of exact numbers, each the unrounded sum of its entries in a few `f64` arrays.
///
/// The first of these limbs is the array rounded to `f64`, and ordinary weights have no other.
#[derive(Clone, Debug, PartialEq)]
pub struct Stored<D: Dimension> {
    limbs: Vec<Array<f64, D>>,
}

impl<D: Dimension> From<Array<f64, D>> for Stored<D> {
    fn from(array: Array<f64, D>) -> Self {
        Self { limbs: vec![array.as_standard_layout().into_owned()] }
    }
}

impl<D: Dimension> Stored<D> {
    /// The sum of `limbs`, if there is at least one and all have one shape.
    pub fn from_limbs(limbs: Vec<Array<f64, D>>) -> Option<Self> {
        let shape = limbs.first()?.raw_dim();
        limbs.iter().all(|limb| limb.raw_dim() == shape).then_some(Self { limbs })
    }

    /// MPFR numbers, split into as many limbs as their precision fills.
    pub fn from_floats(values: &Array<Float, D>) -> Self {
        let bits = values.iter().map(Float::prec).max().unwrap_or(1);
        let mut rest = values.clone();
        let limbs = (0..bits.div_ceil(f64::MANTISSA_DIGITS)).map(|_| {
            let limb = rest.map(Float::to_f64);
            rest.zip_mut_with(&limb, |rest, part| *rest -= part);
            limb
        });
        Self { limbs: limbs.collect() }
    }

    /// The arrays whose sum this is.
    pub fn limbs(&self) -> &[Array<f64, D>] {
        &self.limbs
    }

    /// The first limb.
    pub fn rounded(&self) -> &Array<f64, D> {
        &self.limbs[0]
    }

    /// Whether no entry is NaN or infinite.
    pub fn is_finite(&self) -> bool {
        self.limbs.iter().flatten().all(|x| x.is_finite())
    }

    /// The entries, on any number type.
    pub fn values<S: Scalar>(&self, context: S::Context) -> Array<S, D> {
        let mut values = self.rounded().mapv(|x| S::exact(context, x));
        for limb in &self.limbs[1..] {
            values.zip_mut_with(limb, |sum, &part| *sum = sum.shifted(part));
        }
        values
    }
}

impl Stored<Ix1> {
    /// Adds entry `i` to all of row `i` of `block`.
    #[inline(always)]
    pub(crate) fn add_to_rows<S: Scalar>(&self, block: &mut Array2<S>) {
        let columns = block.ncols().max(1);
        let entries = block.as_slice_mut().expect("blocks are stored row by row");
        for limb in &self.limbs {
            for (row, &term) in entries.chunks_mut(columns).zip(limb) {
                for entry in row {
                    *entry = entry.shifted(term);
                }
            }
        }
    }
}

impl Stored<Ix2> {
    /// The matrix product `self · block`.
    pub(crate) fn multiply<S: Scalar>(&self, context: S::Context, block: &Array2<S>) -> Array2<S> {
        let block = block.as_standard_layout();
        let entries = block.as_slice().expect("the layout is standard");
        let products = self.limbs.iter().map(|limb| {
            let shape = (limb.nrows(), block.ncols());
            let mut product = Array2::from_elem(shape, S::integer(context, 0));
            S::multiply(limb.view(), entries, product.as_slice_mut().expect("a new array"));
            product
        });
        products.reduce(|sum, part| sum + part).expect("there is a limb")
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;
    use crate::number::Precision;

    #[test]
    fn long_weights_keep_their_bits() {
        let third = Float::with_val(150, 1) / 3u8;
        let stored = Stored::from_floats(&array![[third.clone()]]);
        assert_eq!(stored.values::<Float>(Precision(256))[[0, 0]], third);
        let product = stored.multiply(Precision(256), &array![[Float::with_val(256, 2)]]);
        assert_eq!(product[[0, 0]], third * 2);
    }
}
