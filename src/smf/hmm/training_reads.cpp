#include "smf/hmm/training_reads.hpp"

#include <algorithm>
#include <set>

#include "model/columns.hpp"
#include "smf/layout/keys.hpp"
#include "smf/model/whole_reads.hpp"

namespace adata::smf {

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

std::vector<Index> ReadPicker::pick(std::vector<Index> rows) const {
  if (std::ssize(rows) > most_reads_) {
    std::ranges::nth_element(rows, rows.begin() + most_reads_, {},
                             [&](Index row) { return std::pair(hashes_[row], row); });
    rows.resize(most_reads_);
  }
  return rows;
}

std::vector<CalledRead> ReadPicker::in_blocks(std::vector<Index> rows) const {
  return calls_.reads(pick(std::move(rows)));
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
  auto& whole = sample.whole_reads.emplace_back(OwnCalls{std::move(sites), {1, std::ssize(signs)}});
  for (Index site = 0; site < std::ssize(signs); ++site) whole.calls.set(0, site, signs[site]);
  return whole.read();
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

std::vector<PlacedRead> ReadPicker::for_training(const ReadSample& sample) const {
  std::vector<PlacedRead> placed;
  placed.reserve(sample.rows.size());
  for (std::size_t i = 0; i < sample.rows.size(); ++i) {
    const Read& own = calls_.experiment().reads[sample.rows[i]];
    placed.push_back({sample.reads[i], own.group, own.span});
  }
  return placed;
}

}  // namespace adata::smf
