#include "smf/layout/bed_text.hpp"

#include <fmt/format.h>

namespace adata::smf::layout {
namespace {

/// Percent-encodes all but letters, digits and `punctuation`, and a first character that would make
/// a spreadsheet's formula or a comment.
std::string bed_text(std::string_view name, std::string_view punctuation) {
  const auto among = [](std::string_view set, char c) { return set.find(c) != set.npos; };
  std::string text;
  for (const char c : name) {
    const auto byte = static_cast<unsigned char>(c);
    const bool plain = (byte < 0x80 && std::isalnum(byte) != 0) ||
                       (among(punctuation, c) && !(text.empty() && among("=+-@#", c)));
    text += plain ? std::string(1, c) : fmt::format("%{:02X}", byte);
  }
  return text.empty() ? "." : text;
}

}  // namespace

std::string bed_contig(std::string_view name) { return bed_text(name, "!#$%&*+./:;=?@^_|~-"); }

std::string bed_name(std::string_view name) {
  constexpr std::size_t kLongestName = 255;
  return bed_text(name, "_.:/-").substr(0, kLongestName);
}

}  // namespace adata::smf::layout
