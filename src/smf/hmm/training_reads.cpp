#include "smf/hmm/training_reads.hpp"

#include <algorithm>
#include <set>

#include "model/columns.hpp"
#include "smf/decoder/length_decoder.hpp"
#include "smf/layout/keys.hpp"
#include "smf/model/whole_reads.hpp"

namespace adata::smf {
namespace {

/// FNV-1a and SplitMix's finish, which unlike std::hash are the same everywhere.
std::uint64_t hash_of_name(const std::string& name) {
  std::uint64_t hash = 0xCBF29CE484222325;
  for (const char c : name) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001B3;
  hash = (hash ^ hash >> 30) * 0xBF58476D1CE4E5B9;
  hash = (hash ^ hash >> 27) * 0x94D049BB133111EB;
  return hash ^ hash >> 31;
}

}  // namespace

ReadPicker::ReadPicker(const MarkCalls& calls, Index most_reads, Task& task)
    : calls_(calls), most_reads_(most_reads), is_whole_(calls.experiment().reads.size()) {
  for (const std::string& name : read_texts(calls.experiment().annotations.index)) {
    hashes_.push_back(hash_of_name(name));
    molecules_.push_back(hash_of_name(name.substr(0, name.find('@'))));
  }
  const SparsePtr& matrix = calls.experiment().whole_reads;
  if (!matrix) return;
  whole_reads_ = matrix->open(task);
  scan(*whole_reads_, matrix->lines(), task, [&](const SparseBlock& block) {
    for (Index i = 0; i < block.lines.size(); ++i)
      is_whole_[block.lines.begin + i] = block.offsets[i + 1] > block.offsets[i] ? 1 : 0;
    return nullptr;
  });
}

std::vector<CalledRead> ReadPicker::in_blocks(std::vector<Index> rows) const {
  if (std::ssize(rows) > most_reads_) {
    std::ranges::nth_element(rows, rows.begin() + most_reads_, {},
                             [&](Index row) { return std::pair(hashes_[row], row); });
    rows.resize(most_reads_);
  }
  return calls_.reads(std::move(rows));
}

CalledRead ReadPicker::read_whole(Index row, ReadSample& sample) const {
  const SparseBlock line = whole_reads_->read_all({row, row + 1});
  CalledSites sites;
  std::vector<int> signs;
  for (Index i = 0; i < line.entries(); ++i) {
    const std::int32_t value = line.values.as<std::int32_t>()[i];
    if (value <= 0 || value >= WholeReadCall{numeric::kContexts, 0}.packed())
      throw damaged("has a value out of range",
                    {{}, std::string("obsm/") + layout::kWholeReadsKey});
    const auto [context, chance] = WholeReadCall::unpacked(value);
    if (!calls_.channel_of(context)) continue;
    sites.positions.push_back(line.indices[i]);
    sites.channels.push_back(*calls_.channel_of(context));
    sites.contexts.push_back(context);
    signs.push_back(chance > 512 * calls_.experiment().threshold ? 1 : -1);
  }
  auto& whole = sample.whole_reads.emplace_back(
      ReadSample::WholeRead{std::move(sites), {1, std::ssize(signs)}});
  for (Index site = 0; site < std::ssize(signs); ++site) whole.calls.set(0, site, signs[site]);
  return {whole.calls, 0, whole.sites};
}

ReadSample ReadPicker::with_whole_reads(std::vector<Index> rows, Index most_bases) const {
  std::ranges::sort(rows, {},
                    [&](Index row) { return std::tuple(!is_whole(row), hashes_[row], row); });
  ReadSample sample;
  Index bases = 0;
  std::set<std::uint64_t> whole_molecules;
  for (const Index row : rows) {
    if (bases >= most_bases || std::ssize(sample.rows) == most_reads_) break;
    if (whole_molecules.contains(molecules_[row])) continue;
    if (is_whole(row)) whole_molecules.insert(molecules_[row]);
    const CalledRead read = is_whole(row) ? read_whole(row, sample) : calls_.read(row);
    if (read.called().empty()) continue;
    bases += read.span().size();
    sample.rows.push_back(row);
    sample.reads.push_back(read);
  }
  return sample;
}

std::vector<numeric::TrainingRead> ReadPicker::for_training(const ReadSample& sample) const {
  // However deep an amplicon is, it is one locus. A protein that is always bound at a context's
  // only site would pass for the enzyme's dislike, and the gaps between its sites for typical
  // lengths.
  constexpr double kMostDepth = 30;
  const std::vector<Read>& places = calls_.experiment().reads;
  std::vector<numeric::TrainingRead> pieces;
  for (std::size_t i = 0; i < sample.rows.size(); ++i) {
    const Read& own = places[sample.rows[i]];
    const Index middle = (own.span.begin + own.span.end) / 2;
    const auto depth = static_cast<double>(std::ranges::count_if(sample.rows, [&](Index row) {
      return places[row].group == own.group && places[row].span.begin <= middle &&
             middle < places[row].span.end;
    }));
    const numeric::ContextCalls calls = context_calls(sample.reads[i]);
    // Pieces of like lengths keep a batch's lanes busy.
    const Index count = ceil_div(sample.reads[i].span().size(), kWholeReadWindow);
    const Index length = ceil_div(sample.reads[i].span().size(), count);
    for (auto first = calls.begin(); first != calls.end();) {
      const auto end = std::ranges::lower_bound(calls, first->position + length, {},
                                                &numeric::ContextCall::position);
      pieces.push_back({{first, end}, kMostDepth / std::max(depth, kMostDepth)});
      first = end;
    }
  }
  return pieces;
}

}  // namespace adata::smf
