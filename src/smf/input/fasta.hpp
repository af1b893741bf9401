#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <set>

#include "adata/shape.hpp"
#include "adata/task.hpp"

struct faidx_t;

namespace adata::smf {

/// Reads a FASTA, plain or gzipped, in whatever shape its lines are. One record at a time is in
/// memory, in upper case.
void read_fasta(const Path& path, const Task& task,
                const std::function<void(const std::string& name, std::string_view bases)>& visit);

/// Reference bases by position. Nothing is written beside the FASTA: if it has no current index,
/// the `needed` records are copied to temporary space and indexed there.
class Fasta {
 public:
  Fasta(const Path& path, const std::set<std::string>& needed, Task& task);

  const Path& path() const { return path_; }

  /// The FASTA or its copy: whichever has an index beside it.
  const Path& indexed_path() const { return indexed_path_; }

  std::optional<Index> length_of(const std::string& record) const;

  /// In upper case, with N beyond the record's ends. Thread-safe.
  std::string bases(const std::string& record, Range span) const;

 private:
  /// htslib reads a letter at a time, and sorted reads ask for each stretch many times over.
  struct Page {
    std::string record;
    Index number = -1;
    std::string bases;
  };
  static constexpr Index kPageBases = 2048;
  static constexpr Index kPages = 1024;

  void copy_records(const std::set<std::string>& needed, Task& task);
  /// Under the lock. `length` is the record's.
  const std::string& page_of(const std::string& record, Index number, Index length) const;

  Path path_;
  Path indexed_path_;
  std::shared_ptr<const Path> copy_folder_;
  std::shared_ptr<faidx_t> index_;
  mutable std::mutex mutex_;
  mutable std::vector<Page> pages_ = std::vector<Page>(kPages);
};

}  // namespace adata::smf
