#include "smf/layout/blocks.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "model/columns.hpp"
#include "ops/shared_columns.hpp"
#include "smf/layout/keys.hpp"
#include "smf/layout/stored_table.hpp"

namespace adata::smf::layout {
namespace {

Named<Range> blocks_of(const Categorical& labels) {
  const std::vector<std::string> names = read_texts(labels.categories);
  Named<Range> blocks;
  for_each_block(*cast(labels.codes, DType::Int64), [&](Range columns, const Values& codes) {
    for (Index column = columns.begin; column < columns.end; ++column) {
      const std::int64_t code = codes.as<std::int64_t>()[column - columns.begin];
      if (code < 0) continue;
      Range* block = blocks.find(names[code]);
      if (block == nullptr) block = &blocks.set(names[code], {column, column});
      if (block->end++ != column)
        throw Error(Code::Mismatch, {{}, "var"},
                    "the positions of " + names[code] + " are not together", "Restore their order");
    }
  });
  return blocks;
}

/// var has the block, the position and the sites of each column.
class BlocksSideBySide : public StoredBlocks {
 public:
  explicit BlocksSideBySide(Table var)
      : var_(std::move(var)),
        blocks_(blocks_of(*find_as<Categorical>(var_.columns, kBlockColumn))),
        contigs_(as_plain_array(*var_.columns.find(kContigColumn))),
        positions_(as_plain_array(*var_.columns.find(kPositionColumn))) {}

  Range columns_of(const std::string& reference) const override {
    return blocks_.contains(reference) ? *blocks_.find(reference) : Range();
  }

  std::string contig_of(const Block& block) const override {
    return text_in(*contigs_, block.columns.begin);
  }

  std::vector<double> positions_of(const Block& block) const override {
    return values_as<double>(positions_->read_rows(block.columns), DType::Float64);
  }

  std::vector<SiteFlags> sites_of(const Block& block, Strand strand) const override {
    std::vector<SiteFlags> flags(block.columns.size());
    for (const SiteType type : kSiteTypes) {
      const std::string name = site_column(block.reference, strand, type);
      const auto* mask = find_as<ArrayPtr>(var_.columns, name);
      if (mask == nullptr || (*mask)->dtype() != DType::Bool) throw lacks("var/" + name, "raw");
      const Values sites = (*mask)->read_rows(block.columns);
      for (Index i = 0; i < block.columns.size(); ++i)
        flags[i] |= sites.as<std::uint8_t>()[i] != 0 ? flag_of(type) : 0;
    }
    return flags;
  }

  std::string name_of_position(const Block& block, Index offset) const override {
    return text_in(*var_.index, block.columns.begin + offset);
  }

 private:
  static std::string text_in(const Array& column, Index row) {
    return to_text(column.read_rows({row, row + 1})).strings().front();
  }

  Table var_;
  Named<Range> blocks_;
  ArrayPtr contigs_;
  ArrayPtr positions_;
};

/// `is_site` for every type at once, by table.
class SiteFinder {
 public:
  explicit SiteFinder(Strand strand) {
    letters_.fill(kLetters.find('N'));
    for (std::size_t i = 0; i < kCount; ++i) letters_[static_cast<unsigned char>(kLetters[i])] = i;
    for (std::size_t i = 0; i < flags_.size(); ++i) {
      for (const SiteType type : kSiteTypes) {
        if (is_site(type, strand, kLetters[i / kCount / kCount], kLetters[i / kCount % kCount],
                    kLetters[i % kCount]))
          flags_[i] |= flag_of(type);
      }
    }
  }

  /// Of the middle one of three bases.
  SiteFlags operator()(const char* bases) const {
    const auto letter = [&](int i) { return letters_[static_cast<unsigned char>(bases[i])]; };
    return flags_[(letter(0) * kCount + letter(1)) * kCount + letter(2)];
  }

 private:
  static constexpr std::size_t kCount = 6;
  static constexpr std::string_view kLetters{"ACGTN\0", kCount};

  std::array<std::uint8_t, 256> letters_{};
  std::array<SiteFlags, kCount * kCount * kCount> flags_{};
};

/// var has only offsets, and the sites follow from each region's sequence.
class BlocksOnSharedColumns : public StoredBlocks {
 public:
  explicit BlocksOnSharedColumns(const Dataset& stage) : regions_(read_regions(stage)) {
    const ArrayPtr offsets = as_plain_array(*stage.var.columns.find(kOffsetColumn));
    const bool are_whole = offsets && is_integer(offsets->dtype());
    if (are_whole) offsets_ = values_as<Index>(offsets->read_all(), DType::Int64);
    if (!are_whole || std::ranges::any_of(offsets_, [](Index offset) { return offset < 0; }))
      throw lacks("a sound " + join_path("var", kOffsetColumn), "raw");
    least_from_ = offsets_;
    for (std::size_t i = offsets_.size(); i-- > 1;)
      least_from_[i - 1] = std::min(least_from_[i - 1], least_from_[i]);
  }

  /// Up to the last that lies in the region.
  Range columns_of(const std::string& reference) const override {
    if (!regions_.contains(reference))
      throw Error(Code::Missing, {{}, join_path("uns", kRegionsKey)},
                  "has no row for the reads of " + reference,
                  "Keep the names in obs.Reference, and join stages with `adata concat`");
    return {0, std::ranges::lower_bound(least_from_, regions_.find(reference)->length()) -
                   least_from_.begin()};
  }

  std::string contig_of(const Block& block) const override { return region_of(block).contig; }

  std::vector<double> positions_of(const Block& block) const override {
    const auto start = static_cast<double>(region_of(block).start);
    std::vector<double> positions(block.columns.size());
    for (std::size_t i = 0; i < positions.size(); ++i)
      positions[i] = start + static_cast<double>(offsets_[i]);
    return positions;
  }

  std::vector<SiteFlags> sites_of(const Block& block, Strand strand) const override {
    const StoredRegion& region = region_of(block);
    const SiteFinder& find = finders_.at(static_cast<std::size_t>(strand));
    std::vector<SiteFlags> flags(block.columns.size());
    for (std::size_t i = 0; i < flags.size(); ++i) {
      if (offsets_[i] < region.length()) flags[i] = find(&region.flanked_sequence[offsets_[i]]);
    }
    return flags;
  }

  std::string name_of_position(const Block& block, Index offset) const override {
    return fmt::format("{}:{}", contig_of(block), region_of(block).start + offsets_[offset]);
  }

 private:
  const StoredRegion& region_of(const Block& block) const {
    return *regions_.find(block.reference);
  }

  StoredRegions regions_;
  std::vector<Index> offsets_;
  /// For each column, the least offset from there on, as the columns may have been reordered.
  std::vector<Index> least_from_;
  std::array<SiteFinder, 3> finders_{SiteFinder(Strand::Top), SiteFinder(Strand::Bottom),
                                     SiteFinder(Strand::Both)};
};

}  // namespace

std::vector<std::string> StoredBlocks::missing_from(const Dataset& stage) {
  const Mapping& var = stage.var.columns;
  std::vector<std::string> missing;
  const auto need = [&](bool is_there, const char* slot, const char* key) {
    if (!is_there) missing.push_back(join_path(slot, key));
  };
  if (stage.obs.columns.contains(kRegionStartColumn) && !var.contains(kPositionColumn)) {
    need(var.contains(kOffsetColumn), "var", kOffsetColumn);
    need(stage.uns.contains(kRegionsKey), "uns", kRegionsKey);
  } else if (!shares_columns(stage)) {
    need(var.contains(kPositionColumn), "var", kPositionColumn);
    need(var.contains(kContigColumn), "var", kContigColumn);
    need(find_as<Categorical>(var, kBlockColumn) != nullptr, "var", kBlockColumn);
  }
  return missing;
}

std::shared_ptr<const StoredBlocks> StoredBlocks::of(const Dataset& stage) {
  if (shares_columns(stage)) return std::make_shared<BlocksOnSharedColumns>(stage);
  return std::make_shared<BlocksSideBySide>(stage.var);
}

Error lacks(const std::string& what, const std::string& stage) {
  const char* article = stage == "hmm" ? "an" : "a";
  return Error(Code::Missing, fmt::format("is not {} {} stage: it lacks {}", article, stage, what),
               fmt::format("Make one with `adata smf {}`", stage));
}

}  // namespace adata::smf::layout
