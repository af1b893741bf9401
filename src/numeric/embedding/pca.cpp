#include "numeric/embedding/pca.hpp"

#include <Spectra/SymEigsSolver.h>

#include <Eigen/Eigenvalues>
#include <algorithm>

namespace adata::numeric {
namespace {

using RowMatrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Rows = Eigen::Map<const RowMatrix>;

Rows rows_in(const Points& points) {
  return {points.values.data(), points.count, points.dimensions};
}

/// Multiplies by the scatter matrix of the centred points, which is never formed.
class Scatter {
 public:
  using Scalar = double;

  Scatter(const Points& points, const std::vector<float>& centre)
      : points_(rows_in(points)), centre_(centre.data(), points.dimensions) {}

  Eigen::Index rows() const { return points_.cols(); }
  Eigen::Index cols() const { return points_.cols(); }

  /// Both products are taken while a point is in the cache.
  void perform_op(const double* in, double* out) const {
    const Eigen::RowVectorXf vector =
        Eigen::Map<const Eigen::RowVectorXd>(in, cols()).cast<float>();
    Eigen::RowVectorXf sum = Eigen::RowVectorXf::Zero(cols());
    for (Eigen::Index i = 0; i < points_.rows(); ++i) {
      const auto centred = points_.row(i) - centre_;
      sum += centred.dot(vector) * centred;
    }
    Eigen::Map<Eigen::RowVectorXd>(out, cols()) = sum.cast<double>();
  }

 private:
  Rows points_;
  Eigen::Map<const Eigen::RowVectorXf> centre_;
};

/// Subspace iteration, for where Lanczos has too little room or breaks down for want of variance.
/// It is exact at once when the subspace is the whole space or holds all of the variance.
Eigen::MatrixXd axes_by_iteration(const Scatter& scatter, Index points, Index components) {
  // Few points vary in as few directions. Some to spare keep the random start well conditioned.
  const Index enough_for_all = std::max(points + 4, components);
  const Index width =
      std::min({static_cast<Index>(scatter.cols()), 4 * components, enough_for_all});
  const int rounds = width == enough_for_all ? 2 : 8;
  Spectra::SimpleRandom<double> random(0);
  Eigen::MatrixXd basis(scatter.cols(), width);
  Eigen::MatrixXd image(scatter.cols(), width);
  for (Index i = 0; i < width; ++i) image.col(i) = random.random_vec(scatter.cols());
  for (int round = 0; round < rounds; ++round) {
    basis = image.householderQr().householderQ() * Eigen::MatrixXd::Identity(scatter.cols(), width);
    for (Index i = 0; i < width; ++i) scatter.perform_op(basis.col(i).data(), image.col(i).data());
  }
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(basis.transpose() * image);
  return basis * solver.eigenvectors().rightCols(components).rowwise().reverse();
}

Eigen::MatrixXd leading_axes(Scatter& scatter, Index points, Index components) {
  constexpr double kTolerance = 1e-4;
  constexpr Index kMostRestarts = 100;
  const Index room = 4 * components;
  if (scatter.cols() <= room || points <= room)
    return axes_by_iteration(scatter, points, components);
  try {
    Spectra::SymEigsSolver<Scatter> solver(scatter, components, room);
    solver.init();
    if (solver.compute(Spectra::SortRule::LargestAlge, kMostRestarts, kTolerance) == components) {
      Eigen::MatrixXd axes = solver.eigenvectors();
      if (axes.allFinite()) return axes;
    }
  } catch (const std::runtime_error&) {
    // Too few distinct points; the iteration copes.
  }
  return axes_by_iteration(scatter, points, components);
}

}  // namespace

Points Pca::project(const Points& points) const {
  Points scores(points.count, axes.count);
  const Eigen::Map<const Eigen::RowVectorXf> mean(centre.data(), points.dimensions);
  Eigen::RowVectorXf centred;
  for (Index i = 0; i < points.count; ++i) {
    centred = rows_in(points).row(i) - mean;
    for (Index axis = 0; axis < axes.count; ++axis)
      scores[i][axis] = centred.dot(rows_in(axes).row(axis));
  }
  return scores;
}

Pca fit_pca(const Points& points, Index components) {
  Pca pca{std::vector<float>(points.dimensions), Points(components, points.dimensions)};
  for (Index i = 0; i < points.count; ++i)
    std::ranges::transform(pca.centre, points[i], pca.centre.begin(), std::plus<>());
  for (float& sum : pca.centre) sum /= static_cast<float>(points.count);

  Scatter scatter(points, pca.centre);
  const Eigen::MatrixXd axes =
      leading_axes(scatter, points.count, std::min(components, points.dimensions));
  for (Index axis = 0; axis < axes.cols(); ++axis) {
    const double sign = axes.col(axis).maxCoeff() >= -axes.col(axis).minCoeff() ? 1 : -1;
    for (Index i = 0; i < points.dimensions; ++i)
      pca.axes[axis][i] = static_cast<float>(sign * axes(i, axis));
  }
  return pca;
}

}  // namespace adata::numeric
