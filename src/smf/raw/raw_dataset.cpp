#include "smf/raw/raw_dataset.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "adata/views.hpp"
#include "core/text.hpp"
#include "model/columns.hpp"
#include "model/views/alike_rows.hpp"
#include "numeric/significance.hpp"
#include "ops/shared_columns.hpp"
#include "smf/layout/keys.hpp"
#include "smf/layout/molecules.hpp"
#include "smf/raw/tag_columns.hpp"
#include "smf/raw/whole_read_calls.hpp"

namespace adata::smf {
namespace {

/// The blocks with their places in the matrix.
struct PlacedBlocks {
  std::vector<RegionReads> blocks;
  /// One more than there are blocks.
  std::vector<Index> first_rows{0};
  std::vector<Index> first_columns;
  Index width = 0;

  PlacedBlocks(std::vector<RegionReads> all, bool shared) : blocks(std::move(all)) {
    for (const RegionReads& block : blocks) {
      first_rows.push_back(first_rows.back() + std::ssize(block.rows));
      first_columns.push_back(shared ? 0 : width);
      width = std::max(width, first_columns.back() + block.region.span.size());
    }
  }

  static std::size_t block_at(const std::vector<Index>& starts, Index position) {
    return std::ranges::upper_bound(starts, position) - starts.begin() - 1;
  }
};

using Placed = std::shared_ptr<const PlacedBlocks>;

template <class T>
Values values_of(DType dtype, std::vector<T> items) {
  if constexpr (std::is_same_v<T, std::string>) {
    return Values(std::move(items));
  } else {
    return Values::of(dtype, items);
  }
}

/// A column computed from each row as it is read. `value(block, row)` gives the type that stores
/// `dtype`.
template <class Value>
ArrayPtr per_row(const Placed& placed, DType dtype, Value value) {
  return computed(dtype, {placed->first_rows.back()}, {}, [=](const Box& box) {
    std::vector<decltype(value(placed->blocks[0], placed->blocks[0].rows[0]))> items;
    for (Index row = box.along(0).begin; row < box.along(0).end; ++row) {
      const std::size_t i = PlacedBlocks::block_at(placed->first_rows, row);
      items.push_back(
          value(placed->blocks[i], placed->blocks[i].rows[row - placed->first_rows[i]]));
    }
    return values_of(dtype, std::move(items));
  });
}

/// The same for each position of blocks side by side, with `value(block number, offset in the
/// block)`.
template <class Value>
ArrayPtr per_column(const Placed& placed, DType dtype, Value value) {
  return computed(dtype, {placed->width}, {}, [=](const Box& box) {
    std::vector<decltype(value(0, 0))> items;
    for (Index column = box.along(0).begin; column < box.along(0).end; ++column) {
      const std::size_t i = PlacedBlocks::block_at(placed->first_columns, column);
      items.push_back(value(i, column - placed->first_columns[i]));
    }
    return values_of(dtype, std::move(items));
  });
}

ArrayPtr calls_matrix(const Placed& placed) {
  const auto read = [placed](const Box& box) {
    Values values(DType::Float32, volume(box.count));
    std::ranges::fill(values.as<float>(), NAN);
    Buffer<Call> calls;
    for (Index row = box.along(0).begin; row < box.along(0).end; ++row) {
      const std::size_t i = PlacedBlocks::block_at(placed->first_rows, row);
      const ReadRow& read_row = placed->blocks[i].rows[row - placed->first_rows[i]];
      const Index first = placed->first_columns[i] + read_row.columns.begin;
      const Range wanted{std::max(first, box.along(1).begin),
                         std::min(first + read_row.columns.size(), box.along(1).end)};
      if (wanted.empty()) continue;
      calls.resize(wanted.size());
      read_row.calls.read((wanted.begin - first) * sizeof(Call),
                          std::as_writable_bytes(std::span(calls)));
      float* out =
          &values.as<float>()[(row - box.start[0]) * box.count[1] + wanted.begin - box.start[1]];
      std::ranges::transform(calls, out, [](Call call) { return chance_of(call); });
    }
    return values;
  };
  std::vector<Box> occupied;
  for (std::size_t i = 0; i < placed->blocks.size(); ++i) {
    occupied.push_back(
        {{placed->first_rows[i], placed->first_columns[i]},
         {std::ssize(placed->blocks[i].rows), placed->blocks[i].region.span.size()}});
  }
  return with_alike_rows(
      confined_to(computed(DType::Float32, {placed->first_rows.back(), placed->width}, {}, read),
                  std::move(occupied), Values::of(DType::Float32, std::vector{NAN})));
}

/// A read that reaches into several regions has a row in each, told apart by the region.
ArrayPtr row_names(const Placed& placed) {
  std::set<std::string> shared;
  if (placed->blocks.size() > 1) {
    std::map<std::string_view, const RegionReads*> first_seen;
    for (const RegionReads& block : placed->blocks) {
      for (const ReadRow& row : block.rows) {
        if (first_seen.try_emplace(row.facts.name, &block).first->second != &block)
          shared.insert(row.facts.name);
      }
    }
  }
  return per_row(placed, DType::String, [shared](const RegionReads& block, const ReadRow& row) {
    const std::string& name = row.facts.name;
    return shared.contains(name) ? layout::row_name(name, block.region.label) : name;
  });
}

/// A tag that no read has gets no column.
void add_tag_columns(const Placed& placed, const std::vector<std::string>& tags, Mapping& columns) {
  for (std::size_t i = 0; i < tags.size(); ++i) {
    std::vector<std::string> values;
    for (const RegionReads& block : placed->blocks) {
      for (const ReadRow& row : block.rows) values.push_back(row.facts.tags[i]);
    }
    if (!std::ranges::all_of(values, &std::string::empty))
      columns.set(tags[i], tag_column(std::move(values)));
  }
}

using Facts = const MoleculeFacts&;

Mapping label_columns(const Placed& placed, const std::vector<ReadOrigin>& origins,
                      Modality modality, const std::string& experiment) {
  Mapping obs;
  const auto label_in_block =
      [&](const char* name,
          const std::function<std::string(const RegionReads&, const ReadRow&)>& value) {
        obs.set(name, categorical_of(per_row(placed, DType::String, value)->read_all().strings()));
      };
  const auto label = [&](const char* name, const std::function<std::string(Facts)>& value) {
    label_in_block(name, [&](const RegionReads&, const ReadRow& row) { return value(row.facts); });
  };
  const auto barcode = [&](Facts f) { return origins[f.labels.origin].barcode; };
  label("Experiment_name", [&](Facts) { return experiment; });
  label(layout::kExperimentAndBarcodeColumn,
        [&](Facts f) { return experiment + "_" + barcode(f); });
  label(layout::kBarcodeColumn, barcode);
  label(layout::kSampleColumn, [&](Facts f) { return origins[f.labels.origin].sample; });
  label_in_block(layout::kBlockColumn,
                 [](const RegionReads& block, const ReadRow&) { return block.region.label; });
  if (std::ranges::any_of(placed->blocks, [](auto& block) { return !block.region.name.empty(); }))
    label_in_block(layout::kRegionNameColumn,
                   [](const RegionReads& block, const ReadRow&) { return block.region.name; });
  label(layout::kStrandColumn, [](Facts f) { return std::string(name_of(f.strand)); });
  label_in_block("Reference_strand", [](const RegionReads& block, const ReadRow& row) {
    return reference_strand(block.region.label, row.facts.strand);
  });
  label(layout::kPairStateColumn, &MoleculeFacts::pair_state);
  label(layout::kDemuxTypeColumn, [](Facts f) { return f.labels.demux_type; });
  obs.set("pod5_origin", per_row(placed, DType::String, [](const RegionReads&, const ReadRow& row) {
            return row.facts.labels.pod5_origin;
          }));
  if (modality == Modality::Conversion)
    label("Dataset", [](Facts f) { return std::string(f.dataset); });
  if (modality == Modality::Direct) label(layout::kBothStrandsColumn, &MoleculeFacts::both_strands);
  return obs;
}

void add_number_columns(const Placed& placed, Modality modality, Mapping& obs) {
  const auto number = [&](const std::string& name, const std::function<double(Facts)>& value) {
    obs.set(name, per_row(placed, DType::Float64, [value](const RegionReads&, const ReadRow& row) {
              return value(row.facts);
            }));
  };
  const auto integer = [&](const std::string& name, const std::function<Index(Facts)>& value) {
    obs.set(name, per_row(placed, DType::Int64, [value](const RegionReads&, const ReadRow& row) {
              return value(row.facts);
            }));
  };
  number(layout::kReadLengthColumn, &MoleculeFacts::read_length);
  number(layout::kMappedLengthColumn, &MoleculeFacts::mapped_length);
  number("reference_length", &MoleculeFacts::reference_length);
  number(layout::kReadQualityColumn, &MoleculeFacts::read_quality);
  number(layout::kMappingQualityColumn, &MoleculeFacts::mapping_quality);
  number(layout::kStartColumn, [](Facts f) { return f.span.begin; });
  number(layout::kEndColumn, [](Facts f) { return f.span.end; });
  integer(layout::kGapStartColumn, [](Facts f) { return f.unsequenced.begin; });
  integer(layout::kGapEndColumn, [](Facts f) { return f.unsequenced.end; });
  number(layout::kReadToReferenceColumn,
         [](Facts f) { return numeric::share_of(f.read_length, f.reference_length); });
  number(layout::kMappedToReferenceColumn,
         [](Facts f) { return numeric::share_of(f.mapped_length, f.reference_length); });
  number(layout::kMappedToReadColumn,
         [](Facts f) { return numeric::share_of(f.mapped_length, f.read_length); });
  obs.set(layout::kSignalColumn,
          per_row(placed, DType::Float64,
                  [](const RegionReads&, const ReadRow& row) { return row.signal; }));
  number(layout::kLongestInsertionColumn, &MoleculeFacts::longest_insertion);
  number(layout::kLongestDeletionColumn, &MoleculeFacts::longest_deletion);
  for (const SiteType type : {SiteType::GpC, SiteType::CpG, SiteType::C, SiteType::A}) {
    const auto at = static_cast<std::size_t>(type);
    integer(layout::whole_read_modified_column(type),
            [at](Facts f) { return f.site_counts.at(at).modified; });
    integer(layout::whole_read_called_column(type),
            [at](Facts f) { return f.site_counts.at(at).called; });
  }
  if (modality != Modality::Deaminase) return;
  integer(layout::kTopEventsColumn, [](Facts f) { return f.evidence.top; });
  integer(layout::kBottomEventsColumn, [](Facts f) { return f.evidence.bottom; });
  number(layout::kStrandPurityColumn, [](Facts f) { return f.evidence.purity; });
  integer("strand_switch_position", [](Facts f) { return f.evidence.switch_position; });
}

Categorical per_block_label(const Placed& placed, std::string Region::*label) {
  std::vector<std::string> labels;
  for (const RegionReads& block : placed->blocks) labels.push_back(block.region.*label);
  Categorical by_block = categorical_of(labels);
  const DType dtype = by_block.codes->dtype();
  const auto code_of = [codes = cast(by_block.codes->read_all(), DType::Int64)](
                           std::size_t i, Index) { return codes.as<std::int64_t>()[i]; };
  by_block.codes = cast(per_column(placed, DType::Int64, code_of), dtype);
  return by_block;
}

bool any_overlap(const std::vector<RegionReads>& blocks) {
  std::set<std::tuple<std::string, Index, Index>> spans;
  for (const RegionReads& block : blocks)
    spans.emplace(block.region.contig, block.region.span.begin, block.region.span.end);
  return std::ranges::adjacent_find(spans, [](const auto& a, const auto& b) {
           return get<0>(a) == get<0>(b) && get<2>(a) > get<1>(b);
         }) != spans.end();
}

std::vector<Strand> strands_with_masks(const RegionReads& block) {
  std::vector strands{Strand::Top, Strand::Bottom};
  const auto has_both = [](const ReadRow& row) { return row.facts.strand == Strand::Both; };
  if (std::ranges::any_of(block.rows, has_both)) strands.push_back(Strand::Both);
  return strands;
}

Table var_table(const Placed& placed) {
  const auto position = [placed](std::size_t i, Index offset) {
    return placed->blocks[i].region.span.begin + offset;
  };
  const auto prefix = any_overlap(placed->blocks) ? &Region::label : &Region::contig;
  Table var{.index = per_column(placed, DType::String, [=](std::size_t i, Index offset) {
              return fmt::format("{}:{}", placed->blocks[i].region.*prefix, position(i, offset));
            })};
  var.columns.set(layout::kContigColumn, per_block_label(placed, &Region::contig));
  var.columns.set(layout::kPositionColumn, per_column(placed, DType::Int64, position));
  var.columns.set(layout::kBlockColumn, per_block_label(placed, &Region::label));

  for (std::size_t block = 0; block < placed->blocks.size(); ++block) {
    const Region& region = placed->blocks[block].region;
    const Box own{{placed->first_columns[block]}, {region.span.size()}};
    for (const Strand strand : strands_with_masks(placed->blocks[block])) {
      for (const SiteType type : kSiteTypes) {
        const ArrayPtr mask = computed(DType::Bool, var.index->shape(), {}, [=](const Box& box) {
          Values sites = Values::zeros(DType::Bool, box.count[0]);
          const Range part = intersect(box, own).along(0);
          for (Index column = part.begin; column < part.end; ++column) {
            const char* bases = &placed->blocks[block].sequence[column - own.start[0]];
            sites.as<bool>()[column - box.start[0]] =
                is_site(type, strand, bases[0], bases[1], bases[2]);
          }
          return sites;
        });
        var.columns.set(site_column(region.label, strand, type),
                        confined_to(mask, {own}, Values::zeros(DType::Bool, 1)));
      }
    }
  }
  return var;
}

void describe_side_by_side(const Placed& placed, Dataset& dataset) {
  dataset.var = var_table(placed);
  for (const RegionReads& block : placed->blocks) {
    mapping_at(dataset.uns, "References")
        .set(block.region.label + "_FASTA_sequence",
             text_scalar(block.sequence.substr(1, block.region.span.size())));
  }
}

void describe_shared_columns(const Placed& placed, Dataset& dataset, Summary& summary) {
  dataset.var = offsets_table(placed->width);
  const ArrayPtr contigs =
      per_row(placed, DType::String,
              [](const RegionReads& block, const ReadRow&) { return block.region.contig; });
  dataset.obs.columns.set(layout::kRegionContigColumn,
                          categorical_of(contigs->read_all().strings()));
  dataset.obs.columns.set(
      layout::kRegionStartColumn,
      per_row(placed, DType::Int64,
              [](const RegionReads& block, const ReadRow&) { return block.region.span.begin; }));
  StoredRegions regions;
  Index in_regions = 0;
  for (const RegionReads& block : placed->blocks) {
    regions.set(block.region.label, {block.region.contig, block.region.span.begin, block.sequence});
    in_regions += std::ssize(block.rows) * block.region.span.size();
  }
  write_regions(dataset, regions);
  summary.state("columns", "shared by " + counted(std::ssize(regions), "region"));
  constexpr Index kMostPadding = 10;
  if (placed->first_rows.back() * placed->width > kMostPadding * in_regions) {
    summary.info(
        Code::Filled, "X",
        fmt::format("every row is as wide as the longest region ({}), so most of it is NaN, "
                    "which takes memory when it is loaded; run long regions apart",
                    counted(placed->width, "base")));
  }
}

void note_reads_in_several_regions(const Table& obs, Summary& summary) {
  const Molecules molecules = layout::read_molecules(obs);
  const Index several =
      molecules.count_if([&](Index row) { return molecules.first_row(row) != row; });
  if (several == 0) return;
  summary.info(
      Code::Interpreted, "obs",
      counted(several, "read") + " in several regions got a row in each, named READ@REGION");
}

}  // namespace

ColumnLayout settled_layout(ColumnLayout wanted, std::size_t blocks) {
  // Side by side, both X and the site masks grow with the square of their number.
  constexpr std::size_t kMostSideBySide = 4;
  if (wanted != ColumnLayout::Auto) return wanted;
  return blocks > kMostSideBySide ? ColumnLayout::Shared : ColumnLayout::SideBySide;
}

Dataset raw_dataset(ReadStore reads, Modality modality, const RawOptions& options,
                    Summary& summary) {
  const bool shared = settled_layout(options.columns, reads.blocks.size()) == ColumnLayout::Shared;
  const Placed placed = std::make_shared<PlacedBlocks>(std::move(reads.blocks), shared);
  Dataset dataset{
      .x = calls_matrix(placed),
      .obs = {.index = row_names(placed),
              .columns = label_columns(placed, reads.origins, modality, options.experiment_name)}};
  shared ? describe_shared_columns(placed, dataset, summary)
         : describe_side_by_side(placed, dataset);
  add_number_columns(placed, modality, dataset.obs.columns);
  add_tag_columns(placed, *options.tags, dataset.obs.columns);
  note_reads_in_several_regions(dataset.obs, summary);
  if (const SparsePtr calls = whole_read_matrix(placed->blocks))
    dataset.obsm.set(layout::kWholeReadsKey, calls);
  dataset.layers.set("raw_mods", *dataset.x);
  dataset.uns.set(layout::kCalledBasesKey, text_scalar(std::string(reads.tally.calls_a ? "A" : "") +
                                                       (reads.tally.calls_c ? "C" : "")));
  return dataset;
}

}  // namespace adata::smf
