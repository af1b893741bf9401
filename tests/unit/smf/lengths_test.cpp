#include "../support.hpp"
#include "numeric/lengths/decode_lengths.hpp"

namespace adata::test {
namespace {

using numeric::ContextCalls;
using numeric::LengthModel;
using numeric::LengthTables;

double pick_share(Index least_percent, Index most_percent) {
  return static_cast<double>(pick(least_percent, most_percent)) / 100;
}

/// Its rates reach the most extreme that a model can have.
LengthModel pick_length_model() {
  LengthModel model{.activity_spread = pick_share(0, 80)};
  for (const numeric::RunKind kind : numeric::kRunKinds)
    model.runs.lengths[kind] = numeric::RunLengths::geometric(kind, pick_share(2, 50));
  for (auto& row : model.runs.borders) row = {pick_share(0, 100), pick_share(0, 100)};
  model.rates[numeric::kAccessible].fill(std::min(pick_share(30, 110), numeric::kMostRate));
  model.rates[numeric::kProtected].fill(std::max(pick_share(-3, 10), numeric::kLeastRate));
  model.kind_effects[numeric::kOpen] = pick_share(0, 80);
  return model;
}

/// Patches of any length, in which every call agrees, at sites that may be at every base.
ContextCalls pick_patchy_calls(Index bases) {
  std::mt19937 random(pick(0, 1 << 30));
  const Index spacing = pick(0, 1) == 0 ? 1 : pick(1, 20);
  const Index patch = pick(1, 300);
  ContextCalls calls;
  bool modified = false;
  for (Index at = 0; at < bases; at += 1 + Index(random() % spacing)) {
    modified ^= Index(random() % patch) < spacing;
    calls.push_back({static_cast<std::int32_t>(at),
                     static_cast<std::uint16_t>(random() % numeric::kContexts), modified});
  }
  numeric::find_neighbourhoods(calls);
  return calls;
}

numeric::LengthPosterior posterior_of(const ContextCalls& calls, const LengthTables& tables) {
  return numeric::length_posteriors(std::vector<numeric::LengthCase>{{calls, &tables}}).front();
}

double log_likelihood_of(const ContextCalls& calls, const LengthTables& tables) {
  numeric::chain::Counts counts;
  const numeric::Piece piece{calls, numeric::bases_of(calls), &tables, 0};
  for (const auto& step : numeric::smooth_pieces({&piece, 1}, &counts)) {
    const float total =
        step.accessible[0].back()[0] + step.accessible[1].back()[0] + step.short_protected[0];
    RC_ASSERT((total > -1e-3F && total < 1 + 1e-3F));
  }
  for (const auto& call : calls) counts.log_likelihood += tables.if_protected(call).log_likelihood;
  return counts.log_likelihood;
}

}  // namespace

RC_GTEST_PROP(Lengths, AReadsResultIsTheSameInAnyCompany, ()) {
  const std::array tables{LengthTables(pick_length_model()), LengthTables(pick_length_model())};
  std::vector<numeric::LengthCase> reads;
  for (Index i = pick(1, 18); i > 0; --i)
    reads.push_back({pick_patchy_calls(pick(1, 120)), &tables.at(pick(0, 1))});
  const Index chosen = pick(0, std::ssize(reads) - 1);
  const numeric::LengthPosterior alone = posterior_of(reads[chosen].calls, *reads[chosen].tables);
  const numeric::LengthPosterior together = numeric::length_posteriors(reads)[chosen];
  RC_ASSERT(alone.accessible == together.accessible);
  RC_ASSERT(alone.level == together.level);
}

RC_GTEST_PROP(Lengths, ExtremeCallsStayWithinSinglePrecision, ()) {
  const double value =
      log_likelihood_of(pick_patchy_calls(pick(1, 600)), LengthTables(pick_length_model()));
  RC_ASSERT((std::isfinite(value) && value < 0));
}

RC_GTEST_PROP(Lengths, AllPatternsOfCallsHaveAChanceOfOne, ()) {
  const LengthTables tables(pick_length_model());
  ContextCalls calls{{0, 0, false}};
  for (int i = 0; i < 3; ++i)
    calls.push_back({static_cast<std::int32_t>(calls.back().position + pick(1, 30)), 0, false});
  double total = 0;
  for (unsigned pattern = 0; pattern < 1U << calls.size(); ++pattern) {
    for (std::size_t i = 0; i < calls.size(); ++i) calls[i].modified = (pattern >> i & 1) != 0;
    numeric::find_neighbourhoods(calls);
    total += std::exp(log_likelihood_of(calls, tables));
  }
  RC_ASSERT(std::abs(total - 1) < 1e-3);
}

TEST(Lengths, ALongReadHasNoSeams) {
  LengthModel model;
  for (const numeric::RunKind kind : numeric::kRunKinds)
    model.runs.lengths[kind] = numeric::RunLengths::geometric(kind, 0.05);
  model.rates[numeric::kAccessible].fill(0.6);
  model.rates[numeric::kProtected].fill(0.05);
  const LengthTables tables(model);
  ContextCalls calls;
  for (std::int32_t at = 0; at < 13'000; at += 10) calls.push_back({at, 0, at % 200 < 50});
  const std::vector<float> chances = posterior_of(calls, tables).accessible;
  for (std::size_t at = 2'000; at < 11'000; ++at)
    ASSERT_NEAR(chances[at], chances[at + 200], 1e-3) << at;
}

TEST(Lengths, AContextReadsTheSameFromEitherStrand) {
  EXPECT_EQ(numeric::context_name(numeric::context_at("TTCAGGT", 3)), "TCAGG");
  EXPECT_EQ(numeric::context_name(numeric::context_at("ACCTGAA", 3)), "TCAGG");
  EXPECT_EQ(numeric::context_name(numeric::context_at("CNT", 0)), "AACAT");
}

}  // namespace adata::test
