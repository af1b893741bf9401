#include "smf/raw/conversions.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "smf/input/fasta.hpp"
#include "smf/model/sites.hpp"
#include "smf/stages.hpp"
#include "store/plain_output.hpp"

namespace adata::smf {
namespace {

std::string suffix_of(const Conversion& conversion, bool bottom) {
  return reference_strand(fmt::format("_{}", conversion.name), strand_of(bottom));
}

/// The bottom strand keeps top-strand coordinates: it is converted, not reverse-complemented.
void write_fasta_record(const std::string& name, std::string_view bases, char from, char to,
                        const ByteSink& sink) {
  constexpr std::size_t kLineLength = 80;
  sink(fmt::format(">{}\n", name));
  for (std::size_t at = 0; at < bases.size(); at += kLineLength)
    sink(replace_all(std::string(bases.substr(at, kLineLength)), from, to) + '\n');
}

}  // namespace

RecordName parse_record_name(const std::string& name) {
  const auto stem = [&](std::string_view suffix) {
    return name.substr(0, name.size() - suffix.size());
  };
  if (name.ends_with(kUnconvertedSuffix)) return {stem(kUnconvertedSuffix), true};
  for (const Conversion& conversion : kConversions) {
    for (const bool bottom : {false, true}) {
      const std::string suffix = suffix_of(conversion, bottom);
      if (name.ends_with(suffix)) return {stem(suffix), true, &conversion, bottom};
    }
  }
  return {name};
}

void write_converted_reference(const Path& fasta, const std::vector<ConversionType>& conversions,
                               const FileOutput& output, Task& task) {
  std::set<const Conversion*> chosen;
  for (const ConversionType type : conversions) chosen.insert(&conversion_of(type));
  if (chosen.empty()) throw UsageError("[[conversion_types]] names none", "Give 5mC, 6mA or both");
  Index records = 0;
  const auto convert = [&](const ByteSink& sink) {
    read_fasta(fasta, task, [&](const std::string& name, std::string_view sequence) {
      if (parse_record_name(name).is_derived)
        throw Error(Code::WrongFormat, {fasta.string(), name}, "is converted already",
                    "Give the original FASTA");
      write_fasta_record(name + std::string(kUnconvertedSuffix), sequence, 'N', 'N', sink);
      records += 1 + 2 * std::ssize(chosen);
      for (const Conversion* conversion : chosen) {
        write_fasta_record(name + suffix_of(*conversion, false), sequence, conversion->base,
                           conversion->becomes, sink);
        write_fasta_record(name + suffix_of(*conversion, true), sequence,
                           complement(conversion->base), complement(conversion->becomes), sink);
      }
    });
  };
  save_bytes(destination_of(output, fasta), convert, task);
  task.summary().count("records", records);
}

StrandEvidence weigh_votes(const std::vector<StrandVote>& votes) {
  const Index count = std::ssize(votes);
  StrandEvidence evidence{.top = std::ranges::count(votes, true, &StrandVote::top)};
  evidence.bottom = count - evidence.top;

  Index best = 0;
  Index best_switching = 0;
  Index left_top = 0;
  for (Index cut = 1; cut < count; ++cut) {
    left_top += votes[cut - 1].top ? 1 : 0;
    const Index left_bottom = cut - left_top;
    const Index right_top = evidence.top - left_top;
    const Index right_bottom = evidence.bottom - left_bottom;
    const Index agreeing = std::max(left_top, left_bottom) + std::max(right_top, right_bottom);
    best = std::max(best, agreeing);
    if ((left_top >= left_bottom) != (right_top >= right_bottom) && agreeing > best_switching) {
      best_switching = agreeing;
      evidence.switch_position = (votes[cut - 1].position + votes[cut].position) / 2;
    }
  }
  if (count >= 2) evidence.purity = static_cast<double>(best) / static_cast<double>(count);
  return evidence;
}

}  // namespace adata::smf
