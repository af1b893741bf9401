#pragma once

#include "numeric/spacing/site_pairs.hpp"

// Whether two properties go together, in *strata* that each have their own shares of both.
namespace adata::numeric {

/// How many would have both if the two were independent.
double expected_with_both(std::span<const Contingency> strata);

/// Mantel and Haenszel's. NaN if it is 0 over 0.
double common_odds_ratio(std::span<const Contingency> strata);

/// The two-sided p-value of the exact test, which for one stratum is Fisher's.
double chance_of_association(std::span<const Contingency> strata);

/// Benjamini and Hochberg's q-values. NaN stands for no test, and stays.
std::vector<double> false_discovery_rates(const std::vector<double>& chances);

}  // namespace adata::numeric
