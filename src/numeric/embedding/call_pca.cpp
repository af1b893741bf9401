#include "numeric/embedding/call_pca.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

namespace adata::numeric {
namespace {

using FloatTable = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Eigen::MatrixXd;
using Eigen::VectorXd;

Eigen::Map<const FloatTable> table_of(const Points& points) {
  return {points.values.data(), points.count, points.dimensions};
}

Eigen::Map<FloatTable> table_of(Points& points) {
  return {points.values.data(), points.count, points.dimensions};
}

/// Time grows with the square of their number, and more add little to the draws.
constexpr Index kMostFactors = 20;

/// Calls less their site's mean, and 0 where there is none.
Points centred_calls(const BinaryCalls& calls, const std::vector<float>& means) {
  Points points(calls.reads(), calls.sites());
  for (Index read = 0; read < calls.reads(); ++read) {
    for_each_call(calls, read, [&, row = points[read]](Index site, bool modified) {
      row[site] = (modified ? 1.0F : 0.0F) - means[site];
    });
  }
  return points;
}

/// What each read's calls say of its factors, which are standard normal before they are seen.
class FactorPosteriors {
 public:
  FactorPosteriors(const Points& centred, const Points& loadings, double noise)
      : noise_(noise),
        before_(loadings.count + 1, MatrixXd::Zero(loadings.dimensions, loadings.dimensions)) {
    for (Index site = 0; site < loadings.count; ++site) {
      const VectorXd own = table_of(loadings).row(site).cast<double>();
      before_[site + 1] = before_[site] + own * own.transpose();
    }
    evidence_ = table_of(centred) * table_of(loadings) / static_cast<float>(noise);
  }

  struct Normal {
    VectorXd mean;
    Eigen::LLT<MatrixXd> precision;
  };

  Normal of(Index read, const std::vector<Range>& called) const {
    MatrixXd precision = MatrixXd::Identity(evidence_.cols(), evidence_.cols());
    for (const Range run : called) precision += (before_[run.end] - before_[run.begin]) / noise_;
    Normal normal{{}, precision.llt()};
    normal.mean = normal.precision.solve(evidence_.row(read).transpose().cast<double>());
    return normal;
  }

 private:
  double noise_;
  /// The sum of the loadings' outer products before each site, so that a run costs as one site
  /// does.
  std::vector<MatrixXd> before_;
  FloatTable evidence_;
};

/// The variance along an axis, as far as the reads' calls cover it.
double variance_along(std::span<const float> axis, const Points& centred,
                      const std::vector<Index>& depths) {
  const Eigen::Map<const Eigen::VectorXf> direction(axis.data(), std::ssize(axis));
  double cover = 0;
  for (Index site = 0; site < direction.size(); ++site)
    cover += static_cast<double>(depths[site]) * direction[site] * direction[site];
  return cover > 0 ? (table_of(centred) * direction).squaredNorm() / cover : 0;
}

/// One round of expectation-maximisation.
void refit(Points& loadings, double noise, const Points& centred,
           const std::vector<std::vector<Range>>& called) {
  const Index factors = loadings.dimensions;
  const MatrixXd identity = MatrixXd::Identity(factors, factors);
  const FactorPosteriors posteriors(centred, loadings, noise);
  FloatTable means(centred.count, factors);
  // How the sum of the factors' second moments, over the reads with a call, changes at each site.
  std::vector<MatrixXd> changes(loadings.count + 1, MatrixXd::Zero(factors, factors));
  MatrixXd overall = MatrixXd::Zero(factors, factors);
  for (Index read = 0; read < centred.count; ++read) {
    const FactorPosteriors::Normal own = posteriors.of(read, called[read]);
    means.row(read) = own.mean.cast<float>();
    const MatrixXd moments = own.precision.solve(identity) + own.mean * own.mean.transpose();
    overall += moments / static_cast<double>(centred.count);
    for (const Range run : called[read]) {
      changes[run.begin] += moments;
      changes[run.end] -= moments;
    }
  }

  const FloatTable products = table_of(centred).transpose() * means;
  // Rescaling the factors to unit variance at once saves most of the rounds.
  const MatrixXd rescale = overall.llt().matrixU();

  // As if one more read had shown no relation, which tames sites that few reads cover.
  MatrixXd moments = identity;
  for (Index site = 0; site < loadings.count; ++site) {
    moments += changes[site];
    const VectorXd product = products.row(site).cast<double>();
    const VectorXd own = moments.llt().solve(product);
    table_of(loadings).row(site) = (rescale * own).cast<float>();
  }
}

}  // namespace

CallPca::CallPca(const BinaryCalls& calls, Index components)
    : means_(calls.sites()), loadings_(calls.sites(), std::min(components, kMostFactors)) {
  constexpr Index kLeastDonors = 100;
  const BinaryCalls::SiteCounts counts = calls.site_counts();
  for (Index site = 0; site < calls.sites(); ++site) {
    means_[site] = static_cast<float>(counts.modified[site]) /
                   static_cast<float>(std::max<Index>(counts.called[site], 1));
  }
  fit_factors(calls, counts.called);
  pca_ = fit_pca(complete(calls, nullptr), components);

  std::vector<Index> whole_reads = first_indices(calls.reads());
  std::erase_if(whole_reads, [&](Index read) { return calls.called(read) < calls.sites(); });
  if (std::ssize(whole_reads) < std::max(kLeastDonors, calls.reads() / 10)) return;
  donors_ = calls.subset(whole_reads, first_indices(calls.sites()));
  donor_search_.emplace(pca_.project(complete(donors_, nullptr)));
}

Points CallPca::project(const BinaryCalls& calls, Random& random) const {
  Points points = complete(calls, &random);
  Points scores = pca_.project(points);
  if (!donor_search_) return scores;
  // Real patterns lie on curves, or on few sites repeat exactly, and a normal draw falls beside
  // them. The calls of the whole read nearest to the draw do not.
  for (Index read = 0; read < calls.reads(); ++read) {
    if (calls.called(read) == calls.sites()) continue;
    const Index donor = donor_search_->nearest(scores[read], 1, -1).front().point;
    for (Index site = 0; site < calls.sites(); ++site) {
      if (calls.at(read, site) == 0) points[read][site] = donors_.at(donor, site) > 0 ? 1 : 0;
    }
  }
  return pca_.project(points);
}

void CallPca::fit_factors(const BinaryCalls& calls, const std::vector<Index>& depths) {
  constexpr int kMostRounds = 30;
  constexpr float kTolerance = 0.01F;
  const Index factors = loadings_.dimensions;
  const Points centred = centred_calls(calls, means_);
  const Pca start = fit_pca(centred, factors + 1);
  // What the factors leave is correlated along a read, so it blurs them far more than the variance
  // of single calls suggests: about as much as the first axis beyond them varies.
  noise_ = std::max(variance_along(start.axes[factors], centred, depths), noise_);
  for (Index factor = 0; factor < factors; ++factor) {
    const double variance = variance_along(start.axes[factor], centred, depths);
    table_of(loadings_).col(factor) =
        table_of(start.axes).row(factor) * std::sqrt(std::max(variance - noise_, 0.0));
  }
  std::vector<std::vector<Range>> called(calls.reads());
  for (Index read = 0; read < calls.reads(); ++read) called[read] = called_runs(calls, read);
  for (int round = 0; round < kMostRounds; ++round) {
    const FloatTable before = table_of(loadings_);
    refit(loadings_, noise_, centred, called);
    if ((table_of(loadings_) - before).norm() <= kTolerance * before.norm()) break;
  }
}

Points CallPca::complete(const BinaryCalls& calls, Random* random) const {
  const auto spread = static_cast<float>(std::sqrt(noise_));
  const auto normal = [&] { return random != nullptr ? random->normal() : 0; };
  Points points = centred_calls(calls, means_);
  const FactorPosteriors posteriors(points, loadings_, noise_);
  VectorXd draw(loadings_.dimensions);
  for (Index read = 0; read < calls.reads(); ++read) {
    const FactorPosteriors::Normal own = posteriors.of(read, called_runs(calls, read));
    std::ranges::generate(draw, normal);
    const Eigen::RowVectorXf factors =
        (own.mean + own.precision.matrixU().solve(draw)).cast<float>();
    for (Index site = 0; site < calls.sites(); ++site) {
      const int call = calls.at(read, site);
      points[read][site] =
          call != 0 ? (call > 0 ? 1.0F : 0.0F)
                    : means_[site] + factors.dot(table_of(loadings_).row(site)) + spread * normal();
    }
  }
  return points;
}

}  // namespace adata::numeric
