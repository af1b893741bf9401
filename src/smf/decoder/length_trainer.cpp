#include "smf/decoder/length_trainer.hpp"

#include <algorithm>

#include "smf/model/whole_reads.hpp"

namespace adata::smf {
namespace {

std::vector<numeric::TrainingRead> training_pieces(std::span<const PlacedRead> reads) {
  // However deep an amplicon is, it is one locus. A protein that is always bound at a context's
  // only site would pass for the enzyme's dislike, and the gaps between its sites for typical
  // lengths.
  constexpr double kMostDepth = 30;
  std::vector<numeric::TrainingRead> pieces;
  for (const PlacedRead& own : reads) {
    const Index middle = (own.span.begin + own.span.end) / 2;
    const auto depth = static_cast<double>(std::ranges::count_if(reads, [&](const PlacedRead& one) {
      return one.strand == own.strand && one.span.begin <= middle && middle < one.span.end;
    }));
    const numeric::ContextCalls calls = context_calls(own.calls);
    // Pieces of like lengths keep a batch's lanes busy.
    const Index count = ceil_div(own.calls.span().size(), kWholeReadWindow);
    const Index length = ceil_div(own.calls.span().size(), count);
    for (auto first = calls.begin(); first != calls.end();) {
      const auto end = std::ranges::lower_bound(calls, first->position + length, {},
                                                &numeric::ContextCall::position);
      pieces.push_back({{first, end}, kMostDepth / std::max(depth, kMostDepth)});
      first = end;
    }
  }
  return pieces;
}

}  // namespace

std::uint64_t hash_of_name(std::string_view name) {
  // FNV-1a and SplitMix's finish, which unlike std::hash are the same everywhere.
  std::uint64_t hash = 0xCBF29CE484222325;
  for (const char c : name) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001B3;
  hash = (hash ^ hash >> 30) * 0xBF58476D1CE4E5B9;
  hash = (hash ^ hash >> 27) * 0x94D049BB133111EB;
  return hash ^ hash >> 31;
}

LengthTrainer::LengthTrainer(std::shared_ptr<const LengthDecoder> decoder,
                             const numeric::HmmModel& simple, const HmmOptions& options)
    : decoder_(std::move(decoder)),
      shares_runs_(*options.fit_strategy == FitStrategy::SharedTransitions),
      start_(decoder_->unshaped(simple)),
      prior_{.rates = start_.rates} {}

void LengthTrainer::fix_pattern(int state, numeric::ContextCounts counts) {
  constexpr double kPriorCalls = 20;
  numeric::ContextRates& rates = prior_.rates[state];
  for (int i = 0; i < numeric::kContexts; ++i)
    counts.excess[i] = counts.modified[i] - counts.calls[i] * rates[i];
  rates = numeric::estimate_rates(counts, rates, rates, kPriorCalls);
  prior_.fixes_rates[state] = true;
}

FittedModel LengthTrainer::fit_pool(std::span<const PlacedRead> reads, Task& task) {
  FittedModel pool = fit_sample(reads, task);
  start_ = *pool.model->parameters().learned;
  prior_.runs = start_.runs;
  prior_.rates = start_.rates;
  prior_.fixes_runs = shares_runs_;
  return pool;
}

FittedModel LengthTrainer::fit_sample(std::span<const PlacedRead> reads, Task& task) const {
  const numeric::LengthFit fit = numeric::fit_lengths(training_pieces(reads), start_, prior_, task);
  return {decoder_->model_of(fit), fit.log_likelihoods};
}

}  // namespace adata::smf
