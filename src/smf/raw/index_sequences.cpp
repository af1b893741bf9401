#include "smf/raw/index_sequences.hpp"

#include <algorithm>
#include <limits>
#include <optional>
#include <vector>

namespace adata::smf {
namespace {

struct Sequenced {
  std::string bases;
  Index reads;
};

/// The bases that differ, if few enough do for `seen` to be a misreading. The indexes of a kit
/// differ in at least three, but a single bad read can be further off.
std::optional<Index> misread_bases(const Sequenced& seen, const Sequenced& index) {
  constexpr Index kMostErrorsInOneIndex = 2;
  if (seen.bases.size() != index.bases.size()) return std::nullopt;
  Index total = 0;
  Index in_this_index = 0;
  bool close = true;
  for (std::size_t i = 0; i < seen.bases.size(); ++i) {
    const char base = seen.bases[i];
    if (base == '-' || base == '+') {
      in_this_index = 0;
    } else if (base != index.bases[i] && base != 'N' && index.bases[i] != 'N') {
      ++total;
      close = ++in_this_index <= kMostErrorsInOneIndex && close;
    }
  }
  const bool stray = seen.reads == 1 && index.reads > 1 && 2 * total <= std::ssize(seen.bases);
  // The same two errors are never made in a tenth of the reads.
  const bool is_common = total > 1 && seen.reads > 2 && 10 * seen.reads > index.reads;
  return (close && !is_common) || stray ? std::optional(total) : std::nullopt;
}

}  // namespace

std::map<std::string, std::string> correct_indexes(const std::map<std::string, Index>& reads) {
  constexpr std::size_t kMostIndexes = 1536;
  std::vector<Sequenced> all;
  all.reserve(reads.size());
  for (const auto& [bases, count] : reads) all.push_back({bases, count});
  // One with an N would match too much to stand for others.
  std::ranges::stable_sort(all, {}, [](const Sequenced& one) {
    return std::pair(std::ranges::count(one.bases, 'N'), -one.reads);
  });

  std::vector<const Sequenced*> indexes;
  std::map<std::string, std::string> corrected;
  for (const Sequenced& seen : all) {
    const Sequenced* nearest = &seen;
    Index least = std::numeric_limits<Index>::max();
    for (const Sequenced* index : indexes) {
      const Index errors = misread_bases(seen, *index).value_or(least);
      if (errors >= least) continue;
      least = errors;
      nearest = index;
    }
    if (nearest == &seen) indexes.push_back(&seen);
    if (indexes.size() > kMostIndexes) return {};
    corrected[seen.bases] = nearest->bases;
  }
  return corrected;
}

}  // namespace adata::smf
