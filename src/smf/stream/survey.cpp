#include "smf/stream/survey.hpp"

#include <algorithm>

#include "adata/views.hpp"
#include "model/columns.hpp"
#include "runtime/progress.hpp"
#include "smf/input/sample_sheet.hpp"
#include "smf/layout/keys.hpp"
#include "smf/model/in_parallel.hpp"
#include "smf/raw/tag_columns.hpp"
#include "smf/stream/picked_records.hpp"

namespace adata::smf {
namespace {

/// Direct calls can be learned from whether or not the read is aligned.
std::optional<SkipReason> reason_not_to_pick(const bam1_t& record, Modality modality) {
  const std::optional<SkipReason> reason = reason_to_skip(record);
  return modality == Modality::Direct && reason == "unmapped" ? std::nullopt : reason;
}

struct Picked {
  std::vector<PickedMolecule> molecules;
  Tally tally;
};

Picked call_picked(std::size_t origin, const PickedRecords::ByHash& records, const Source& source,
                   const Contigs& contigs) {
  Picked picked;
  for (auto next = records.begin(); next != records.end();) {
    const std::uint64_t hash = next->first;
    MateRecords mates{(next++)->second};
    const bam1_t& first = *mates.front();
    if (source.modality() != Modality::Direct && expects_mate(first) && next != records.end() &&
        next->first == hash && lie_together(first, *next->second))
      mates.push_back((next++)->second);
    picked.tally.observe(first);
    auto called = call_molecule(mates, source, contigs);
    if (auto* molecule = std::get_if<CalledMolecule>(&called)) {
      picked.tally.add(*molecule);
      const Range span =
          molecule->is_along_read ? molecule->mates.front().span : molecule->facts.span;
      picked.molecules.push_back({origin, hash, static_cast<Molecule&&>(*molecule),
                                  is_aligned(first) ? first.core.tid : -1, span});
    } else {
      ++picked.tally.skipped[std::get<SkipReason>(called)];
    }
  }
  return picked;
}

}  // namespace

Origins::Origins(const Source& source, const AlignmentFile& file, std::vector<std::string> tags)
    : labeller_(file, source.origin, source.number, source.options.raw.already_demuxed),
      tags_(std::move(tags)) {}

Origins::Key Origins::key_of(const bam1_t& record) const {
  Key key{labeller_.clues_of(record)};
  for (const std::string& tag : tags_) key.tags.push_back(typed_tag(record, tag));
  return key;
}

std::size_t Origins::add(const bam1_t& record) {
  constexpr std::size_t kMostOrigins = 1'000'000;
  const auto [entry, is_new] = numbers_.try_emplace(key_of(record), keys_.size());
  if (is_new) {
    if (keys_.size() == kMostOrigins)
      throw Error(Code::Limit, "has more than the limit of 1,000,000 barcodes and values of tags",
                  "Name only tags that hold labels");
    keys_.push_back(entry->first);
    counted_.push_back({entry->first.clues});
  }
  ++counted_[entry->second].reads;
  return entry->second;
}

std::size_t Origins::find(const bam1_t& record) const {
  const auto found = numbers_.find(key_of(record));
  if (found == numbers_.end()) throw damaged("has a read that was not there at first");
  return found->second;
}

std::vector<SampleClues> Origins::in_header() const {
  std::vector<SampleClues> clues;
  for (const auto& group : labeller_.read_groups()) clues.push_back(group.second);
  return clues;
}

std::vector<std::string> Origins::samples(const Path& file) const {
  std::vector<ReadOrigin> named = counted_;
  for (ReadOrigin& origin : named) origin.clues.file = 0;
  Summary unheard;
  name_samples(named, in_header(), {file}, unheard);
  std::vector<std::string> names(named.size());
  std::ranges::transform(named, names.begin(), &ReadOrigin::sample);
  return names;
}

std::vector<SiteType> Survey::access_sites(Modality modality) const {
  return showing_access(usual_sites(modality, tally.called_bases()));
}

Survey survey(const Source& source, const SurveyPlan& plan, Task& task) {
  Pass pass(source, task);
  Survey found{{source, pass.file(), plan.tags}};
  PickedRecords picks(plan.picked_bases, *source.options.hmm.max_fit_reads);
  SkipCounts unfit;
  for (Index read = 0; const Record record = pass.next(); ++read) {
    if (read % 256 == 0) task.progress().step_reached(pass.file().fraction_read());
    if (plan.inspect) plan.inspect(*record);
    const std::size_t origin = found.origins.add(*record);
    if (const auto reason = reason_not_to_pick(*record, source.modality())) {
      ++unfit[*reason];
    } else {
      picks.offer(origin, record);
    }
  }
  std::vector<PickedRecords::ByHash> records;
  for (std::size_t i = 0; i < found.origins.keys().size(); ++i) records.push_back(picks.take(i));
  in_parallel(
      records.size(), task,
      [&](std::size_t i) {
        return call_picked(i, std::exchange(records[i], {}), source, pass.contigs());
      },
      [&](Picked picked) {
        found.tally.add(picked.tally);
        std::ranges::move(picked.molecules, std::back_inserter(found.picked));
      });
  std::ranges::stable_sort(found.picked, {}, &PickedMolecule::hash);
  if (found.picked.empty()) add_counts(unfit, found.tally.skipped);
  check_reference(source.path, found.tally, source.rules());
  return found;
}

void require_calls(const Source& source, const Survey& surveyed, Summary& summary) {
  // Its counts are only those of the picked reads.
  Summary of_picked;
  summarise_reads(source.path, surveyed.tally, source.rules(), of_picked);
  for (const Note& note : of_picked.notes()) summary.add(note);
}

Table label_origins(const std::vector<Source>& sources, const std::vector<Origins>& origins,
                    const std::vector<std::string>& tags, Task& task) {
  std::vector<Path> files;
  std::vector<ReadOrigin> named;
  std::vector<SampleClues> in_headers;
  std::vector<std::vector<std::string>> values(tags.size());
  for (const Source& source : sources) {
    const Origins& own = origins[source.number];
    files.push_back(source.origin);
    std::ranges::copy(own.counted(), std::back_inserter(named));
    std::ranges::copy(own.in_header(), std::back_inserter(in_headers));
    for (const Origins::Key& key : own.keys()) {
      for (std::size_t i = 0; i < tags.size(); ++i) values[i].push_back(key.tags[i]);
    }
  }
  name_samples(named, in_headers, files, task.summary());

  const Options& options = sources.front().options;
  Table labels{.index = positions_as_names(std::ssize(named))};
  const auto label = [&](const char* column, const auto& text_of) {
    std::vector<std::string> texts(named.size());
    std::ranges::transform(named, texts.begin(), text_of);
    labels.columns.set(column, categorical_of(texts));
  };
  label(layout::kSampleColumn, &ReadOrigin::sample);
  label(layout::kBarcodeColumn, &ReadOrigin::barcode);
  label(layout::kExperimentAndBarcodeColumn,
        [&](const ReadOrigin& one) { return options.raw.experiment_name + "_" + one.barcode; });
  for (std::size_t i = 0; i < tags.size(); ++i) {
    if (!std::ranges::all_of(values[i], &std::string::empty))
      labels.columns.set(tags[i], tag_column(std::move(values[i])));
  }
  // The sheet would count these rows as reads.
  Summary of_sheet;
  SampleSheet(options.samples, task).apply(labels, of_sheet);
  if (!of_sheet.notes().empty())
    task.summary().warn(Code::Unmatched, options.samples.sample_sheet.string(),
                        "has no row for some of the reads, which keep their own sample");
  return labels;
}

}  // namespace adata::smf
