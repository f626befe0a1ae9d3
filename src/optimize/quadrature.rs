//! Floating-point quadrature.

use std::num::NonZeroUsize;

/// The Gauss–Legendre nodes and weights on [0, 1], in increasing order. There is at least one.
pub fn gauss_legendre(count: usize) -> Vec<(f64, f64)> {
    let rule =
        gauss_quad::GaussLegendre::new(NonZeroUsize::new(count).unwrap_or(NonZeroUsize::MIN));
    let pairs = rule.as_node_weight_pairs().iter();
    let mut nodes: Vec<_> = pairs.map(|&(x, w)| (0.5 + 0.5 * x, 0.5 * w)).collect();
    nodes.sort_by(|a, b| a.0.total_cmp(&b.0));
    nodes
}
