#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// A site's *context* is the five bases around it, read on the strand where its middle one is A or
// C.
namespace adata::numeric {

inline constexpr int kContexts = 512;

/// The context of the base at `at`. Unknown neighbours count as A.
std::uint16_t context_at(std::string_view sequence, std::size_t at);

/// Such as "TCAGG".
std::string context_name(int context);

/// For each context, the chance of a modified call in one state.
using ContextRates = std::array<double, kContexts>;

/// What the calls in one state say of each context.
struct ContextCounts {
  std::array<double, kContexts> calls{};
  std::array<double, kContexts> modified{};
  /// How many more are modified than the model expects.
  std::array<double, kContexts> excess{};

  ContextCounts& operator+=(const ContextCounts& other);
};

/// Rates that fit the counts, and keep the pattern of `prior` where calls are few: `prior_calls` of
/// them count as much as it does, or more if the outer bases show no effect. Without that number,
/// only the overall level is fitted.
ContextRates estimate_rates(const ContextCounts& counts, const ContextRates& present,
                            const ContextRates& prior, std::optional<double> prior_calls);

/// No caller is so sure that one call could prove a state.
inline constexpr double kLeastRate = 0.001;
inline constexpr double kMostRate = 0.995;

}  // namespace adata::numeric
