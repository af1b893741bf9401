#include "smf/input/barcodes.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "core/text.hpp"

namespace adata::smf {

std::string barcode_id_in(std::string_view text) {
  const std::string lower = lower_case(text);
  for (std::size_t at = lower.rfind(kBarcodeWord); at != std::string::npos;
       at = at == 0 ? std::string::npos : lower.rfind(kBarcodeWord, at - 1)) {
    const std::string_view rest = text.substr(at + kBarcodeWord.size());
    std::string id(rest.begin(), std::ranges::find_if(rest, [](unsigned char c) {
                     return std::isalnum(c) == 0 && c != '-';
                   }));
    if (id.find_first_of("0123456789") != std::string::npos &&
        std::islower(static_cast<unsigned char>(id.front())) == 0)
      return id;
  }
  return {};
}

std::string barcode_in(std::string_view text) {
  const std::string id = barcode_id_in(text);
  return id.empty() ? id : std::string(kBarcodeWord) + id;
}

bool is_bare_barcode(std::string_view text) {
  return !text.empty() && barcode_in(text).size() == text.size();
}

std::optional<int> barcode_number(std::string_view text) {
  std::string id = barcode_id_in(text);
  if (id.empty()) id = text;
  int number = 0;
  const auto [end, status] = std::from_chars(id.data(), id.data() + id.size(), number);
  return status == std::errc() && *end == 0 ? std::optional(number) : std::nullopt;
}

}  // namespace adata::smf
