#pragma once

#include "adata/dataset.hpp"
#include "adata/task.hpp"
#include "numeric/binary_calls.hpp"
#include "smf/sites.hpp"

namespace adata::smf {

/// A bit for each SiteType.
using SiteFlags = std::uint8_t;

constexpr SiteFlags flag_of(SiteType type) { return 1U << static_cast<unsigned>(type); }

SiteFlags flags_of(const std::vector<SiteType>& types);

/// GCG cannot say which enzyme acted, but it does tell reads apart.
SiteFlags with_ambiguous(SiteFlags flags);

/// The reads of one reference strand: the unit of every analysis.
struct ReadGroup {
  std::string name;
  /// Rows of the Dataset, ascending.
  std::vector<Index> rows;
  /// Its block.
  Range columns;
  /// For each column of the block, the types of site there on the reads' own strand, and on the
  /// other. For reads with calls on both strands, each holds the sites of either.
  std::vector<SiteFlags> own_sites;
  std::vector<SiteFlags> opposite_sites;
  /// The contig, and the position on it of the block's first column. Unset for Positions::Any.
  std::string contig;
  Index first_position = 0;
};

/// The reads of one sample and reference strand that later stages use.
struct Cohort {
  /// With its values in the columns of --group-by, if there are any.
  std::string sample;
  /// Its position in Experiment::groups.
  std::size_t group = 0;
  /// Rows of the Dataset, ascending.
  std::vector<Index> rows;
};

/// A sample's or reference strand's name as a key in uns. What no store allows in a name, and '%',
/// is percent-encoded, so distinct names have distinct keys.
std::string uns_key(std::string_view name);

/// The input is sound, but leaves no read or no call to go on with.
class NothingToAnalyse : public Error {
 public:
  explicit NothingToAnalyse(std::string problem, std::string remedy = {})
      : Error(Code::NothingLeft, std::move(problem), std::move(remedy)) {}
  NothingToAnalyse(const Origin& origin, std::string problem, std::string remedy)
      : Error(Code::NothingLeft, origin, std::move(problem), std::move(remedy)) {}
};

NothingToAnalyse no_calls_at(const std::vector<std::string>& site_types, const std::string& flag);

/// A stage's input, checked against the registry and sorted into groups.
class Experiment {
 public:
  /// Whether the work measures along the reference, and so needs every position of each block.
  enum class Positions { Consecutive, Any };

  /// Throws, naming what the file lacks and the command that makes it, unless it has reached
  /// `stage`.
  Experiment(Dataset source, const std::string& stage,
             Positions positions = Positions::Consecutive);

  Dataset dataset;
  Modality modality;
  ArrayPtr x;
  std::vector<ReadGroup> groups;
  /// For each row, its group and its position in that.
  std::vector<std::pair<std::size_t, Index>> places;
  /// For each row, the types of site for which it has calls on the other strand too.
  std::vector<SiteFlags> both_strands;

  std::vector<double> numbers(const std::string& column) const;
  std::vector<std::string> texts(const std::string& column) const;

  /// For each row, 1 if it has passes_dedup.
  std::vector<std::uint8_t> used_reads() const;

  /// Those reads, by sample and then by group.
  std::vector<Cohort> cohorts() const;

  /// The same for a stage, which cannot do without any.
  std::vector<Cohort> cohorts_to_analyse() const;

  /// The enzyme's site types, as preprocess recorded them.
  std::vector<SiteType> targets() const;

  /// Their default, from the modality and the bases that have calls.
  std::vector<std::string> usual_sites() const;

  /// Those of them that show access. Beside GpC, CpG is the cell's own methylation.
  std::vector<SiteType> access_types() const;

  /// For each column of a group's block, the types of site on whichever strands its reads have
  /// calls.
  std::vector<SiteFlags> called_sites(const ReadGroup& group) const;

  /// The offsets in the block of those of any `wanted` type.
  std::vector<Index> sites_of(const ReadGroup& group, SiteFlags wanted) const;

  /// Runs of rows that share a block, each with that block's columns. X has no call outside them.
  std::vector<Box> occupied() const;

  /// Reads a matrix of X's shape once, on all threads, and gives `visit` each row with the values
  /// of its block. T is the type that stores the matrix's dtype.
  template <class T>
  void for_each_read(const Array& matrix, Task& task,
                     const std::function<void(Index row, std::span<const T> values)>& visit) const {
    for_each_slab(matrix, task, [&](const Box& box, const Values& values) {
      for (Index i = 0; i < box.count[0]; ++i)
        visit(box.start[0] + i, values.as<T>().subspan(i * box.count[1], box.count[1]));
    });
  }

  /// For each group, the calls in nan0_0minus1 of all its reads at the given offsets in its block.
  std::vector<numeric::BinaryCalls> binary_calls(const std::vector<std::vector<Index>>& sites,
                                                 Task& task) const;

 private:
  void check_keys(const std::string& stage) const;
  void find_groups();
  void for_each_slab(const Array& matrix, Task& task,
                     const std::function<void(const Box&, const Values&)>& visit) const;
};

}  // namespace adata::smf
