#pragma once

#include "numeric/hmm/hmm.hpp"

// Whether calls bear out two states. Baum-Welch finds two in anything: in noise, in reads on which
// the enzyme worked more or less hard, and in sites that it likes more or less.
namespace adata::numeric {

/// Whether a model that was fitted to the reads stands for patches along them. It must beat one
/// rate by the Bayesian information criterion and halve the chance of a 1 in some channel, and
/// the reads must be patchy enough to account for its states.
bool shows_two_states(std::span<const HmmRead> reads, const HmmFit& fit);

/// Whether reads that share their sites have strong patches of their own. An enzyme's likes give
/// all reads the same ones, however those cluster.
bool differ_in_patches(std::span<const HmmRead> reads);

/// Whether the reads have no patches, and one state explains them far better than a model that was
/// fitted to others. A few calls never do.
bool contradicts(std::span<const HmmRead> reads, const HmmModel& model, Task& task);

}  // namespace adata::numeric
