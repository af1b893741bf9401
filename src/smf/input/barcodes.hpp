#pragma once

#include <optional>
#include <string>
#include <string_view>

// Barcodes as they appear within the names of files, folders and read groups.
namespace adata::smf {

inline constexpr std::string_view kBarcodeWord = "barcode";
inline constexpr std::string_view kUnclassified = "unclassified";

/// What follows the word: "07" of run_barcode07_sorted. Empty if there is none, as in WT_barcoded.
std::string barcode_id_in(std::string_view text);

/// The same with the word: "barcode07".
std::string barcode_in(std::string_view text);

/// Whether it is such as barcode07 and no more, which names no sample.
bool is_bare_barcode(std::string_view text);

/// 7 for barcode07, kit_barcode0007_sorted and 07.
std::optional<int> barcode_number(std::string_view text);

}  // namespace adata::smf
