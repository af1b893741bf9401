#pragma once

#include "adata/element.hpp"
#include "adata/task.hpp"
#include "smf/model/molecules.hpp"
#include "smf/model/sites.hpp"

// What the stages work on. layout/ reads it from a file, and nothing changes it afterwards.
namespace adata::smf {

/// The columns of one reference or region. An offset counts from the first of them.
/// Blocks may share their columns, so only `reference` tells them apart.
struct Block {
  std::string reference;
  Range columns;
  /// The contig, and the first column's position on it. Unset unless positions are consecutive.
  std::string contig;
  Index first_position = 0;
  /// Of the top strand, with N where it is unknown.
  std::string sequence;
  /// Its name in the BED file, if it had one.
  std::string title;

  Range positions_of(Range offsets) const {
    return {first_position + offsets.begin, first_position + offsets.end};
  }
};

/// The reads of one strand of a block, or reference strand: the unit of every analysis.
struct ReadGroup : Block {
  std::string name;
  Strand strand = Strand::Top;
  /// Ascending.
  std::vector<Index> rows;
  /// For each offset, the types of site there on the reads' own strand, and on the other. For
  /// Strand::Both, each holds the sites of either.
  std::vector<SiteFlags> own_sites;
  std::vector<SiteFlags> opposite_sites;
  /// The types for which any read has calls on the other strand too.
  SiteFlags both_strands = 0;

  /// For each offset, the types of site on whichever strands the reads have calls.
  std::vector<SiteFlags> called_sites() const;

  /// The offsets of those of any `wanted` type.
  std::vector<Index> sites_of(SiteFlags wanted) const;
};

struct Read {
  /// Its position in Experiment::groups, and in that group's rows.
  std::size_t group = 0;
  Index number = 0;
  /// The offsets that it is aligned to, and those among them that lie between its mates.
  Range span;
  Range gap;
  /// The types of site for which it has calls on the other strand too.
  SiteFlags both_strands = 0;
};

/// The parts of `span` on either side of `gap`, without empty ones.
std::vector<Range> sequenced_parts(Range span, Range gap);

/// Reads and their calls, as the raw stage leaves them.
struct Experiment {
  Modality modality;
  /// Float32, reads x columns: the chance that a base is modified, or NaN without a call.
  ArrayPtr x;
  /// Whether every block begins at the first column.
  bool shares_columns = false;
  /// For messages, as in chr1:100.
  std::function<std::string(const Block&, Index offset)> name_of_position;
  std::vector<ReadGroup> groups;
  /// One of each for each row.
  std::vector<Read> reads;
  std::vector<std::string> samples;
  Molecules molecules;
  /// The reads' names, and their measures and labels under the names that users know them by.
  Table annotations;
  /// The enzyme's likely site types, from the modality and the bases that have calls.
  std::vector<SiteType> usual_sites;

  const ReadGroup& group_of(Index row) const { return groups[reads[row].group]; }

  bool has(const std::string& annotation) const { return annotations.columns.contains(annotation); }
  std::vector<double> numbers(const std::string& annotation) const;
  std::vector<std::string> texts(const std::string& annotation) const;

  /// Runs of rows whose blocks have the same columns, each with those. X has no call outside them.
  std::vector<Box> occupied() const;

  /// Reads a matrix of X's shape once, on all threads, and gives `visit` each row with the values
  /// of its block. T is the type that stores the matrix's dtype.
  template <class T>
  void for_each_read(const Array& matrix, Task& task,
                     const std::function<void(Index row, std::span<const T> values)>& visit) const {
    for_each_slab(matrix, task, [&](const Box& box, const Values& values) {
      for (Index i = 0, row = box.start[0]; i < box.count[0]; ++i, ++row)
        visit(row, values.as<T>().subspan(i * box.count[1], group_of(row).columns.size()));
    });
  }

 private:
  /// The blocks of a slab's rows all begin at its first column.
  void for_each_slab(const Array& matrix, Task& task,
                     const std::function<void(const Box&, const Values&)>& visit) const;
};

struct CohortName {
  /// With its values in the columns that divide samples, if there are any: "liver HP=1".
  std::string sample;
  std::string reference_strand;

  /// For messages.
  std::string text() const { return sample + " on " + reference_strand; }
  auto operator<=>(const CohortName&) const = default;
};

/// The used reads of one sample and reference strand.
struct Cohort {
  CohortName name;
  /// Its position in Experiment::groups.
  std::size_t group = 0;
  /// Ascending.
  std::vector<Index> rows;
};

/// An experiment with binary calls, and a choice of the reads to use.
struct Preprocessed : Experiment {
  /// False for a raw stage that is only looked at: all its reads count as used, at the usual sites
  /// and threshold.
  bool filtered = true;
  bool duplicates_sought = true;
  /// The enzyme's site types.
  std::vector<SiteType> targets;
  /// Int8, of X's shape: what `binary_call` gave.
  ArrayPtr signs;
  /// For each row, 1 if it is used, and its sample as a CohortName has it.
  std::vector<std::uint8_t> used;
  std::vector<std::string> cohort_samples;
  /// By sample, and then by group.
  std::vector<Cohort> cohorts;
  /// Null if no read reaches far beyond its block. See smf/model/whole_reads.hpp.
  SparsePtr whole_reads;
  /// Above this, such a read's call is modified.
  double threshold = 0.5;
  /// Those that preprocess was given.
  ControlOptions controls;

  std::vector<SiteType> access_types() const { return showing_access(targets); }
};

/// From `used` and `cohort_samples`.
std::vector<Cohort> cohorts_of(const Preprocessed& experiment);

using PreprocessedPtr = std::shared_ptr<const Preprocessed>;

/// The input is sound, but leaves no read or no call to go on with.
class NothingToAnalyse : public Error {
 public:
  explicit NothingToAnalyse(std::string problem, std::string remedy = {})
      : Error(Code::NothingLeft, std::move(problem), std::move(remedy)) {}
  NothingToAnalyse(const Origin& origin, std::string problem, std::string remedy)
      : Error(Code::NothingLeft, origin, std::move(problem), std::move(remedy)) {}
};

}  // namespace adata::smf
