#include "io/file_name.hpp"

#include <algorithm>
#include <cctype>

#include "adata/named.hpp"
#include "core/text.hpp"

namespace adata {

SplitName::SplitName(const Path& path) : stem(path) {
  if (lower_case(stem.extension().string()) == ".gz") {
    gzip = stem.extension();
    stem.replace_extension();
  }
  extension = stem.extension();
  stem.replace_extension();
}

std::string SplitName::kind() const { return lower_case(extension); }

Path SplitName::with(std::string_view part) const {
  return stem.string() + "." + std::string(part) + extension + gzip;
}

std::string FileNames::next(std::string_view label) {
  constexpr std::size_t kLongestName = 120;
  std::string valid(label);
  escape_invalid_utf8(valid);
  std::string name;
  for (const char32_t c : to_code_points(valid)) {
    if (name.size() >= kLongestName) break;
    const bool is_letter =
        c < 0x80 ? std::isalnum(static_cast<int>(c)) != 0 : c >= 0xC0 && c < 0x2000;
    const bool is_inner_mark = !name.empty() && (c == '.' || c == '-' || c == '+');
    append_code_point(name, is_letter || is_inner_mark ? c : U'_');
  }
  name = unique_name(name.empty() ? "_" : name, [&](const std::string& candidate) {
    return taken_.contains(lower_case(candidate));
  });
  taken_.insert(lower_case(name));
  return name;
}

}  // namespace adata
