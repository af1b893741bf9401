#include "adata/smf/preprocess/quality_control.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "adata/model/array_views.hpp"

namespace adata::smf {
namespace {

class Filters {
 public:
  Filters(Experiment& experiment, const Settings& settings, Report& report)
      : experiment_(experiment),
        settings_(settings),
        report_(report),
        rows_(experiment.dataset.obs.length()),
        first_failed_(rows_, -1) {}

  RowFlags of_reads() {
    constexpr std::array<std::pair<const char*, const char*>, 7> kBounded{{
        {"read_length", "read_len_filter_thresholds"},
        {"mapped_length", "mapped_len_filter_thresholds"},
        {"read_quality", "read_quality_filter_thresholds"},
        {"mapping_quality", "read_mapping_quality_filter_thresholds"},
        {"read_length_to_reference_length_ratio", "read_len_to_ref_ratio_filter_thresholds"},
        {"mapped_length_to_reference_length_ratio", "mapped_len_to_ref_ratio_filter_thresholds"},
        {"mapped_length_to_read_length_ratio", "mapped_len_to_read_len_ratio_filter_thresholds"},
    }};
    passes_.assign(rows_, 1);
    for (const auto& [column, setting] : kBounded) {
      const Bounds bounds = settings_.bounds(setting);
      if (bounds.is_open()) continue;
      const std::vector<double> values = experiment_.numbers(column);
      // Reads from FASTA have no qualities, which is no fault unless the user asked for some.
      const bool may_be_unknown = !settings_.is_given(setting);
      apply(column, setting, [&](Index row) {
        return bounds.contains(values[row]) || (may_be_unknown && std::isnan(values[row]));
      });
    }
    limit_indels("max_insertion_length", "max_internal_insertion_length");
    limit_indels("max_deletion_length", "max_internal_deletion_length");
    if (experiment_.modality == Modality::Deaminase) fail_chimeras();
    return passes_;
  }

  RowFlags of_modifications(const ReadCalls& calls, const std::vector<SiteType>& targets) {
    constexpr const char* kCoverage = "min_valid_fraction_positions_in_read_vs_ref";
    const double least_called = settings_.number(kCoverage).value_or(0);
    passes_.assign(rows_, 1);
    for (const SiteType type : targets) {
      const SiteStatistics& sites = calls.of(type);
      // A reference without such sites, as many amplicons are for CpG, gives nothing to test.
      const auto untestable = [&](Index row) { return sites.in_reference[row] == 0; };
      apply(fmt::format("{}_called", name_of(type)), kCoverage, [&](Index row) {
        return untestable(row) || sites.fraction_called(row) >= least_called;
      });
      if (type == SiteType::Ambiguous || type == SiteType::OtherC) continue;
      const std::string setting =
          fmt::format("read_mod_filtering_{}_thresholds", lower_case(name_of(type)));
      const Bounds bounds = settings_.bounds(setting);
      apply(fmt::format("{}_modified", name_of(type)), setting, [&](Index row) {
        return untestable(row) || bounds.is_open() || bounds.contains(sites.fraction_modified(row));
      });
    }
    apply("any_site", "mod_target_bases", [&](Index row) {
      return std::ranges::any_of(
          targets, [&](SiteType type) { return calls.of(type).in_reference[row] > 0; });
    });
    if (experiment_.modality == Modality::Conversion &&
        settings_.truth("read_mod_filtering_use_other_c_as_background")) {
      const double most = settings_.number("max_other_c_fraction").value_or(1);
      apply("unconverted_C", "max_other_c_fraction",
            [&](Index row) { return !(calls.of(SiteType::OtherC).fraction_modified(row) > most); });
    }
    return passes_;
  }

  Categorical first_failed() const {
    return {in_memory(Values::of(DType::Int8, first_failed_)), text_list(applied_)};
  }

  NothingToAnalyse none_passed() const {
    return {{{}, worst_.name},
            fmt::format("no read passes QC; this filter alone fails {} of {}",
                        with_commas(worst_.failed), with_commas(rows_)),
            "Check the modality, or loosen " + worst_.flag};
  }

 private:
  void apply(const std::string& name, const std::string& setting,
             const std::function<bool(Index)>& passes) {
    Index failed = 0;
    for (Index row = 0; row < rows_; ++row) {
      if (passes(row)) continue;
      passes_[row] = 0;
      if (first_failed_[row] < 0) first_failed_[row] = static_cast<std::int8_t>(applied_.size());
      ++failed;
    }
    applied_.push_back(name);
    report_.count("failed_" + name, failed);
    if (2 * failed > rows_)
      report_.warn(name, "this filter fails most reads; see " + settings_.flag_of(setting));
    if (failed > worst_.failed) worst_ = {name, settings_.flag_of(setting), failed};
  }

  /// A fixed limit of 10 would fail most reads of tens of kilobases, which hold a longer indel
  /// somewhere.
  void limit_indels(const char* column, const char* setting) {
    const std::vector<double> longest = experiment_.numbers(column);
    const std::vector<double> mapped = experiment_.numbers("mapped_length");
    const bool fixed = settings_.is_given(setting);
    const double limit = settings_.number(setting).value_or(INFINITY);
    apply(column, setting, [&](Index row) {
      return longest[row] <= (fixed ? limit : std::max(10.0, mapped[row] / 100));
    });
  }

  void fail_chimeras() {
    const std::vector<double> top = experiment_.numbers("ct_event_count");
    const std::vector<double> bottom = experiment_.numbers("ga_event_count");
    const std::vector<double> purity = experiment_.numbers("strand_segment_purity");
    const double least_events =
        settings_.number("deaminase_chimera_min_events_per_span").value_or(INFINITY);
    const double least_purity =
        settings_.number("deaminase_chimera_min_segment_purity").value_or(0);
    const double most_one_sided =
        settings_.number("deaminase_chimera_max_single_strand_fraction").value_or(1);
    RowFlags chimeras;
    for (Index row = 0; row < rows_; ++row) {
      const auto [fewer, more] = std::minmax(top[row], bottom[row]);
      chimeras.push_back(fewer >= least_events && purity[row] >= least_purity &&
                         more / (fewer + more) <= most_one_sided);
    }
    experiment_.dataset.obs.columns.set("deaminase_PCR_chimera",
                                        in_memory(Values::of(DType::Bool, chimeras)));
    apply("chimera", "deaminase_chimera_min_events_per_span",
          [&](Index row) { return chimeras[row] == 0; });
  }

  struct Loss {
    std::string name;
    std::string flag;
    Index failed = 0;
  };

  Experiment& experiment_;
  const Settings& settings_;
  Report& report_;
  Index rows_;
  RowFlags passes_;
  std::vector<std::string> applied_;
  /// For each row, a position in `applied_`, or -1.
  std::vector<std::int8_t> first_failed_;
  Loss worst_;
};

}  // namespace

RowFlags check_quality(Experiment& experiment, const ReadCalls& calls,
                       const std::vector<SiteType>& targets, const Settings& settings,
                       Report& report) {
  Filters filters(experiment, settings, report);
  const RowFlags as_reads = filters.of_reads();
  const RowFlags as_calls = filters.of_modifications(calls, targets);
  RowFlags both(as_reads.size());
  std::ranges::transform(as_reads, as_calls, both.begin(), std::bit_and<>());
  const Index passing = std::ranges::count(both, 1);
  if (passing == 0) throw filters.none_passed();
  report.count("passes_qc", passing);

  Mapping& columns = experiment.dataset.obs.columns;
  columns.set("passes_read_qc", in_memory(Values::of(DType::Bool, as_reads)));
  columns.set("passes_modification_qc", in_memory(Values::of(DType::Bool, as_calls)));
  columns.set("passes_qc", in_memory(Values::of(DType::Bool, both)));
  columns.set(kFailedFilterColumn, filters.first_failed());
  return both;
}

}  // namespace adata::smf
