#include <fmt/format.h>

#include <algorithm>

#include "model/columns.hpp"
#include "smf/layout/keys.hpp"
#include "smf/report/figures.hpp"

namespace adata::smf::figures {
namespace {

std::string in_words(Bounds bounds) {
  if (bounds.high == kNoLimit) return fmt::format("at least {:g}", bounds.low);
  if (bounds.low == -kNoLimit) return fmt::format("at most {:g}", bounds.high);
  return fmt::format("{:g} to {:g}", bounds.low, bounds.high);
}

/// `what` has braces for the bounds. `allowance` is the room that only a default gives.
Filter bounded(const std::string& name, std::string label, const std::string& column, Bounds bounds,
               const std::string& what, const char* allowance = "") {
  const std::string kept = fmt::format(fmt::runtime(what), in_words(bounds));
  return {name, std::move(label), fmt::format("Keeps reads with {}.{}", kept, allowance), column,
          bounds};
}

Filter on_indels(const char* column, const std::string& kind, std::optional<double> limit) {
  if (limit)
    return bounded(column, "Longest " + kind, column, {.high = *limit}, kind + "s of {} bases");
  return {column, "Longest " + kind,
          fmt::format("Keeps reads with {}s of at most 10 bases or 1% of the aligned bases, or of "
                      "a length that other reads share.",
                      kind)};
}

std::vector<Filter> filters_on_reads(const FilterOptions& options) {
  const auto on = [](const char* column, const char* label, Bounds bounds, const char* what) {
    return bounded(column, label, column, bounds, what);
  };
  return {
      on(layout::kReadLengthColumn, "Read length", *options.read_length, "{} bases"),
      on(layout::kMappedLengthColumn, "Aligned bases", *options.mapped_length, "{} aligned bases"),
      on(layout::kReadQualityColumn, "Base quality", *options.read_quality,
         "a median quality of {}"),
      on(layout::kMappingQualityColumn, "Mapping quality", *options.mapping_quality,
         "a MAPQ of {}"),
      on(layout::kReadToReferenceColumn, "Read to reference length", *options.read_to_reference,
         "a ratio of {}"),
      on(layout::kMappedToReferenceColumn, "Aligned to reference length",
         *options.mapped_to_reference, "a ratio of {}"),
      on(layout::kMappedToReadColumn, "Aligned to read length", *options.mapped_to_read,
         "a ratio of {}"),
      on_indels(layout::kLongestInsertionColumn, "insertion", options.max_insertion),
      on_indels(layout::kLongestDeletionColumn, "deletion", options.max_deletion),
      {"chimera", "Chimeras",
       fmt::format("Drops reads with at least {:g} changes of each strand, in parts of their own.",
                   *options.chimera_events)},
      {"any_site", "Has calls", "Keeps reads with a call at any of the enzyme's sites."},
      bounded("unconverted_C", "Conversion", layout::modified_share_column(SiteType::OtherC),
              {.high = *options.max_unconverted}, "a share of {} of other C unconverted",
              " By default, a read with few of them gets more room."),
      {layout::kPassesReadQcColumn, "Read QC", "Keeps reads that pass the filters on alignments."},
      {layout::kPassesCallQcColumn, "Modification QC",
       "Keeps reads that pass the filters on calls."},
      {layout::kDuplicateColumn, "Duplicates",
       "Keeps one of the reads that are copies of a molecule."},
      {layout::kUsedColumn, "Other exclusions",
       "Drops reads whose passes_dedup was cleared later."}};
}

std::vector<Filter> known_filters(const FilterOptions& options) {
  std::vector<Filter> filters = filters_on_reads(options);
  for (const auto& [type, bounds] : {std::pair(SiteType::GpC, *options.gpc_modified),
                                     {SiteType::CpG, *options.cpg_modified},
                                     {SiteType::C, *options.c_modified},
                                     {SiteType::A, *options.a_modified}}) {
    const std::string name(name_of(type));
    filters.push_back(bounded(name + "_called", name + " sites called",
                              layout::called_share_column(type), {.low = *options.min_called},
                              "calls at a share of {} of the sites that they span"));
    filters.push_back(bounded(name + "_modified", name + " calls modified",
                              layout::modified_share_column(type), bounds,
                              "a share of {} modified, along the whole read",
                              " By default, short reads and weak treatments get more room."));
  }
  return filters;
}

}  // namespace

Funnel read_funnel(const Page& page) {
  const Preprocessed& experiment = page.experiment;
  const std::vector<Filter> known = known_filters(page.options.preprocess.filters);
  Funnel funnel{{}, std::vector<std::size_t>(experiment.reads.size())};
  const auto add = [&](const std::string& name, const std::function<bool(std::size_t)>& fails) {
    for (std::size_t row = 0; row < funnel.lost_at.size(); ++row) {
      if (funnel.lost_at[row] == funnel.filters.size() && !fails(row)) ++funnel.lost_at[row];
    }
    const auto found = std::ranges::find(known, name, &Filter::name);
    funnel.filters.push_back(found != known.end() ? *found : Filter{name, name});
  };
  const auto add_flag = [&](const char* column, double failing) {
    if (!experiment.has(column)) return;
    const std::vector<double> flags = experiment.numbers(column);
    add(column, [&](std::size_t row) { return flags[row] == failing; });
  };
  if (const auto* filters =
          find_as<Categorical>(experiment.annotations.columns, layout::kFailedFilterColumn)) {
    const std::vector<std::string> failed = experiment.texts(layout::kFailedFilterColumn);
    for (const std::string& name : read_texts(filters->categories))
      add(name, [&](std::size_t row) { return failed[row] == name; });
  } else {
    add_flag(layout::kPassesReadQcColumn, 0);
    add_flag(layout::kPassesCallQcColumn, 0);
  }
  if (experiment.duplicates_sought) add_flag(layout::kDuplicateColumn, 1);
  // Users also clear this flag by hand, to leave out reads that no filter caught.
  if (std::ranges::count(funnel.lost_at, funnel.filters.size()) >
      std::ranges::count(experiment.used, 1))
    add(layout::kUsedColumn, [&](std::size_t row) { return !page.is_used(row); });
  return funnel;
}

Json describe_funnel(const Page& page, const Funnel& funnel) {
  Json steps = Json::array();
  for (std::size_t passed = 0; passed <= funnel.filters.size(); ++passed) {
    const Filter filter = passed == 0 ? Filter{"", "All reads"} : funnel.filters[passed - 1];
    const Index left = page.experiment.molecules.count_if(
        [&](Index row) { return funnel.lost_at[row] >= passed; });
    steps.push_back(
        {{"filter", filter.name}, {"label", filter.label}, {"rule", filter.rule}, {"left", left}});
  }
  return steps;
}

}  // namespace adata::smf::figures
