#include "numeric/embedding/distinct_groups.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>
#include <optional>
#include <set>

namespace adata::numeric {
namespace {

/// For each member of a group, whether it lies beyond a cut.
using Sides = std::vector<bool>;

/// The line from the centre of one side to that of the other.
struct Axis {
  Eigen::VectorXf step;
  /// Where each member lies on it, from 0 at the first centre to 1 at the second.
  Eigen::VectorXf places;
  /// The squared distances that telling the sides apart accounts for.
  double explained = 0;
};

std::optional<Axis> axis_between(const Eigen::MatrixXf& points, const Sides& sides) {
  Eigen::VectorXf beyond(points.rows());
  std::ranges::copy(sides, beyond.begin());
  const float far_count = beyond.sum();
  const float near_count = static_cast<float>(beyond.size()) - far_count;
  if (far_count == 0 || near_count == 0) return std::nullopt;
  const Eigen::VectorXf near = points.transpose() * (1 - beyond.array()).matrix() / near_count;
  const Eigen::VectorXf step = points.transpose() * beyond / far_count - near;
  const float square = step.squaredNorm();
  if (square == 0) return std::nullopt;
  return Axis{step, ((points * step).array() - near.dot(step)) / square,
              square * near_count * far_count / (near_count + far_count)};
}

/// Moves each member to the side whose centre is nearer, until none moves or `rounds` are done.
Sides settled(const Eigen::MatrixXf& points, Sides sides, int rounds) {
  for (Sides before; rounds-- > 0 && sides != before;) {
    const std::optional<Axis> line = axis_between(points, sides);
    if (!line) break;
    before = sides;
    for (std::size_t i = 0; i < sides.size(); ++i) sides[i] = line->places[Index(i)] > 0.5F;
  }
  if (sides.front()) sides.flip();
  return sides;
}

/// The points with the same variance in every direction. Two-means is otherwise drawn to the
/// widest, which on long reads is the nucleosomes' phase, and not to the one with a gap.
Eigen::MatrixXf whitened(const Eigen::MatrixXf& points) {
  // Keeps a direction that holds only rounding errors from being blown up.
  constexpr float kFloorShare = 1e-4F;
  const Eigen::MatrixXf centred = points.rowwise() - points.colwise().mean();
  Eigen::MatrixXf scatter = centred.transpose() * centred;
  scatter.diagonal().array() += kFloorShare * scatter.trace() + std::numeric_limits<float>::min();
  return scatter.llt().matrixL().solve(centred.transpose()).transpose();
}

/// The members around the first centre, halfway, and around the second, in stretches of one width.
using Stretches = std::array<std::vector<Index>, 3>;
constexpr float kStretchWidth = 0.5F;

/// A single cloud, whether bell-shaped, flat or skewed, has at least the geometric mean of the
/// banks in the middle.
bool is_valley(double near, double middle, double far) {
  constexpr double kShallowest = 0.75;
  return middle < kShallowest * std::sqrt(near * far);
}

/// How sure the valley is, in standard deviations, or 0. Patches that may lie anywhere also make
/// valleys, between the reads that have one at some place and the rest, but never deep ones.
double valley_score(const Stretches& stretches, bool must_be_deep) {
  constexpr double kDeep = 0.25;
  const auto near = static_cast<double>(stretches[0].size());
  const auto middle = static_cast<double>(stretches[1].size());
  const auto far = static_cast<double>(stretches[2].size());
  if (!is_valley(near, middle, far) || (must_be_deep && middle > kDeep * std::min(near, far)))
    return 0;
  const double banks = std::sqrt(near * far);
  return 2 * (std::sqrt(banks) - std::sqrt(middle)) / std::sqrt(1 + (near + far) / banks / 4);
}

/// Whether the reads have patches in common: whether the shares modified at neighbouring sites go
/// together more than the reads' number, or an enzyme's likes, can explain.
bool is_positioned(const BinaryCalls& by_site) {
  std::vector<double> shares;
  double chance = 0;
  for (Index site = 0; site < by_site.reads(); ++site) {
    double calls = 0;
    double ones = 0;
    for (const BinaryCalls::Word& word : by_site.row(site)) {
      calls += std::popcount(word.called);
      ones += std::popcount(word.modified);
    }
    if (calls < 2) continue;
    shares.push_back(ones / calls);
    chance += shares.back() * (1 - shares.back()) / (calls - 1);
  }
  if (shares.size() < 2) return false;
  const auto sites = static_cast<double>(shares.size());
  const double mean = std::reduce(shares.begin(), shares.end()) / sites;
  for (double& share : shares) share -= mean;
  const double squares = std::transform_reduce(shares.begin(), shares.end(), shares.begin(), 0.0);
  const double products =
      std::transform_reduce(shares.begin() + 1, shares.end(), shares.begin(), 0.0);
  return products > 2 * (chance + squares / std::sqrt(sites));
}

/// The most values that any stretch holds.
double densest(std::vector<float> values) {
  std::ranges::sort(values);
  Index most = 0;
  for (auto first = values.begin(); first != values.end(); ++first)
    most = std::max<Index>(most, std::ranges::upper_bound(values, *first + kStretchWidth) - first);
  return static_cast<double>(most);
}

/// The search for the best cut through one group.
class Cutter {
 public:
  Cutter(const Points& points, const BinaryCalls& calls, const std::vector<Index>& members)
      : members_(members),
        points_(std::ssize(members), points.dimensions),
        by_site_(calls.sites(), std::ssize(members)) {
    for (Index i = 0; i < std::ssize(members); ++i) {
      points_.row(i) =
          Eigen::Map<const Eigen::RowVectorXf>(points[members[i]].data(), points.dimensions);
      for_each_call(calls, members[i],
                    [&](Index site, bool modified) { by_site_.set(site, i, modified ? 1 : -1); });
      called_.push_back(called_runs(calls, members[i]));
    }
  }

  double squares() const { return (points_.rowwise() - points_.colwise().mean()).squaredNorm(); }

  /// Of the cuts that explain at least `least` squares, that with the surest valley.
  std::optional<Sides> best_cut(const std::vector<Index>& communities, double least) const {
    // Above what the best of many directions reaches by chance, even through a few dozen reads.
    double best_score = 5.25;
    std::optional<Sides> best;
    const bool must_be_deep = !is_positioned(by_site_);
    for (const Sides& sides : proposals(communities)) {
      const std::optional<Axis> line = axis_between(points_, sides);
      if (!line || line->explained < least) continue;
      const auto squares = contrasts(sides);
      if (!squares) continue;
      const Stretches stretches = witnesses(*line, *squares);
      if (const double score = valley_score(stretches, must_be_deep);
          score > best_score && !has_way_round(*line, stretches)) {
        best_score = score;
        best = sides;
      }
    }
    return best;
  }

 private:
  /// Each community against the rest, and the two halves of each component: a group with few reads
  /// may be one community, and communities may follow the nucleosomes' phase alone.
  std::vector<Sides> first_guesses(const std::vector<Index>& communities) const {
    std::map<Index, Sides> alone;
    for (std::size_t i = 0; i < members_.size(); ++i)
      alone.try_emplace(communities[members_[i]], members_.size()).first->second[i] = true;
    std::vector<Sides> guesses;
    guesses.reserve(alone.size() + points_.cols());
    for (auto& entry : alone) guesses.push_back(std::move(entry.second));
    for (const auto component : points_.colwise()) {
      const Eigen::ArrayX<bool> is_high = component.array() > component.mean();
      guesses.emplace_back(is_high.begin(), is_high.end());
    }
    return guesses;
  }

  /// Each guess nearly as it is, and as two-means leaves it, with and without whitening. Cuts are
  /// never judged on whitened points, where a few dozen reads have a valley by chance.
  std::set<Sides> proposals(const std::vector<Index>& communities) const {
    constexpr int kMostRounds = 20;
    const Eigen::MatrixXf even = whitened(points_);
    std::set<Sides> all;
    for (const Sides& guess : first_guesses(communities)) {
      all.insert(settled(points_, guess, 1));
      all.insert(settled(points_, guess, kMostRounds));
      all.insert(settled(even, guess, kMostRounds));
    }
    return all;
  }

  /// For each site, the squared difference between the sides' shares modified, less what chance
  /// gives. Nothing if one site could account for it, as any site parts reads into two kinds.
  std::optional<std::vector<double>> contrasts(const Sides& sides) const {
    constexpr double kLeastSites = 1.25;
    std::vector<std::uint64_t> beyond(ceil_div(std::ssize(sides), 64));
    for (std::size_t i = 0; i < sides.size(); ++i)
      beyond[i / 64] |= std::uint64_t{sides[i]} << i % 64;
    std::vector<double> squares(by_site_.reads());
    double between = 0;
    double if_independent = 0;
    for (Index site = 0; site < by_site_.reads(); ++site) {
      double calls = 0;
      double ones = 0;
      double far_calls = 0;
      double far_ones = 0;
      for (std::size_t i = 0; const BinaryCalls::Word& word : by_site_.row(site)) {
        calls += std::popcount(word.called);
        ones += std::popcount(word.modified);
        far_calls += std::popcount(word.called & beyond[i]);
        far_ones += std::popcount(word.modified & beyond[i++]);
      }
      if (far_calls == 0 || far_calls == calls) continue;
      const double variance = ones / calls * (1 - ones / calls);
      const double balance = far_calls / calls * (1 - far_calls / calls);
      squares[site] = std::pow(far_ones / far_calls - (ones - far_ones) / (calls - far_calls), 2) -
                      variance / (balance * calls);
      between += balance * squares[site];
      if_independent += variance * squares[site];
    }
    const double total = std::reduce(squares.begin(), squares.end());
    if (total <= 0 || between * total < kLeastSites * if_independent) return std::nullopt;
    return squares;
  }

  /// Only reads with calls where the sides differ count: the others lie where they were drawn.
  Stretches witnesses(const Axis& line, const std::vector<double>& squares) const {
    constexpr double kLeastCover = 0.75;
    std::vector<double> before(squares.size() + 1);
    std::partial_sum(squares.begin(), squares.end(), before.begin() + 1);
    std::vector<double> covers(called_.size());
    for (std::size_t i = 0; i < covers.size(); ++i) {
      for (const Range run : called_[i]) covers[i] += before[run.end] - before[run.begin];
    }
    // Where a few reads are far longer than the rest, the rest must still count.
    std::vector<double> ranked = covers;
    const auto high = ranked.end() - 1 - std::ssize(ranked) / 20;
    std::ranges::nth_element(ranked, high);
    Stretches stretches;
    for (Index i = 0; i < std::ssize(covers); ++i) {
      const float stretch = std::floor(line.places[i] / kStretchWidth + 0.5F);
      if (covers[i] >= kLeastCover * *high && stretch >= 0 && stretch < 3)
        stretches.at(static_cast<std::size_t>(stretch)).push_back(i);
    }
    return stretches;
  }

  /// Nucleosomes in every phase put reads on a ring, which looks like two banks from its side. Seen
  /// from above, it is as dense in the middle stretch as anywhere.
  bool has_way_round(const Axis& line, const Stretches& stretches) const {
    if (stretches[1].empty() || points_.cols() < 2) return false;
    const Eigen::MatrixXf aside =
        (points_.rowwise() - points_.colwise().mean()) -
        (line.places.array() - line.places.mean()).matrix() * line.step.transpose();
    // The direction in which the middle reads stray furthest from the line, by power iteration.
    constexpr int kRounds = 20;
    const Eigen::MatrixXf middle = aside(stretches[1], Eigen::indexing::all);
    Eigen::VectorXf direction = middle.row(0);
    for (int round = 0; round < kRounds; ++round)
      direction = (middle.transpose() * (middle * direction)).normalized();
    const Eigen::VectorXf offsets = aside * direction / line.step.norm();
    const auto density = [&](const std::vector<Index>& stretch) {
      std::vector<float> own;
      own.reserve(stretch.size());
      for (const Index i : stretch) own.push_back(offsets[i]);
      return densest(std::move(own));
    };
    return !is_valley(density(stretches[0]), density(stretches[1]), density(stretches[2]));
  }

  const std::vector<Index>& members_;
  Eigen::MatrixXf points_;
  /// Sites x members, so that a side's calls are counted 64 at a time.
  BinaryCalls by_site_;
  std::vector<std::vector<Range>> called_;
};

}  // namespace

std::vector<Index> distinct_groups(const Points& points, const BinaryCalls& calls,
                                   const std::vector<Index>& communities) {
  // Thousands of reads on a few sites have real valleys between all their patterns.
  constexpr double kLeastShare = 0.03;
  std::vector<std::vector<Index>> groups{first_indices(points.count)};
  std::optional<double> least;
  for (std::size_t at = 0; at < groups.size();) {
    const std::vector<Index> members = groups[at];
    const Cutter cutter(points, calls, members);
    if (!least) least = kLeastShare * cutter.squares();
    const std::optional<Sides> sides = cutter.best_cut(communities, *least);
    if (!sides) {
      ++at;
      continue;
    }
    groups[at].clear();
    groups.emplace_back();
    for (std::size_t i = 0; i < members.size(); ++i)
      ((*sides)[i] ? groups.back() : groups[at]).push_back(members[i]);
  }

  std::ranges::stable_sort(groups, std::greater(), [](const auto& group) { return group.size(); });
  std::vector<Index> labels(points.count);
  for (Index label = 0; label < std::ssize(groups); ++label) {
    for (const Index read : groups[label]) labels[read] = label;
  }
  return labels;
}

}  // namespace adata::numeric
