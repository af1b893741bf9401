#include "smf/stream/decoded_batch.hpp"

#include <bit>

#include "smf/preprocess/enzyme_work.hpp"

namespace adata::smf {
namespace {

/// A molecule that the enzyme missed would come out as one long nucleosome. The bound is the
/// default of preprocess.
bool is_untreated(const OwnCalls& own, const Model& model, Modality modality) {
  Index modified = 0;
  for (const numeric::BinaryCalls::Word& word : own.calls.row(0))
    modified += std::popcount(word.modified);
  const EnzymeWork work{numeric::Tally::of(modified, own.calls.sites()),
                        static_cast<double>(own.read().span().size())};
  const Bounds usual{usual_modified_share(modality).low, 1};
  if (!work.is_surely_outside(usual)) return false;
  const Named<double> chances = model.parameters().numbers;
  const double typical =
      std::lerp(*chances.find("emission_protected"), *chances.find("emission_accessible"),
                *chances.find("start_accessible"));
  return work.is_surely_outside(with_room_for(typical, usual));
}

}  // namespace

numeric::Intervals DecodedBatch::Member::parts() const {
  return sequenced_parts(calls.read().span(), molecule.gap());
}

Chromatin DecodedBatch::Member::chromatin() const {
  Chromatin found = Chromatin::of_runs(parts(), decoded.accessible);
  for (const Segment& segment : decoded.segments) {
    if (segment.accessible || !Chromatin::is_footprint(segment.bases, segment.touches_end))
      continue;
    found.footprints.push_back(segment.bases);
    found.scores.push_back(segment.confidence.score);
  }
  return found;
}

DecodedBatch::DecodedBatch(const std::vector<MateRecords>& molecules, const Source& source,
                           const Contigs& contigs, const Origins& origins,
                           const SampleModels& models)
    : decoder_(models.decoder()) {
  const auto add = [&](const MateRecords& records) -> std::optional<SkipReason> {
    auto called = call_molecule(records, source, contigs);
    auto* molecule = std::get_if<CalledMolecule>(&called);
    if (molecule == nullptr) return std::get<SkipReason>(called);
    OwnCalls calls = models.sites()(*molecule);
    if (calls.sites.positions.empty()) return "no_calls";
    const std::size_t origin = origins.find(*records.front());
    const CohortModel& model = models.of_origin(origin);
    if (!model.has_states()) return "one_state";
    if (is_untreated(calls, *model.model, source.modality())) return "untreated";
    members.push_back({records, std::move(*molecule), origin, std::move(calls), model.model.get()});
    return std::nullopt;
  };
  for (const MateRecords& records : molecules) {
    if (const std::optional<SkipReason> reason = add(records)) ++skipped[*reason];
  }
}

void DecodedBatch::decode() {
  std::vector<ReadToDecode> reads;
  reads.reserve(members.size());
  for (const Member& one : members)
    reads.push_back({one.calls.read(), one.model, one.molecule.gap(), one.motifs});
  std::vector<DecodedRead> decoded = decoder_.decode(reads);
  for (std::size_t i = 0; i < decoded.size(); ++i) members[i].decoded = std::move(decoded[i]);
}

}  // namespace adata::smf
