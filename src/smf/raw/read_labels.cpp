#include "adata/smf/raw/read_labels.hpp"

#include <algorithm>
#include <array>
#include <cctype>

namespace adata::smf {
namespace {

constexpr std::string_view kBarcodeWord = "barcode";

/// The letters, digits and hyphens after the last "barcode" that has some.
std::string_view after_barcode_word(std::string_view text) {
  const std::string lower = lower_case(text);
  for (std::size_t at = lower.rfind(kBarcodeWord); at != std::string::npos;
       at = at == 0 ? std::string::npos : lower.rfind(kBarcodeWord, at - 1)) {
    const std::string_view rest = text.substr(at + kBarcodeWord.size());
    const auto* end = std::ranges::find_if(
        rest, [](unsigned char c) { return std::isalnum(c) == 0 && c != '-'; });
    if (end != rest.begin()) return {rest.begin(), end};
  }
  return {};
}

std::string barcode_from_file_name(const Path& path) {
  constexpr std::array<std::string_view, 6> kMateSuffixes{"_R1_001", "_R2_001", "_R1",
                                                          "_R2",     "_1",      "_2"};
  std::string stem = (path.extension() == ".gz" ? path.stem() : path).stem();
  if (const std::string_view named = after_barcode_word(stem); !named.empty())
    return std::string(named);
  const auto* suffix = std::ranges::find_if(
      kMateSuffixes, [&](std::string_view ending) { return stem.ends_with(ending); });
  if (suffix != kMateSuffixes.end()) stem.resize(stem.size() - suffix->size());
  return stem.empty() ? "unknown" : stem;
}

std::string barcode_of(const bam1_t& record, const Path& path) {
  if (const std::string_view tag = text_tag(record, "BC"); !tag.empty()) return std::string(tag);
  const std::string_view group = text_tag(record, "RG");
  if (const std::string_view named = after_barcode_word(group); !named.empty())
    return std::string(kBarcodeWord).append(named);
  return group.ends_with("unclassified") ? "unclassified" : barcode_from_file_name(path);
}

/// At how many ends the demultiplexer found the barcode, if it says.
std::optional<int> barcoded_ends(const bam1_t& record) {
  constexpr std::array<std::string_view, 4> kOneEnd{"left_only", "right_only", "read_start_only",
                                                    "read_end_only"};
  constexpr double kPassingScore = 0.65;
  if (const std::string_view ends = text_tag(record, "BM"); !ends.empty()) {
    return ends == "both" ? 2 : static_cast<int>(std::ranges::count(kOneEnd, ends));
  }
  const std::uint8_t* scores = bam_aux_get(&record, "bi");
  if (scores == nullptr || bam_auxB_len(scores) < 7) return std::nullopt;
  return static_cast<int>(bam_auxB2f(scores, 3) > kPassingScore) +
         static_cast<int>(bam_auxB2f(scores, 6) > kPassingScore);
}

}  // namespace

ReadLabels labels_of(const bam1_t& record, const AlignmentFile& file, bool already_demultiplexed) {
  constexpr std::array<const char*, 3> kDemuxTypes{"unclassified", "single", "double"};
  ReadLabels labels{.barcode = barcode_of(record, file.path())};
  const auto sample = file.samples().find(text_tag(record, "RG"));
  labels.sample =
      sample != file.samples().end() && !sample->second.empty() ? sample->second : labels.barcode;
  // PacBio's fn is an integer, a count of passes, and so is not found here.
  const std::string_view signal_file = text_tag(record, "fn");
  labels.pod5_origin =
      signal_file.empty() ? "unknown" : signal_file.substr(signal_file.rfind('/') + 1);
  const std::optional<int> ends = barcoded_ends(record);
  labels.demux_type = already_demultiplexed ? "already" : ends ? kDemuxTypes.at(*ends) : "unknown";
  for (std::string* text : {&labels.barcode, &labels.sample, &labels.pod5_origin})
    escape_invalid_utf8(*text);
  return labels;
}

std::string molecule_name(const bam1_t& record) {
  std::string name = bam_get_qname(&record);
  if ((record.core.flag & BAM_FPAIRED) != 0 && (name.ends_with("/1") || name.ends_with("/2")))
    name.resize(name.size() - 2);
  escape_invalid_utf8(name);
  return name;
}

}  // namespace adata::smf
