#include "numeric/hmm/hmm.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "numeric/hmm/kernel.hpp"

namespace adata::numeric {
namespace {

/// Each read starts at step 0 with a model of its own, so any reads can share a batch.
void decode_batch(std::span<const HmmCase> cases, Buffer<lanes::Numbers>& posterior,
                  std::vector<std::vector<float>>& results) {
  const bool by_base = cases.front().model->transitions == Transitions::Distance;
  const auto length_of = [&](const HmmRead& read) {
    return by_base ? read.span().size() : read.called().size();
  };
  lanes::Models models;
  Index longest = 0;
  for (std::size_t lane = 0; lane < lanes::kWidth; ++lane) {
    const HmmCase& one = cases[std::min(lane, cases.size() - 1)];
    models.set(lane, *one.model);
    longest = std::max(longest, length_of(one.read));
  }
  std::vector<lanes::Column> steps(longest);
  for (std::size_t lane = 0; lane < cases.size(); ++lane) {
    const HmmRead read = cases[lane].read;
    const Index* const positions = read.sites().positions.data();
    const auto [first, end] = read.called();
    for (Index site = first; site < end; ++site) {
      steps[by_base ? positions[site] - positions[first] : site - first].codes[lane] =
          static_cast<std::uint8_t>(read.symbol(site) + 1);
    }
    steps.front().codes[lane] |= lanes::kFirst;
  }
  lanes::smooth(steps, models, posterior, nullptr);
  for (std::size_t lane = 0; lane < cases.size(); ++lane) {
    std::vector<float>& own = results.emplace_back(length_of(cases[lane].read));
    for (std::size_t t = 0; t < own.size(); ++t) own[t] = static_cast<float>(posterior[t][lane]);
  }
}

}  // namespace

HmmModel HmmModel::normalised() const {
  static constexpr double kLeast = 1e-9;
  const auto possible = [](double chance) { return std::clamp(chance, kLeast, 1 - kLeast); };
  HmmModel model = *this;
  double contrast = 0;
  for (Emission& emission : model.emissions) {
    emission = {possible(emission.accessible), possible(emission.covered)};
    contrast += emission.accessible - emission.covered;
  }
  if (contrast < 0) {
    for (Emission& emission : model.emissions) std::swap(emission.accessible, emission.covered);
    std::swap(model.leave_accessible, model.leave_protected);
    model.start_accessible = 1 - start_accessible;
  }
  // Past a half, the next base would be likelier to differ than to agree.
  const double most = transitions == Transitions::Distance ? 0.49 : 1 - kLeast;
  model.leave_accessible = std::clamp(model.leave_accessible, kLeast, most);
  model.leave_protected = std::clamp(model.leave_protected, kLeast, most);
  if (transitions == Transitions::Distance) {
    model.start_accessible =
        model.leave_protected / (model.leave_accessible + model.leave_protected);
  }
  model.start_accessible = possible(model.start_accessible);
  return model;
}

double HmmModel::reach(double gap) const {
  if (transitions == Transitions::Site) return 1;
  const double mixing = leave_accessible + leave_protected;
  return -std::expm1(gap * std::log1p(-mixing)) / mixing;
}

HmmModel::Emission HmmModel::likelihood(int symbol) const {
  if (symbol < 0) return {1, 1};
  const Emission& emission = emissions[symbol / 2];
  return symbol % 2 == 1 ? emission : Emission{1 - emission.accessible, 1 - emission.covered};
}

HmmRead::HmmRead(const BinaryCalls& calls, Index read, const HmmSites& sites)
    : calls_(&calls), read_(read), sites_(&sites) {
  const auto words = calls.row(read);
  for (Index word = 0; word < std::ssize(words); ++word) {
    const std::uint64_t bits = words[word].called;
    if (bits == 0) continue;
    if (called_.empty()) called_.begin = 64 * word + std::countr_zero(bits);
    called_.end = 64 * (word + 1) - std::countl_zero(bits);
  }
}

Range HmmRead::span() const {
  if (called_.empty()) return {};
  return {sites_->positions[called_.begin], sites_->positions[called_.end - 1] + 1};
}

std::vector<std::vector<float>> hmm_posteriors(std::span<const HmmCase> cases) {
  std::vector<std::vector<float>> results;
  Buffer<lanes::Numbers> posterior;
  for (std::size_t at = 0; at < cases.size(); at += lanes::kWidth)
    decode_batch(cases.subspan(at, std::min(lanes::kWidth, cases.size() - at)), posterior, results);
  return results;
}

std::vector<float> hmm_viterbi(const HmmCase& one) {
  const HmmModel& model = *one.model;
  const std::vector<Index>& positions = one.read.sites().positions;
  const auto [first, end] = one.read.called();
  // For each site and state, whether the best path to it came from the accessible state.
  std::vector<std::array<bool, 2>> from_open(end - first);
  double open = model.start_accessible;
  double covered = 1 - open;
  for (Index site = first; site < end; ++site) {
    if (site > first) {
      const double reach = model.reach(static_cast<double>(positions[site] - positions[site - 1]));
      const double leave = reach * model.leave_accessible;
      const double enter = reach * model.leave_protected;
      const std::array to_covered{covered * (1 - enter), open * leave};
      const std::array to_open{covered * enter, open * (1 - leave)};
      from_open[site - first] = {to_covered[1] > to_covered[0], to_open[1] > to_open[0]};
      covered = std::ranges::max(to_covered);
      open = std::ranges::max(to_open);
    }
    const HmmModel::Emission likelihood = model.likelihood(one.read.symbol(site));
    const double total = open * likelihood.accessible + covered * likelihood.covered;
    open *= likelihood.accessible / total;
    covered *= likelihood.covered / total;
  }
  std::vector<float> path(from_open.size());
  bool is_open = open >= covered;
  for (std::size_t t = path.size(); t-- > 0;) {
    path[t] = is_open ? 1 : 0;
    is_open = from_open[t][is_open ? 1 : 0];
  }
  return path;
}

}  // namespace adata::numeric
