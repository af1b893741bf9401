#include "smf/raw/whole_read_calls.hpp"

#include <algorithm>

#include "adata/views.hpp"
#include "numeric/lengths/contexts.hpp"
#include "numeric/spread.hpp"
#include "smf/model/whole_reads.hpp"

namespace adata::smf {
namespace {

class WholeReadReader : public SparseReader {
 public:
  explicit WholeReadReader(std::map<Index, Extent> kept, Index rows)
      : kept_(std::move(kept)), offsets_(rows + 1) {
    for (const auto& [row, entries] : kept_)
      offsets_[row + 1] = static_cast<Index>(entries.size / sizeof(WholeReadEntry));
    std::partial_sum(offsets_.begin(), offsets_.end(), offsets_.begin());
  }

  Index entries() const { return offsets_.back(); }

  Range slab_from(Index begin, std::size_t bytes) const override {
    return slab_by_offsets(offsets_, begin, DType::Int32, bytes);
  }

  SparseBlock read(Range lines, std::size_t /*bytes*/) const override {
    const Index first = offsets_[lines.begin];
    std::vector<WholeReadEntry> entries(offsets_[lines.end] - first);
    for (auto row = kept_.lower_bound(lines.begin); row != kept_.lower_bound(lines.end); ++row)
      row->second.read_into(reinterpret_cast<std::byte*>(&entries[offsets_[row->first] - first]));

    SparseBlock block{.lines = lines, .values = Values(DType::Int32, std::ssize(entries))};
    for (Index row = lines.begin; row < lines.end; ++row)
      block.offsets.push_back(offsets_[row + 1] - first);
    block.indices.resize(entries.size());
    std::ranges::transform(entries, block.indices.begin(), &WholeReadEntry::column);
    std::ranges::transform(entries, block.values.as<std::int32_t>().begin(),
                           &WholeReadEntry::value);
    return block;
  }

 private:
  std::map<Index, Extent> kept_;
  std::vector<std::int64_t> offsets_;
};

}  // namespace

std::vector<WholeReadEntry> whole_read_entries(const Molecule& molecule, Range inside) {
  const Range span = molecule.facts.span;
  const Index size = std::min(span.size(), kWholeReadWindow);
  if (2 * size < 3 * inside.size()) return {};
  const Index first =
      std::clamp((inside.begin + inside.end - size) / 2, span.begin, span.end - size) - span.begin;
  const bool both = std::string_view(molecule.facts.both_strands) != "none";
  std::vector<WholeReadEntry> entries;
  for (Index at = first; at < first + size; ++at) {
    const char base = molecule.reference[at];
    const bool on_bottom = base == 'G' || base == 'T';
    if (molecule.calls[at] == kNoCall || (!on_bottom && base != 'A' && base != 'C')) continue;
    if (!both && strand_of(on_bottom) != molecule.facts.strand) continue;
    const WholeReadCall call{numeric::context_at(molecule.reference, at),
                             std::min(molecule.calls[at], kCertain)};
    entries.push_back({static_cast<std::int32_t>(at - first), call.packed()});
  }
  return entries;
}

SparsePtr whole_read_matrix(const std::vector<RegionReads>& blocks) {
  std::vector<const ReadRow*> rows;
  std::map<std::size_t, std::vector<Index>> of_origin;
  for (const RegionReads& block : blocks) {
    for (const ReadRow& row : block.rows) {
      if (row.whole_read.size > 0) of_origin[row.facts.labels.origin].push_back(std::ssize(rows));
      rows.push_back(&row);
    }
  }
  if (of_origin.empty()) return nullptr;

  std::map<Index, Extent> kept;
  for (const auto& [origin, own] : of_origin) {
    Index bases = 0;
    for (const Index row : own) bases += std::min(rows[row]->facts.span.size(), kWholeReadWindow);
    for (const Index row :
         numeric::spread(own, ceil_div(std::ssize(own) * kWholeReadBases, bases)).chosen)
      kept[row] = rows[row]->whole_read;
  }
  auto reader = std::make_shared<const WholeReadReader>(std::move(kept), std::ssize(rows));
  return sparse_view(DType::Int32, {std::ssize(rows), kWholeReadWindow}, Axis::Rows,
                     reader->entries(), [reader](Task&) { return ReaderPtr(reader); });
}

}  // namespace adata::smf
